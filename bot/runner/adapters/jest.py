"""Jest."""

import re
import shlex

from bot.runner.adapters.base import Request
from bot.runner.adapters.javascript import JavaScriptAdapter, option_pattern


class Jest(JavaScriptAdapter):
    name = "jest"
    default_command = "jest"
    configs = re.compile(
        r"(.*\.)?jest([.-].*)?\.(config\.\w+|json)|jest\.config\..*|babel\.config\.\w+|\.babelrc.*"
    )
    overruled = option_pattern(
        flags=r"--(no-)?(coverage|collectCoverage|watch|watchAll|bail|ci|updateSnapshot|json)|-u|-b",
        valued=r"--reporters|--cacheDirectory|--outputFile",
    )

    def arguments(self, options: list[str], request: Request, pattern: str | None) -> list[str]:
        own = [
            *("--ci", "--coverage=false", "--watchAll=false", "--watchman=false", "--forceExit"),
            *("--passWithNoTests", "--testLocationInResults"),
            f"--bail={int(request.fail_fast and pattern is not None)}",
            f"--cacheDirectory={self.tree.scratch / 'jest-cache'}",
            f"--reporters={self.inside / 'jest-reporter.cjs'}",
        ]
        own += [f"--filter={self.inside / 'jest-filter.cjs'}"] * (request.tests is not None)
        own += [f"--testNamePattern={pattern}"] * (pattern is not None)
        return [*options, *map(shlex.quote, own)]
