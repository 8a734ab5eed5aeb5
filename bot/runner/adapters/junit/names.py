"""Which file a reported test is in, and what it is called there."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from pathlib import PurePosixPath

from bot.runner.adapters.junit.report import Case

_VARIANT = re.compile(r"(.+?)(?:\(\))?(\[.*\]| with data set .*)?", re.DOTALL)
_OBJECT_HASH = re.compile(r"@[0-9a-f]{5,8}\b|0x[0-9a-f]{8,}")


class Files:
    """The files of one suite's tree, by the dotted names that reports use for them."""

    def __init__(self, paths: Collection[str], read: Callable[[str], bytes | None]) -> None:
        self._paths, self._read = paths, read
        self._by_ending: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._found: dict[str, tuple[str | None, tuple[str, ...]]] = {}
        for path in sorted(paths, key=lambda path: ("test" not in path.lower(), path)):
            parts = _parts(path)
            for start in range(len(parts)):
                self._by_ending[parts[start:]].append(path)
                self._by_ending[parts[start:-1]].append(path)

    def place(self, case: Case, stated: str) -> tuple[str | None, tuple[str, ...], str]:
        """The file, if it can be told, then the names and the variant. `stated` is the report's own path."""
        if case.group not in self._found:
            self._found[case.group] = self._find(_parts(case.group))
        file, scope = self._found[case.group]
        if stated in self._paths and stated != file:
            file, scope = stated, (case.group,)
        found = _VARIANT.fullmatch(_OBJECT_HASH.sub("", case.name))
        if found is None:
            return file, (), ""
        return file, (*(scope if file else (case.group,)), found[1]), (found[2] or "").strip()

    def _find(self, parts: tuple[str, ...]) -> tuple[str | None, tuple[str, ...]]:
        """A file is named by the first parts, and the rest are classes inside it."""
        for end in range(len(parts), 0, -1):
            if paths := self._by_ending.get(parts[:end]):
                return paths[0], parts[end:]
        # A namespace need not match the folders, nor a class its file.
        for index, name in enumerate(parts):
            declared = re.compile(rf"\b(class|object)\s+{re.escape(name)}\b".encode())
            likely = self._by_ending.get((name,), [])
            near = (path for path in self._paths if index and _parts(path)[:-2][-index:] == parts[:index])
            for path in (*likely, *near):
                if declared.search(self._read(path) or b""):
                    return path, parts[index + (PurePosixPath(path).stem == name) :]
        return None, ()


def _parts(name: str) -> tuple[str, ...]:
    return tuple(filter(None, re.split(r"[./\\$+]", name)))
