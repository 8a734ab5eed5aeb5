"""What a job tells of the code, for models to read. The writer's part holds nothing of the author's work."""

from bot.rules.model import Model

MAX_BRIEF_CHARACTERS = 40_000
MAX_DIFF_CHARACTERS = 400_000


class Excerpt(Model):
    path: str
    text: str


class Place(Model):
    """Where a suite would find one more file of tests."""

    suite: str
    adapter: str
    template: str
    """A path in the repository, with `{id}` in its file name."""
    preamble: str = ""
    """What a writer must know to make such a file load, as its package or how it imports the code."""

    def path_for(self, probe: str) -> str:
        return self.template.replace("{id}", probe)


class Brief(Model):
    """All that a probe writer sees of the repository."""

    places: tuple[Place, ...] = ()
    """Empty if no affected suite can run a single file."""
    signatures: tuple[Excerpt, ...] = ()
    """The head's public names, without bodies, docstrings, comments or values."""
    style: tuple[Excerpt, ...] = ()
    """Tests as the base has them."""


class SymbolDiff(Model):
    path: str
    symbol: str
    diff: str
    """Unified, with `+` and `-` lines."""


class Diff(Model):
    """As the vault holds it."""

    parts: tuple[SymbolDiff, ...]
    too_large_at: str | None = None
    """The head, if the parts are left out. It keeps two such changes from sharing a hash."""


class Outline(Model):
    brief: Brief
    diff: tuple[SymbolDiff, ...] = ()
    """Source and tests, for the reviewer alone."""
    coauthors: tuple[str, ...] = ()
    """The authors and `Co-authored-by` trailers of the change's commits."""
    diff_is_whole: bool = True
    """False if it was past `MAX_DIFF_CHARACTERS`, and so is left out."""
