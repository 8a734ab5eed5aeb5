"""How a project starts its test runner: the scripts of package.json, followed down to plain commands."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

_WORD = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^)]*\)|\\.|>&|[^\s"'&|;])+|&&|\|\||[;|&\n]""")
_PROGRAMS = {
    "vitest": re.compile(r"(.*/)?vitest(\.m?js)?"),
    "jest": re.compile(r"\$\(yarn bin jest\)|(.*/)?(jest(\.js)?|react-scripts|craco|react-app-rewired)"),
    "node": re.compile(r"(.*/)?(node|tsx)"),
}
_LAUNCHERS = {"npx", "pnpx", "bunx", "npm", "pnpm", "yarn", "c8", "nyc"}
_NAMING_OPTIONS = ("--env", "--project", "--runner")
_BUILDERS = re.compile(r"tsc|tsup|tsdown|rollup|esbuild|babel|swc|webpack|unbuild|microbundle|build")
_ASSIGNMENT = re.compile(r"\w+=.*", re.DOTALL)


class Step(NamedTuple):
    """One command, in words that keep their quotes, since a shell is to read them again."""

    words: list[str]

    @property
    def runner(self) -> str | None:
        return self._program[0] if self._program else None

    @property
    def start(self) -> list[str]:
        """Up to the runner's own name. What only finds it or measures its coverage is left out."""
        words = self.words[: self._end_of_start]
        first = next((index for index, word in enumerate(words) if word in _LAUNCHERS), len(words))
        rest = next((at for at, word in enumerate(words) if at > first and word == "node"), len(words) - 1)
        variables = filter(_ASSIGNMENT.fullmatch, words[first:rest])
        return [*words[:first], *variables, *words[max(first, rest) :]]

    @property
    def options(self) -> list[str]:
        words = self.words[self._end_of_start :]
        return words[: next((at for at, word in enumerate(words) if re.match(r"\d?>|[|&]", word)), None)]

    @property
    def builds(self) -> bool:
        return any(map(_BUILDERS.fullmatch, self.words[:3])) and "--noEmit" not in self.words

    @property
    def prepares(self) -> bool:
        return self.builds or self.words[0] in ("cd", "export")

    @property
    def _end_of_start(self) -> int:
        return self._program[1] + 1 if self._program else len(self.words)

    @property
    def _program(self) -> tuple[str, int] | None:
        words = self.words
        for runner, program in _PROGRAMS.items():
            for index, word in enumerate(words):
                is_named_only = words[0] == "echo" or (index and words[index - 1] in _NAMING_OPTIONS)
                if program.fullmatch(word) and not is_named_only and not _ASSIGNMENT.fullmatch(word):
                    needed = "--test" if runner == "node" else None if runner in word else "test"
                    if needed is None or needed in words[index:]:
                        return runner, index
        return None


def manifest(content: bytes | None) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(parsed := json.loads(content or b"{}"), dict):
            return parsed
    return {}


def table(package: Mapping[str, Any], key: str) -> dict[str, str]:
    found = package.get(key)
    return {name: str(value) for name, value in found.items()} if isinstance(found, dict) else {}


def test_steps(package: Mapping[str, Any]) -> list[Step]:
    """Those of `test`, or else of the first script like `test:unit` that starts a runner."""
    scripts = table(package, "scripts")
    others = (
        name for name in scripts if re.fullmatch(r"tests?[:_-](unit|ci|run|node)|unit|jest|vitest", name)
    )
    found = (steps(f"npm run {name}", scripts) for name in ("test", *others) if name in scripts)
    return next((some for some in found if any(step.runner for step in some)), [])


def steps(command: str, scripts: Mapping[str, str]) -> list[Step]:
    found: list[Step] = []
    for words in _commands(command):
        variables = [word for word in words if _ASSIGNMENT.fullmatch(word)]
        names, passed = _scripts_run(
            [word for word in words if word not in (*variables, "cross-env")], scripts
        )
        if not names:
            found.append(Step(words))
            continue
        for name in names:
            for text in (scripts.get(f"pre{name}", ""), " ".join([scripts[name], *passed])):
                # No script is followed twice: it may bear the name of the program that it starts.
                others = {other: script for other, script in scripts.items() if other != name}
                found += [Step([*variables, *step.words]) for step in steps(text, others)]
    return found


def _commands(text: str) -> Iterator[list[str]]:
    words: list[str] = []
    for word in (*_WORD.findall(text), ";"):
        if word not in ("&&", "||", ";", "\n"):
            # The adapter's own options are in there.
            words.append(f'{word}" $NODE_OPTIONS"' if word.startswith("NODE_OPTIONS=") else word)
        elif words:
            yield words
            words = []


def _scripts_run(words: list[str], scripts: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """Their names, and the arguments that they are given."""
    program, *rest = [word for word in words if word not in ("-s", "--silent", "--if-present")] or [""]
    if program in ("run-s", "run-p", "npm-run-all"):
        return [name for glob in rest for name in scripts if fnmatchcase(name, glob.strip("\"'"))], []
    is_manager = program in ("npm", "pnpm", "yarn", "bun") or words[:2] == ["node", "--run"]
    name, *passed = rest[rest[:1] in (["run"], ["run-script"], ["--run"]) :] or [""]
    is_elsewhere = any(re.match("-w|--workspace|-r$|--recursive|--filter|--prefix", word) for word in passed)
    if not is_manager or is_elsewhere or name not in scripts:
        return [], []
    return [name], [word for word in passed if word != "--"]
