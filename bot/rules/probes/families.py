"""Which model families may have written a change, and so may not test or judge it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from bot.rules.findings import Finding
from bot.rules.model_names import family_of
from bot.rules.people import among
from bot.rules.probes.answers import Role
from bot.rules.probes.codes import ADD_A_FAMILY, OR_WITHOUT, TOO_FEW_FAMILIES
from bot.rules.probes.events import Staffed
from bot.rules.probes.fold import Probing
from bot.rules.referee.events import Pull

_MARKS = {
    "anthropic": r"noreply@anthropic\.com|\bclaude\[bot\]",
    "openai": r"noreply@openai\.com|chatgpt-codex-connector\[bot\]|openai-code-agent\[bot\]",
    "google": r"google-labs-jules\[bot\]",
}
_AIDER = re.compile(r"aider \(([^)]+)\)", re.I)


def families_marked(names: Iterable[str]) -> set[str]:
    """These only bar: anyone can type or omit a trailer, and an agent can run another vendor's model."""
    text = "\n".join(names)
    marked = {family for family, mark in _MARKS.items() if re.search(mark, text, re.I)}
    return marked | set(filter(None, map(family_of, _AIDER.findall(text))))


@dataclass(frozen=True)
class Implementer:
    known: frozenset[str]
    """Empty if nobody can vouch for it."""
    barred: frozenset[str]

    @property
    def seats(self) -> int:
        """Of two families, at least one is not the implementer's."""
        return 1 if self.known else 2

    @property
    def name(self) -> str:
        return " and ".join(sorted(self.known)) or "unknown"


UNKNOWN = Implementer(frozenset(), frozenset())


def implementer_of(probing: Probing, pull: Pull) -> Implementer:
    logins, mapping = (
        {pull.author, *pull.pushers},
        pull.config.bot.probes.families if pull.config.bot.probes else {},
    )
    mapped = {
        login: family
        for login in logins
        for name, family in mapping.items()
        if among(name, (login, login.removesuffix("[bot]")))
    }
    attested = {family for head in (None, pull.head) for family in probing.attested.get(head, ())}
    known = attested | (set(mapped.values()) if len(mapped) == len(logins) else set())
    return Implementer(
        frozenset(known), frozenset({*probing.barred, *mapped.values(), *families_marked(logins)})
    )


def shortage(staff: Staffed, role: Role, implementer: Implementer, concerns: str = "") -> Finding | None:
    free = [family for family in staff.families.get(role, ()) if family not in implementer.barred]
    if len(free) >= implementer.seats:
        return None
    barred = sorted(implementer.barred - {"human"})
    other = f" other than {', '.join(barred)}" if barred else ""
    needed = f"one model family{other}" if implementer.known else f"two model families{other}"
    why = "" if implementer.known else ", since the implementer's is not known"
    message = f"The {role} needs {needed}{why}. This server has {f'only {free[0]}' if free else 'none'}."
    # Naming the implementer helps only if that is what is lacking.
    fix = None if free else f"{ADD_A_FAMILY} {OR_WITHOUT}"
    return TOO_FEW_FAMILIES.finding(
        message, fix=fix, detail="\n".join(staff.faults) or None, concerns=concerns
    )


def first_shortage(staff: Staffed, implementer: Implementer) -> Finding | None:
    return next(filter(None, (shortage(staff, role, implementer) for role in staff.families)), None)
