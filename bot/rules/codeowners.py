"""Reading a CODEOWNERS file."""

from collections.abc import Iterable

from pathspec import GitIgnoreSpec

CODEOWNERS_PATHS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")


def code_owners(text: str, paths: Iterable[str]) -> list[str]:
    """The users and teams on the last line that matches each path. Addresses cannot be mentioned."""
    rules = [words for line in text.splitlines() if (words := line.partition("#")[0].split())]
    owners: list[str] = []
    for path in paths:
        names = next((names for pattern, *names in reversed(rules) if _matches(pattern, path)), [])
        owners += [name[1:] for name in names if name.startswith("@")]
    return list(dict.fromkeys(owners))


def _matches(pattern: str, path: str) -> bool:
    try:
        return GitIgnoreSpec.from_lines([pattern]).match_file(path)
    except ValueError:
        # GitHub skips a line that it cannot read.
        return False
