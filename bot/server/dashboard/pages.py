"""The pages that only show."""

from functools import partial
from itertools import groupby

from starlette.responses import Response

from bot.github.views import View
from bot.ledger import overview
from bot.rules.app_problems import QUESTION_OPEN
from bot.rules.overview.figures import DEFAULT_DAYS, day_of
from bot.rules.overview.timeline import timeline
from bot.server.dashboard import answering, plots
from bot.server.dashboard.visit import Visit, number_in

UNITS_WITH_QUESTIONS_A_PAGE = 10
UNITS_A_PAGE = 25
MOMENTS_A_PAGE = 50
PERIODS = (7, DEFAULT_DAYS, 90)
_KINDS = {"": "All", "pull": "Pull requests", "issue": "Roadmaps"}


def questions(visit: Visit) -> Response:
    live = _live(visit)
    waiting = [each for each in live if each.questions]
    page = visit.page_of(waiting, UNITS_WITH_QUESTIONS_A_PAGE)
    rows = [visit.site.row_of(each) for each in page.items]
    total = sum(each.questions for each in waiting)
    form_for = partial(answering.form_for, visit)
    return visit.render("questions", page=page, rows=rows, total=total, live=len(live), form_for=form_for)


def fleet(visit: Visit) -> Response:
    live, kind = _live(visit), visit.query("kind") if visit.query("kind") in _KINDS else ""
    of_kind = {name: [each for each in live if name in ("", each.unit.kind)] for name in _KINDS}
    page = visit.page_of(of_kind[kind], UNITS_A_PAGE)
    rows = [visit.site.row_of(each) for each in page.items]
    tabs = [(name, label, len(of_kind[name])) for name, label in _KINDS.items()]
    waiting = sum(bool(each.questions) for each in live)
    return visit.render("fleet", page=page, rows=rows, kind=kind, tabs=tabs, waiting=waiting)


def unit(visit: Visit) -> Response:
    was_waiting = answering.is_waiting(visit)
    row, state = visit.unit()
    outcome = answering.outcome(visit, state, was_waiting)
    page = visit.page_of(timeline(state.entries)[::-1], MOMENTS_A_PAGE)
    days = [(day, list(moments)) for day, moments in groupby(page.items, lambda moment: day_of(moment.at))]
    verdict = (
        _verdict(View(state, row.pull, "")) if row.pull and row.unit.kind == "pull" else {"standing": None}
    )
    form = answering.form_for(visit, row)
    response = visit.render("unit", row=row, page=page, days=days, form=form, outcome=outcome, **verdict)
    if outcome and outcome.state == "waiting":
        response.headers["Refresh"] = "2"
    return response


def _verdict(view: View) -> dict[str, object]:
    """Without the findings that a question shows."""
    judgement, asked = view.now.judgement, {key for each in view.now.questions for key in each.keys}
    rest = [each for each in judgement.shown() if each.key not in asked and each.code != QUESTION_OPEN.name]
    return {
        "standing": view.now,
        "proofs": [(proof, view.proof_status(proof)) for proof in judgement.proofs],
        "findings": [each for each in rest if each.severity != "note"],
        "notes": [each for each in rest if each.severity == "note"],
    }


def charts(visit: Visit) -> Response:
    services, repositories = visit.site.services, visit.chosen
    days = asked if (asked := number_in(visit.query("days")) or 0) in PERIODS else DEFAULT_DAYS
    with services.transaction() as db:
        figures = overview.sum_up(db, repositories, services.clock(), days)
    return visit.render("charts", figures=figures, days=days, periods=PERIODS, plots=plots.of(figures))


def _live(visit: Visit) -> list[overview.Live]:
    repositories = visit.chosen
    with visit.site.services.transaction() as db:
        return overview.live(db, repositories)
