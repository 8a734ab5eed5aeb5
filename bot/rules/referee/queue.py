"""The merge queue: a group inherits what people decided, proves its own commit, and never parks."""

from bot.rules.findings import Finding
from bot.rules.model import digest
from bot.rules.referee.events import Inheritance
from bot.rules.referee.fold import State
from bot.rules.verdict import Judgement


def inheritance(member: State, same_tree: bool) -> Inheritance:
    trial, cleared = member.trial, member.cleared
    if trial is None or trial.judgement is None:
        return Inheritance()
    excused = [found for found in trial.judgement.findings if trial.override or found.key in cleared]
    unjudged = trial.judgement.problem or trial.judgement.unfinished
    return Inheritance(
        excused=tuple(map(_place, excused)),
        overridden=bool(trial.override and unjudged),
        judgement=trial.judgement if same_tree and not unjudged else None,
    )


def for_merge_group(judgement: Judgement, inherited: Inheritance) -> Judgement:
    """Keep what merging can break. Nobody is there to ask, so a doubt about it fails."""
    findings = tuple(
        found.model_copy(update={"severity": "fail"})
        for found in judgement.blocking()
        if _merging_can_cause(found) and _place(found) not in inherited.excused
    )
    unjudged = {"problem": None, "unfinished": None} if inherited.overridden else {}
    return judgement.model_copy(update={"findings": findings, "phases": (), "proofs": (), **unjudged})


def _merging_can_cause(found: Finding) -> bool:
    return found.proof in ("green", "fair") or (found.proof == "intact" and found.severity == "fail")


def _place(found: Finding) -> str:
    """Not the key, which changes when other work is merged into the same files."""
    return digest(found.code, found.path or "", found.test or "")
