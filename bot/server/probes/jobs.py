"""The server's side of `bot.rules.probes.jobs`."""

from bot.ledger import vault
from bot.rules.findings import Finding
from bot.rules.job_problems import PROBES_CRASHED
from bot.rules.probes.decide import record_runs
from bot.rules.probes.events import Outlined, ProbesFetched
from bot.rules.probes.families import families_marked
from bot.rules.probes.fold import Probing
from bot.rules.probes.jobs import Bundle, Probe, ProbeOrder, ProbeRuns
from bot.rules.probes.outline import Diff, Outline
from bot.rules.referee.events import Judged
from bot.rules.referee.fold import Trial, Turn
from bot.rules.verdict import Judgement
from bot.server.referee.book import Book


def outlined(book: Book, trial: Trial, outline: Outline) -> Outlined:
    diff = Diff(parts=outline.diff, too_large_at=None if outline.diff_is_whole else trial.pull.head)
    with book.services.transaction() as db:
        brief, kept = (
            vault.keep(db, book.unit.repository, part.model_dump_json()) for part in (outline.brief, diff)
        )
    families = tuple(sorted(families_marked(outline.coauthors)))
    return Outlined(
        job=trial.job, brief=brief, diff=kept, has_places=bool(outline.brief.places), families=families
    )


def order_for(trial: Trial) -> ProbeOrder:
    pull = trial.pull
    return ProbeOrder(
        pull=pull.number, base=pull.merge_base, head=pull.head, config=pull.config, fork=pull.fork
    )


def hand_over(turn: Turn, book: Book, job: str) -> Bundle:
    probing = turn.state.part(Probing)
    if probing.now.fetched != job:
        turn.record(ProbesFetched(job=job))
    sent = (probing.probes[probe] for probe in (probing.now.sent.probes if probing.now.sent else ()))
    with book.services.transaction() as db:
        probes = [
            Probe(
                id=held.sealed.id,
                path=held.sealed.path,
                text=vault.take(db, book.unit.repository, held.sealed.hash),
                admitted=held.admitted,
            )
            for held in sent
        ]
    return Bundle(probes=tuple(probes))


def record(turn: Turn, job: str, outcome: ProbeRuns | Finding, digest: str) -> None:
    problem = None
    if isinstance(outcome, ProbeRuns):
        record_runs(turn, job, outcome)
    elif turn.state.part(Probing).now.fetched == job:
        problem = PROBES_CRASHED.finding(PROBES_CRASHED.meaning)  # its own words could hold a probe
    else:
        problem = outcome
    turn.record(Judged(job=job, judgement=Judgement(problem=problem), report=digest))
