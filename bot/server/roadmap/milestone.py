"""Settling a milestone's issue: doing in its own repository whatever its roadmap has decided."""

from collections.abc import Sequence
from contextlib import suppress

from bot.github import actions, comments, history, issues, writing
from bot.github.client import Refused
from bot.github.repository import Repo
from bot.github.roadmaps import RoadmapView
from bot.rules.agent.from_issue import Source
from bot.rules.commands import commands_in
from bot.rules.config import Config
from bot.rules.effects import React
from bot.rules.people import WRITERS, bare
from bot.rules.records import Signal
from bot.rules.referee import trials
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import Turn
from bot.rules.roadmap import audit, events
from bot.rules.roadmap.audit import Post
from bot.rules.roadmap.commands import for_roadmap
from bot.rules.roadmap.fold import Step
from bot.rules.roadmap.schedule import Schedule
from bot.rules.signals import Mail, Poll, Said, of_kind
from bot.rules.units import Unit
from bot.server.agent import issues as agent
from bot.server.referee.book import Book
from bot.server.referee.observe import config_of
from bot.server.referee.publish import Publisher
from bot.server.referee.rounds import Rounds

_NO_TIME_FOR_MUTANTS = {"mutation_seconds": 0.001}


def attend(book: Book, repo: Repo, enlisted: events.Enlisted, signals: Sequence[Signal]) -> None:
    home, number = Unit.parse(enlisted.roadmap), int(book.unit.name)
    state = Book.open(book.services, home).state
    if state.pull is None or not state.pull.open:
        book.rest(None)
        return
    view, rounds = (
        RoadmapView(Schedule(state, state.pull.config), repo.url),
        Rounds(Publisher(book, repo, number)),
    )
    step = view.schedule.roadmap.steps[enlisted.milestone]
    source = Source(number, step.milestone.title, view.task_text(step), is_trusted=True)
    for said in of_kind(Said, signals):
        with rounds.noting():
            _pass_on(book, repo, home, step, source, said)
    with rounds.noting():
        _keep_issue(repo, number, step, view.issue_body(enlisted.roadmap, step))
    with rounds.noting():
        _kick(book, repo, view.schedule, step, source)
    _audit(book, repo, step, rounds, is_polled=bool(of_kind(Poll, signals)))
    with rounds.noting():
        _revert(book, repo, step)
    post = book.state.part(Post)
    is_awaited = post.audit and post.audit.wanted == step.audits and step.auditing
    results = (
        _with_its_pull(repo, post.result) if is_awaited and post.result else None,
        step.reverting is None and post.reverting,
    )
    book.services.post([Mail(home, result) for result in results if result])
    rounds.finish()
    if book.state.running is None:
        book.rest(None)


def _pass_on(book: Book, repo: Repo, home: Unit, step: Step, source: Source, said: Said) -> None:
    typed = next(iter(commands_in(said.text)), None)
    text = for_roadmap(typed, step.id) if typed and not typed.under_quote else None
    if text is None:
        agent.attend(book.services, book.unit, [said], source, max(step.starts, 1))
    elif repo.role(said.actor.login) in WRITERS and not step.site.is_discreet:
        book.services.post(
            [Mail(home, said.model_copy(update={"text": text, "comment": None}), f"{home} {said.id}")]
        )
        with suppress(Refused):
            comments.react(repo, React(comment=said.comment or 0, understood=True))
    elif typed and typed.name != "answer":
        with suppress(Refused):
            comments.react(repo, React(comment=said.comment or 0, understood=False))


def _keep_issue(repo: Repo, number: int, step: Step, body: str) -> None:
    """Closing it by hand declares nothing done. GitHub closes it on a merge, just before that is weighed."""
    if shown := repo.issue(number):
        is_about_to_ship = step.phase == "ship" and not step.unweighed
        issues.keep(
            repo,
            number,
            shown,
            body,
            "closed" if step.is_done else shown.state if is_about_to_ship else "open",
        )


def _kick(book: Book, repo: Repo, schedule: Schedule, step: Step, source: Source) -> None:
    begun, settings = schedule.roadmap.begun, schedule.config.bot
    if begun is None or step.phase != "plan" or book.state.part(Post).kicked >= step.starts:
        return
    if settings.roadmap.start == "agent" and not step.milestone.assignee:
        said = Said(id=f"start {step.starts}", actor=begun.by, text="/tdd run", at=book.services.clock())
        agent.attend(book.services, book.unit, [said], source, step.starts)
    else:
        people = (
            step.milestone.assignee,
            *(owner for owner in settings.owners if "/" not in owner),
            begun.by.login,
        )
        issues.assign(repo, source.number, bare(next(filter(None, people))))
    book.turn(lambda turn: turn.record(events.Kicked(start=step.starts)))


def _audit(book: Book, repo: Repo, step: Step, rounds: Rounds, is_polled: bool) -> None:
    post = book.state.part(Post)
    if step.auditing and not (post.audit and post.audit.wanted == step.audits):
        _begin_audit(book, repo, step, step.auditing)
    post, running = book.state.part(Post), book.state.running
    if post.audit is None or post.result:
        return
    config, problem = config_of(repo, Config())
    config = config.model_copy(update={"bot": config.bot.model_copy(update=_NO_TIME_FOR_MUTANTS)})
    branch = repo.describe().default_branch
    names = {"head": "", "base_branch": branch, "default_branch": branch, "author": ""}
    stage = Pull.model_validate(
        names | {"number": step.issue, "open": False, "config": config, "problem": problem}
    )
    seen = actions.sight(repo, running.job, running.run, running.opened_at) if running and is_polled else None

    def take_turn(turn: Turn) -> None:
        if seen:
            trials.end_if_lost(turn, seen)
        audit.go_on(turn, stage, book.new_job)

    book.turn(take_turn)
    rounds.act(lambda: book.turn(take_turn))


def _begin_audit(book: Book, repo: Repo, step: Step, tip: str) -> None:
    shipped = [Book.open(book.services, Unit.pull(repo.home.id, pull)).state for pull in step.proven_by]
    tests = tuple(dict.fromkeys(test for each in shipped for test in audit.tests_proven_in(each)))
    probes = tuple(probe for each in shipped for probe in audit.probes_passed_in(each))
    commits = None
    with suppress(Refused):
        commits = [tip] if step.regression else history.first_parents(repo, step.good_at, tip)
    begun = events.AuditBegun(
        wanted=step.audits, good=step.good_at, commits=tuple(commits or [tip]), tests=tests, probes=probes
    )
    problem = None if commits else "The default branch does not come from the commit that was last checked."
    problem = problem or (None if tests or probes else "It has neither a proven test nor a probe.")

    def begin(turn: Turn) -> None:
        audit.begin(turn, begun)
        if problem:
            turn.record(events.Audited(milestone=step.id, tip=tip, problem=problem))

    book.turn(begin)


def _with_its_pull(repo: Repo, result: events.Audited) -> events.Audited:
    return (
        result.model_copy(update={"culprit_pull": history.merged_as(repo, result.culprit)})
        if result.culprit
        else result
    )


def _revert(book: Book, repo: Repo, step: Step) -> None:
    """A commit that undoes the culprit, on top of it. To merge that is to revert."""
    done, commit = book.state.part(Post).reverting, step.revert
    if commit is None or step.reverting or (done and done.commit == commit):
        return
    title, number = f"Revert {commit[:7]}, for milestone {step.id}", None
    why = (
        "broke the milestone, which was done"
        if step.regression
        else "was merged without its evidence, and rejected"
    )
    with suppress(Refused):
        number = writing.open_pull(
            repo,
            f"tddbot/revert-{commit[:12]}",
            lambda: writing.make_revert(repo, commit, history.parent_of(repo, commit), title),
            repo.describe().default_branch,
            title,
            f"{commit} {why}. See #{step.issue}. The App never merges, so that is for you to decide.",
        )
    book.turn(lambda turn: turn.record(events.Reverting(milestone=step.id, commit=commit, pull=number)))
