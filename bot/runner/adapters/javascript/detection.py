"""Which runner a JavaScript project uses."""

import re
from collections.abc import Mapping
from itertools import islice

from bot.runner.adapters.javascript import scripts

CODE = r"\.[cm]?[jt]sx?"
TEST_FILE = re.compile(
    rf"(?!(.*/)?node_modules/)(.*\.(test|spec)|((.*/)?__tests__|((packages|apps|libs)/[^/]+/)?tests?)/.*){CODE}"
)
_CONFIGS = {
    "vitest": re.compile(r"vitest\.(config|workspace)\.\w+"),
    "jest": re.compile(r"jest\.config\.\w+"),
}
_MODULES = {"node:test": "node", "vitest": "vitest", "@jest/globals": "jest"}
_IMPORT = re.compile(r"""(?:from|require\()\s*["'](node:test|vitest|@jest/globals)["']""")
_OTHER_RUNNERS = re.compile(r"\b(mocha|ava|tape?|jasmine|karma|uvu|borp|(bun|deno|ng) test)\b")
_MAX_FILES_READ = 20


def runner_of(files: Mapping[str, bytes]) -> str | None:
    package = scripts.manifest(files.get("package.json"))
    if started := next(filter(None, (step.runner for step in scripts.test_steps(package))), None):
        return started
    if _OTHER_RUNNERS.search(scripts.table(package, "scripts").get("test", "")) or _members_run_own(files):
        return None
    if configured := [name for name, config in _CONFIGS.items() if any(map(config.fullmatch, files))]:
        return configured[0]
    others = tuple(path.removesuffix("package.json") for path in files if path.endswith("/package.json"))
    own = (path for path in files if not path.startswith(others))
    tests = [path for path in own if TEST_FILE.fullmatch(path) or re.fullmatch(f"test{CODE}", path)]
    for path in islice(tests, _MAX_FILES_READ):
        if found := _IMPORT.search(files[path].decode(errors="replace")):
            return _MODULES[found[1]]
    known = {*package, *scripts.table(package, "devDependencies"), *scripts.table(package, "dependencies")}
    return next((name for name in _CONFIGS if name in known and tests), None)


def _members_run_own(files: Mapping[str, bytes]) -> bool:
    """The top of a workspace leaves the tests to its members."""
    members = (path for path in files if re.fullmatch(r"(?!(tests?|examples?|docs)/).+/package\.json", path))
    is_top = "package.json" not in files or "pnpm-workspace.yaml" in files
    is_top = is_top or "workspaces" in scripts.manifest(files["package.json"])
    return is_top and any(scripts.test_steps(scripts.manifest(files[path])) for path in members)
