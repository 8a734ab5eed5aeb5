"""Whether a change takes back an earlier commit of the base, exactly."""

from difflib import SequenceMatcher

from bot.runner.change.files import Change

MAX_CANDIDATES = 20
_JUDGED = ("source", "data", "test")


def reverted_commit(change: Change) -> str | None:
    """One that changed both source and tests. To take back only tests is to remove them."""
    repository, tests = change.repository, change.changed("test")
    if not (tests and change.changed("source")):
        return None
    paths = {*change.changed("source", "data", "test"), *change.settings}
    options = ("--first-parent", "--min-parents=1", f"-{MAX_CANDIDATES}")
    for commit in repository.text(
        "rev-list", *options, change.commits["base"], "--", f":(literal){tests[0]}"
    ).split():
        parent = f"{commit}^"
        touched = repository.paths("diff-tree", "-r", "--name-only", "--no-renames", parent, commit)
        if {path for path in touched if path in paths or change.roles.of(path) in _JUDGED} == paths and all(
            _edits(repository.read(commit, path), repository.read(parent, path))
            == _edits(change.read("base", path), change.read("head", path))
            for path in paths
        ):
            return commit
    return None


def _edits(before: bytes | None, after: bytes | None) -> list[tuple[list[bytes], list[bytes]]]:
    """The lines that go and come, wherever later commits have moved them."""
    old, new = ([line for line in (text or b"").splitlines() if line.strip()] for text in (before, after))
    blocks = SequenceMatcher(None, old, new).get_opcodes()
    return [(old[a:b], new[c:d]) for kind, a, b, c, d in blocks if kind != "equal"]
