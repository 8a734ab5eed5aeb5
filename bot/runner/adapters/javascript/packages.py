"""The installed packages, made reachable from a scratch tree."""

import os
import shutil
from pathlib import Path, PurePosixPath

from bot.runner.tree import Tree

_CACHES = (".cache", ".vite", ".tmp", ".vitest", ".experimental")
_OUTPUTS = {"dist", "build", "lib", "out"}


def link_packages(tree: Tree) -> None:
    """Each `node_modules` becomes a real folder of links, so that caches are written to the scratch tree."""
    checkout = tree.installed.folder.resolve()
    manifests = (PurePosixPath(path) for path in tree.known_paths if path.endswith("package.json"))
    for folder in sorted({PurePosixPath(), *(path.parent for path in manifests)}):
        source, target = checkout / folder / "node_modules", tree.folder / folder / "node_modules"
        is_inside = target.parent.is_dir() and target.parent.resolve() == target.parent
        if source.is_dir() and tree.host.may_list(source) and is_inside and not os.path.lexists(target):
            _mirror(source, target, checkout, tree.folder)
            tree.keep(str(folder / "node_modules"))
    # Node.js also looks in the folders above a project.
    above = next((path for parent in checkout.parents if (path := parent / "node_modules").is_dir()), None)
    if (
        above
        and tree.host.may_list(above)
        and not os.path.lexists(beside := tree.folder.parent / "node_modules")
    ):
        _mirror(above, beside, checkout, tree.folder)


def _mirror(source: Path, target: Path, checkout: Path, tree: Path) -> None:
    target.mkdir()
    for entry in source.iterdir():
        if entry.name.startswith(_CACHES):
            continue
        if (entry.name.startswith("@") or entry.name == ".bin") and entry.is_dir() and not entry.is_symlink():
            _mirror(entry, target / entry.name, checkout, tree)
            continue
        real = Path(os.path.realpath(entry))
        is_member = real.is_relative_to(checkout) and "node_modules" not in real.relative_to(checkout).parts
        (target / entry.name).symlink_to(tree / real.relative_to(checkout) if is_member else entry)


def drop_build_output(tree: Tree, root: str) -> None:
    """What was built from one version of the source must not be there when another is built."""
    for path in (path.rstrip("/") for path in tree.installed.untracked if path.startswith(root)):
        built = tree.folder / path
        if built.parent.resolve() != built.parent:
            continue
        if built.name in _OUTPUTS and built.parent == tree.folder / root:
            shutil.rmtree(built, ignore_errors=True)
        elif built.suffix == ".tsbuildinfo":
            built.unlink(missing_ok=True)
