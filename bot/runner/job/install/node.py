"""JavaScript: `node_modules` in place, from the package manager that the project uses."""

import re

from bot.runner.job.install.steps import Root, Step

_NPM_LOCKS = ("package-lock.json", "npm-shrinkwrap.json")
_NPM_OPTIONS = ("--no-audit", "--no-fund")
# pnpm refuses a lock file from another of its generations.
_PNPM_FOR_LOCK = {"5": "7", "6": "8"}
_PNPM = "10"


def is_node(root: Root) -> bool:
    return root.has("package.json")


def workspace_of(root: Root) -> Root:
    """A workspace's members are installed together, from its top."""
    if root.has("pnpm-lock.yaml", "yarn.lock", *_NPM_LOCKS):
        return root
    declared = (
        above
        for above in root.above
        if above.has("pnpm-workspace.yaml") or "workspaces" in above.table("package.json")
    )
    return next(declared, root)


def node_steps(root: Root) -> list[Step]:
    named = re.match(r"(\w+)@(\d[\w.-]*)", str(root.table("package.json").get("packageManager")))
    manager, version = (named[1], named[2]) if named else (None, None)
    if manager == "pnpm" or (not manager and root.has("pnpm-lock.yaml", "pnpm-workspace.yaml")):
        return _pnpm(root, version)
    if manager == "yarn" or (not manager and root.has("yarn.lock")):
        return _yarn(root, version)
    return [Step(["npm", "ci" if root.has(*_NPM_LOCKS) else "install", *_NPM_OPTIONS])]


def _pnpm(root: Root, version: str | None) -> list[Step]:
    lock = re.search(r"lockfileVersion: '?(\d+)", root.text("pnpm-lock.yaml"))
    version = version or _PNPM_FOR_LOCK.get(lock[1] if lock else "")
    frozen = "--frozen-lockfile" if lock else "--no-frozen-lockfile"
    tool = _tool(root, "pnpm", f"pnpm@{version or _PNPM}", exact=bool(version))
    # Left alone, pnpm would put its store inside the checkout, since the home is another mount.
    store = f"--store-dir={root.tools / 'pnpm-store'}"
    return [tool, Step(["pnpm", "install", frozen, store])]


def _yarn(root: Root, version: str | None) -> list[Step]:
    is_classic = version.startswith("1.") if version else "__metadata:" not in root.text("yarn.lock")
    locked = root.has("yarn.lock")
    if is_classic:
        tool = _tool(root, "yarn", f"yarn@{version or 1}", exact=bool(version))
        return [tool, Step(["yarn", "install", "--non-interactive", *["--frozen-lockfile"] * locked])]
    env = {"YARN_NODE_LINKER": "node-modules", "YARN_ENABLE_IMMUTABLE_INSTALLS": str(locked).lower()}
    return [
        _tool(root, "yarn", f"@yarnpkg/cli-dist@{version or 4}", exact=True),
        Step(["yarn", "install"], env),
    ]


def _tool(root: Root, program: str, package: str, *, exact: bool) -> Step:
    """Unless the version matters, the runner's own copy will do."""
    install = Step(
        ["npm", "install", "--global", "--force", f"--prefix={root.tools}", *_NPM_OPTIONS, package]
    )
    return install if exact else Step([program, "--version"], otherwise=[install])
