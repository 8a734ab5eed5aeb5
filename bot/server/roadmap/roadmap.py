"""Settling a roadmap's issue: hear, survey, decide, open issues, and show."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from bot.github import history, issues, writing
from bot.github.client import Refused
from bot.github.repository import Repo
from bot.github.roadmaps import RoadmapView, marker_of
from bot.github.views import View
from bot.ledger import inbox, notes
from bot.rules.config import Config
from bot.rules.model import Model, digest
from bot.rules.patterns import matches
from bot.rules.pull.hearing import Table, hear
from bot.rules.pull.paging import keep_paging, next_due
from bot.rules.records import Signal
from bot.rules.referee.events import Observed, Pull
from bot.rules.referee.fold import Turn
from bot.rules.roadmap import decide, events, members
from bot.rules.roadmap.audit import Post
from bot.rules.roadmap.commands import Desk, commands
from bot.rules.roadmap.fold import Lesson, Roadmap, Step
from bot.rules.roadmap.schedule import Schedule
from bot.rules.signals import BranchMoved, Look, Mail, Nudge, Poll, Tampered, of_kind
from bot.rules.units import Unit
from bot.server.referee.book import Book
from bot.server.referee.observe import config_of
from bot.server.referee.publish import Publisher
from bot.server.referee.rounds import Rounds
from bot.server.roadmap.sites import Sites


class Told(Model):
    digest: str


def attend(book: Book, repo: Repo, signals: Sequence[Signal]) -> None:
    services, number, said = book.services, int(book.unit.name), book.unheard(signals)
    news = [each for each in signals if isinstance(each, decide.News)]
    if all(_is_idle(book, signal) for signal in signals) and not book.is_due():
        return
    if (issue := repo.issue(number)) is None:
        book.rest(None)
        return
    config, _ = config_of(repo, book.state.pull.config if book.state.pull else Config())
    branch = book.state.pull.default_branch if book.state.pull else repo.describe().default_branch
    stage = Pull(
        number=number,
        head="",
        base_branch=branch,
        default_branch=branch,
        author="",
        open=issue.state == "open",
        config=config,
    )
    sites = Sites(services, repo)
    tip = cache(lambda site: _tip(services.repo(site)))
    desk = Desk(
        repo.home.name,
        issue.title,
        issue.body or "",
        cache(sites.site),
        cache(repo.file),
        tip,
    )
    roles = {login: repo.role(login) for login in {each.actor.login for each in said}}

    def take_turn(turn: Turn) -> None:
        roadmap = turn.state.part(Roadmap)
        turn.record(*[Observed(pull=stage)] * (stage != turn.state.pull))
        turn.record(
            *[events.OutcomeRead(outcome=desk.outcome)]
            * (bool(roadmap.begun) and desk.outcome != roadmap.outcome_now)
        )
        decide.take_news(turn, news)
        decide.converge(turn, stage)
        for each in said:
            hear(
                turn,
                stage,
                each,
                roles[each.actor.login],
                {},
                lambda: decide.converge(turn, stage),
                Table(commands(desk), "issue"),
            )
        keep_paging(turn, stage)

    _screen(book, sites, news)
    book.turn(take_turn)
    publisher, news = Publisher(book, repo, number), []
    rounds, roadmap = Rounds(publisher), book.state.part(Roadmap)
    is_stirred = of_kind(BranchMoved, signals) or any(
        each.report.merged for each in of_kind(events.Tracked, signals)
    )
    if (
        roadmap.begun
        and stage.open
        and (desk.ticks or is_stirred or services.clock() >= _next_tick(book, config))
    ):
        survey = _survey(book, desk)
        book.turn(lambda turn: decide.tick(turn, stage, survey))
    _open_issues(book, RoadmapView(Schedule(book.state, config), repo.url), rounds)
    book.turn(take_turn)
    rounds.act(lambda: book.turn(take_turn))
    _show(publisher, stage, {each.comment for each in of_kind(Tampered, signals)}, rounds)
    rounds.finish()
    _rest(book, stage)


def _is_idle(book: Book, signal: Signal) -> bool:
    """A pull request tells of itself at every settle, mostly with nothing new."""
    if isinstance(signal, events.Tracked):
        step = book.state.part(Roadmap).steps.get(signal.report.milestone)
        return step is not None and not step.is_news(signal)
    return isinstance(signal, Poll)


def _screen(book: Book, sites: Sites, news: Sequence[decide.News]) -> None:
    """Readers come and go, so they are compared again before news of a merge or a break is told."""
    steps = book.state.part(Roadmap).steps
    names = {each.report.milestone for each in of_kind(events.Tracked, news) if each.report.merged}
    names |= {each.milestone for each in news if not isinstance(each, events.Tracked)}
    before = {steps[name].site.id: steps[name].site for name in names if name in steps}
    changed = [events.Screened(site=now) for site in before.values() if (now := sites.again(site.id)) != site]
    if changed:
        book.turn(lambda turn: turn.record(*changed))


def _next_tick(book: Book, config: Config) -> float:
    return book.state.part(Roadmap).ticked_at + 60 * config.bot.roadmap.tick_minutes


def _rest(book: Book, stage: Pull) -> None:
    roadmap = book.state.part(Roadmap)
    times = (
        (next_due(book.state, stage), _next_tick(book, stage.config)) if roadmap.begun and stage.open else ()
    )
    book.rest(min(filter(None, times), default=None))


def _tip(repo: Repo | None) -> str | None:
    with suppress(Refused):
        return writing.tip_of(repo, repo.describe().default_branch) if repo else None
    return None


def _survey(book: Book, desk: Desk) -> decide.Survey:
    roadmap, repo_of = book.state.part(Roadmap), book.services.repo
    steps = roadmap.steps.values()
    tips = {
        step.site.id: tip for step in steps if decide.can_be_audited(step) and (tip := desk.tip(step.site.id))
    }
    released = [
        step.id
        for step in steps
        if step.shipped and step.milestone.branch and not step.is_released and (repo := repo_of(step.site.id))
        if history.holds(repo, step.milestone.branch, step.shipped.commit)
    ]
    watched = (
        lesson
        for lesson in roadmap.claims.values()
        if lesson.declared.claim.invalidated_by and not lesson.expired
    )
    changed = (
        (lesson.declared.claim.id, _invalidator(repo_of(lesson.declared.site), lesson, desk))
        for lesson in watched
    )
    return decide.Survey(tips, released, {claim: path for claim, path in changed if path}, any(desk.ticks))


def _invalidator(repo: Repo | None, lesson: Lesson, desk: Desk) -> str | None:
    """One that cannot be seen to be invalid stays in force."""
    declared = lesson.declared
    tip = desk.tip(declared.site)
    with suppress(Refused):
        paths = (
            history.paths_changed(repo, declared.commit, tip)
            if repo and tip and tip != declared.commit
            else ()
        )
        return next(
            (each for each in declared.claim.invalidated_by if any(matches(p, [each]) for p in paths or ())),
            None,
        )
    return None


def _open_issues(book: Book, view: RoadmapView, rounds: Rounds) -> None:
    """In the order in which they will be started."""
    schedule, key = view.schedule, str(book.unit)
    steps = [*(rank.step for rank in schedule.ranking), *schedule.roadmap.steps.values()]
    for step in {step.id: step for step in steps if step.issue is None}.values():
        repo = book.services.repo(step.site.id)
        if repo is None or not (book.state.pull and book.state.pull.open):
            continue
        with rounds.noting():
            _open_issue(book, repo, step, marker_of(key, step), view.issue_body(key, step))
        if rounds.is_paced:
            break


def _open_issue(book: Book, repo: Repo, step: Step, marker: str, body: str) -> None:
    number = issues.find(repo, marker) if step.is_opening else None
    if number is None:
        if not step.is_opening:
            book.turn(lambda turn: turn.record(events.Opening(milestone=step.id)))
        number = issues.create(repo, f"{step.id}: {step.milestone.title}", body)
    own = Book.open(book.services, Unit(repo.home.id, "issue", str(number)))
    if own.state.part(Post).enlisted is None:
        own.turn(lambda turn: turn.record(events.Enlisted(roadmap=str(book.unit), milestone=step.id)))
    book.turn(lambda turn: turn.record(events.IssueOpened(milestone=step.id, number=number)))


def _show(publisher: Publisher, stage: Pull, tampered: set[int], rounds: Rounds) -> None:
    book = publisher.book
    view = RoadmapView(Schedule(book.state, stage.config), publisher.repo.url)
    _stir_milestones(book, view)
    with rounds.noting():
        if view.schedule.roadmap.begun:
            publisher.comment("roadmap", view.render("roadmap"), tampered)
        publisher.questions(View(book.state, stage, publisher.repo.url), tampered)


def _stir_milestones(book: Book, view: RoadmapView) -> None:
    """Each milestone and pull request reads the roadmap for itself, when told that its part has changed."""
    schedule, wanted = view.schedule, dict[Unit, tuple[object, ...]]()
    for step in (step for step in schedule.roadmap.steps.values() if step.issue):
        asked = step.milestone.criteria, members.claims_in(schedule.roadmap, step)
        doing = step.starts, step.audits, step.revert, step.is_done, step.phase == "ship", schedule.hold()
        wanted[Unit(step.site.id, "issue", str(step.issue))] = asked, doing
        for report in step.open_pulls:
            pull = Unit.pull(step.site.id, report.pull)
            wanted[pull] = (*wanted.get(pull, ()), asked, schedule.hold(step))
    with book.services.transaction() as db:
        for unit, parts in wanted.items():
            if notes.read(db, Told, key := f"{book.unit} {unit}") != (
                told := Told(digest=digest(repr(parts)))
            ):
                inbox.post(
                    db, [Mail(unit, Nudge() if unit.kind == "issue" else Look())], book.services.clock()
                )
                notes.write(db, key, told)
    book.services.doorbell.set()
