"""What the second gate is told of a run, and what an agent may be told of that gate."""

from collections.abc import Collection

from bot.rules.agent.fold import Drive
from bot.rules.probes import codes
from bot.rules.probes.events import PLAN, TASKS, CriteriaFrozen
from bot.rules.probes.fold import Probing
from bot.rules.probes.outlook import Outlook
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import Turn


def freeze_criteria(turn: Turn, pull: Pull, drive: Drive) -> None:
    frozen = turn.state.part(Probing).criteria.frozen.get(TASKS, ())
    texts = tuple(dict.fromkeys((*frozen, *(text for task in drive.started.tasks for text in task.criteria))))
    if pull.config.bot.probes and texts != frozen:
        turn.record(CriteriaFrozen(source=TASKS, texts=texts))


def repair_for(found: Outlook, cleared: Collection[str]) -> str | None:
    """Only the run's own criteria are told to the agent. An issue's may be an outsider's words."""
    failures = (each for each in found.findings if each.severity == "fail" and each.key not in cleared)
    if not any(each.code == codes.PROBE_FAILED.name for each in failures):
        return None
    criteria = found.probes.probing.criteria
    own = {criteria.ids[text] for source in (TASKS, PLAN) for text in criteria.frozen.get(source, ())}
    failed = dict.fromkeys(held.sealed.criterion for held in found.probes.counted)
    texts = [found.probes.criteria[name].text for name in failed if name in own]
    lead = "The visible tests pass, but hidden ones show that these are not met in general:"
    return "\n".join([lead, *texts]) if texts else None
