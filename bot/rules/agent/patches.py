"""Whether what an agent brought back may be committed in its phase. Its own word counts for nothing."""

from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from bot.rules.agent.jobs import MAX_FILES, MAX_PATCH_BYTES, Edit, Outcome, Phase
from bot.rules.config import CONFIG_PATH, Config
from bot.rules.model import Model
from bot.rules.patterns import matches

_OFF_LIMITS = (
    ".github/",
    ".tddbot/",
    ".deviate/",
    CONFIG_PATH,
    "codeowners",
    "docs/codeowners",
    ".gitmodules",
)
_ENDINGS = {
    "timed_out": "It ran out of time.",
    "crashed": "Its program failed.",
    "too_large": f"Its patch was over {MAX_FILES} files or {MAX_PATCH_BYTES:,} bytes.",
    "unfit": "Its patch held a link, a submodule or a path that cannot be committed.",
    "leaked_key": "Its patch held the text of its key.",
}


class Patch(Model):
    """As the vault holds it."""

    edits: tuple[Edit, ...]


def fault_of(
    outcome: Outcome, phase: Phase, config: Config, fixed: Collection[str], stubs: Collection[str]
) -> str | None:
    """`fixed` are the files that say what is to be done."""
    said = f" Its last words: {outcome.said[-1500:]}" if outcome.said else ""
    if outcome.ending in _ENDINGS:
        tried = (
            f" It had changed {', '.join(outcome.touched[:20])}, and that was not kept."
            if outcome.touched
            else ""
        )
        return _ENDINGS[outcome.ending] + tried + said
    if not outcome.edits:
        return f"It changed nothing.{said}"
    faults = [fault for edit in outcome.edits for fault in _faults(edit, phase, config, fixed, stubs)]
    if phase == "red" and all(
        edit.role != "test" and not edit.path.endswith(".rs") for edit in outcome.edits
    ):
        faults.append("It wrote no test.")
    return " ".join(faults[:10]) or None


def _faults(
    edit: Edit, phase: Phase, config: Config, fixed: Collection[str], stubs: Collection[str]
) -> Iterator[str]:
    path = PurePosixPath(edit.path)
    is_plain = (
        str(path) == edit.path
        and edit.path.isprintable()
        and not path.is_absolute()
        and {"..", ".git"}.isdisjoint(map(str.lower, path.parts))
    )
    if (
        not is_plain
        or matches(edit.path.lower(), _OFF_LIMITS)
        or edit.path in fixed
        or matches(edit.path, config.bot.protected)
    ):
        yield f"It changed {edit.path}, which no agent may."
    elif (
        phase == "red"
        and edit.changes_code
        and not any(f"/{edit.path}".endswith(f"/{stub}") for stub in stubs)
    ):
        yield f"It wrote code in {edit.path}, where red allows only a stub."
    elif phase in ("green", "refactor") and edit.changes_tests:
        yield f"It changed the tests in {edit.path}, which are frozen."
