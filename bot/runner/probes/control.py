"""A probe made wrong, which has to fail where the probe passed. It has the probe's own path and names."""

from collections.abc import Iterator

from bot.rules.probes.jobs import Probe
from bot.runner.experiments.fair import disturbances
from bot.runner.syntax import parse

_RAISING = {"go": 'panic("unequal")', "rust": "assert_eq!(2, 3);"}


def controls(probe: Probe, *, is_script: bool) -> Iterator[Probe]:
    """The subtler first. A later one is for when that does not build, or does not end."""
    for text in [_exiting(probe.text)] if is_script else _planted(probe):
        yield probe.model_copy(update={"text": text})


def _planted(probe: Probe) -> Iterator[str]:
    if not (module := parse(probe.path, probe.text.encode(errors="replace"))):
        return
    language = module.language
    raising = language.raising or _RAISING.get(language.name, "")
    tests = [unit for unit in module.units if unit.kind == "test"]
    wrong = [splice for unit in tests for check in unit.checks for splice in disturbances(unit, check)]
    statements = (statement for unit in tests for statement in language.statements(unit))
    blunt = [splice for statement in statements for splice in language.before(statement, raising)]
    yield from (module.edited(splices).decode() for splices in (wrong, blunt) if splices)
    # A file may pass with no test that can be read here, as one that only asserts does under Node.js.
    if not language.compiled:
        yield f"{module.text}\n{raising}\n"


def _exiting(script: str) -> str:
    """In a language that is not a shell's, this line is an error, which does as well."""
    first, _, rest = script.partition("\n")
    return f"{first}\nexit 1\n{rest}" if first.startswith("#!") else f"exit 1\n{script}"
