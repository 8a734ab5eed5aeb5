"""Vitest."""

import re
import shlex

from bot.runner.adapters.base import Request
from bot.runner.adapters.javascript import JavaScriptAdapter, option_pattern


class Vitest(JavaScriptAdapter):
    name = "vitest"
    default_command = "vitest"
    configs = re.compile(r"vite(st)?\.(.*\.)?(config|workspace|projects|shared)\..*")
    overruled = option_pattern(
        flags=r"watch|dev|--(no-)?(coverage[\w.]*|watch|run|ui|update|allowOnly|passWithNoTests)|-u|-w",
        valued=r"--reporter|--bail|--outputFile[\w.]*",
    )

    def arguments(self, options: list[str], request: Request, pattern: str | None) -> list[str]:
        own = [
            *("--run", "--coverage.enabled=false", "--allowOnly", "--passWithNoTests"),
            f"--bail={int(request.fail_fast and pattern is not None)}",
            f"--reporter={self.inside / 'vitest-reporter.mjs'}",
        ]
        own += [f"--testNamePattern={pattern}"] * (pattern is not None)
        if request.tests is not None and not any("-d." in test.file for test in request.tests):
            # The type checker is slow, and only files such as `a.test-d.ts` need it.
            options = [word for word in options if not word.startswith("--typecheck")]
            own.append("--typecheck.enabled=false")
        return [*options, *map(shlex.quote, own)]
