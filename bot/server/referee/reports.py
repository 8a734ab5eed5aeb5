"""The replies to the commands that only ask: `/tdd progress`, `log`, `metrics` and the like."""

from collections import defaultdict
from typing import Any

from bot.github.roadmaps import RoadmapView
from bot.github.views import View
from bot.ledger import events
from bot.rules.effects import Report
from bot.rules.plan import metrics
from bot.rules.plan.events import Noted, PlanFrozen
from bot.rules.plan.fold import Planning
from bot.rules.probes.canary import canaries
from bot.rules.probes.events import Scored
from bot.rules.referee.fold import State
from bot.rules.referee.proofs.green import KNOWN_FAILURE
from bot.rules.roadmap.schedule import Schedule
from bot.server.referee.book import Book

MAX_PULLS = 200
"""A repository's figures are those of its latest pull requests."""


def present(report: Report, book: Book, view: View) -> str:
    if report in ("schedule", "burndown", "claims"):
        return RoadmapView(Schedule(view.state, view.pull.config), view.repository_url).render(
            report, book.services.clock()
        )
    if report == "progress":
        return view.render("progress", run=view.state.part(Planning).run)
    return _log(view) if report == "log" else _metrics(book, view)


def _log(view: View) -> str:
    planning = view.state.part(Planning)
    run = planning.runs[-1] if planning.runs else None
    records = metrics.cycle_records(run) if run else []
    placed = [note for record in records if record.outcome != "unreached" for note in record.notes]
    notes = (entry.event for entry in view.state.entries if isinstance(entry.event, Noted))
    return view.render(
        "log",
        run=run,
        records=records,
        figures=_runs(view.state)[-1] if run else None,
        known_failures=[
            found.test for found in view.now.judgement.findings if found.code == KNOWN_FAILURE.name
        ],
        notes=[note for note in notes if note not in placed],
        blockers=planning.blockers,
    )


def _metrics(book: Book, view: View) -> str:
    with book.services.transaction() as db:
        planned = events.units_with(db, PlanFrozen, repository=book.unit.repository, limit=MAX_PULLS)
        scored = events.units_with(db, Scored, repository=book.unit.repository, limit=MAX_PULLS)
    every = [run for unit in planned for run in _runs(Book.open(book.services, unit).state)]
    by_implementer = defaultdict(list)
    for run in every:
        by_implementer[run["executor"]].append(run)
    return view.render(
        "metrics",
        canaries=canaries(Book.open(book.services, unit).state for unit in scored),
        runs=_runs(view.state),
        here=metrics.totals(_runs(view.state)),
        everywhere=metrics.totals(every),
        by_implementer={login: metrics.totals(runs) for login, runs in sorted(by_implementer.items())},
    )


def _runs(state: State) -> list[dict[str, Any]]:
    planning = state.part(Planning)
    is_blocked = bool(state.open_questions or planning.paused)
    runs = enumerate(planning.runs, 1)
    return [metrics.run_metrics(run, state.pull, nth, is_blocked) for nth, run in runs if state.pull]
