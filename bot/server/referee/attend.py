"""Settling a pull request or a merge group: read, decide, commit, act, show."""

from collections.abc import Sequence
from dataclasses import replace

from bot.github import actions
from bot.github.client import Refused
from bot.github.repository import Repo
from bot.github.views import View
from bot.github.writing import changed_paths
from bot.ledger import directory
from bot.rules.agent.commands import DEVIATE_CONFIG, TASKS_FILE
from bot.rules.app_problems import ACCESS_REFUSED
from bot.rules.probes.decide import Sources
from bot.rules.pull.decide import Facts, decide, may_start_agent, paths_to_read, task_for_models
from bot.rules.pull.paging import next_due
from bot.rules.pull.standing import standing
from bot.rules.records import Signal
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import State
from bot.rules.signals import (
    BranchMoved,
    Dequeued,
    Enqueued,
    Look,
    Mail,
    Nudge,
    Poll,
    Pushed,
    SetupChanged,
    Tampered,
    of_kind,
)
from bot.rules.units import Unit
from bot.server.probes.sources import sources_of
from bot.server.referee import observe
from bot.server.referee.book import Book
from bot.server.referee.publish import Publisher
from bot.server.referee.rounds import Rounds
from bot.server.referee.showing import recall_attempt, show_gate
from bot.server.roadmap.members import memberships, tell_roadmaps
from bot.server.services import Services

MAX_TASK_LISTS = 3


def pull_request(services: Services, unit: Unit, signals: Sequence[Signal]) -> None:
    book, repo = Book.open(services, unit), services.repo(unit.repository)
    if repo is None:
        return
    thorough = _may_have_changed(book, repo, signals)
    if not (thorough or _has_loose_ends(book, signals)):
        return
    found = repo.pull(int(unit.name))
    if found.base.repo.full_name != repo.home.name:
        repo = Repo(repo.app, replace(repo.home, name=found.base.repo.full_name))
        with services.transaction() as db:
            directory.remember(db, repo.home, services.clock())
    pushed = [each.login for each in of_kind(Pushed, signals)]
    pull = observe.pull_request(repo, found, book.state.pull, pushed, thorough)
    if pull.open:
        pull = pull.model_copy(update={"milestones": memberships(book, repo, found)})
    _attend(book, repo, pull, signals, sources_of(book, repo, found, pull, thorough))


def merge_group(services: Services, unit: Unit, signals: Sequence[Signal]) -> None:
    book, repo = Book.open(services, unit), services.repo(unit.repository)
    pull = book.state.pull
    if repo is None:
        return
    for signal in signals:
        if isinstance(signal, Enqueued) and not (pull and pull.open):
            member = Book.open(services, Unit.pull(unit.repository, signal.member)).state
            pull = observe.merge_group(repo, signal, member)
        elif isinstance(signal, Dequeued) and pull:
            pull = pull.model_copy(update={"open": False})
    if pull:
        _attend(book, repo, pull, signals, Sources())


def _attend(book: Book, repo: Repo, pull: Pull, signals: Sequence[Signal], sources: Sources) -> None:
    """One call that fails does not hold up the others. It is raised at the end, to be tried again."""
    said, running = book.unheard(signals), book.state.running
    polled = running and of_kind(Poll, signals)
    facts = Facts(
        pull,
        said,
        roles={login: repo.role(login) for login in {each.actor.login for each in said}},
        sighting=actions.sight(repo, running.job, running.run, running.opened_at)
        if running and polled
        else None,
        setup_changed=bool(of_kind(SetupChanged, signals)),
        sources=sources,
    )
    facts = replace(facts, files=_files(repo, book.state, facts))
    publisher = Publisher(book, repo, pull.number)
    rounds = Rounds(publisher)

    def take_turn(facts: Facts) -> None:
        book.turn(lambda turn: decide(turn, facts, book.new_job))

    recall_attempt(publisher)
    take_turn(facts)
    rounds.act(lambda: take_turn(Facts(pull, sources=sources)))
    now = standing(book.state, pull)
    if task_for_models(now, book.state):
        book.services.post([Mail(book.unit.consultant(), Nudge())])
    tell_roadmaps(book, now)
    _show(publisher, pull, {each.comment for each in of_kind(Tampered, signals)}, rounds)
    rounds.finish()
    # A refusal can pass by itself, as when a commit is too new to be found, so the sweep looks again.
    shut_out = pull.open and pull.problem and pull.problem.code == ACCESS_REFUSED.name
    if book.state.running is None and not shut_out:
        times = (
            next_due(book.state, pull),
            now.probes.retry_at if now.probes else None,
            now.drive.lag_ends_at if now.drive else None,
        )
        book.rest(min(filter(None, times), default=None))


def _files(repo: Repo, state: State, facts: Facts) -> dict[str, bytes | None]:
    paths, trusted = set(paths_to_read(state, facts)), {}
    if may_start_agent(facts):
        lists = [
            path for path in changed_paths(repo, facts.pull.number) if f"/{path}".endswith(f"/{TASKS_FILE}")
        ]
        paths.update(lists[:MAX_TASK_LISTS] or [TASKS_FILE])
        trusted = {DEVIATE_CONFIG: repo.file(DEVIATE_CONFIG)}
    return {path: _file(repo, path, facts.pull) for path in sorted(paths)} | trusted


def _file(repo: Repo, path: str, pull: Pull) -> bytes | None:
    try:
        return repo.file(path, pull.head)
    except Refused:
        # As for a file past GitHub's limit. To have no plan to read is never a pass.
        return None


def _show(publisher: Publisher, pull: Pull, tampered: set[int], rounds: Rounds) -> None:
    view = View(publisher.book.state, pull, publisher.repo.url)
    with rounds.noting():
        show_gate(publisher, view, pull)
    if not pull.queue:
        with rounds.noting():
            publisher.comments(view, tampered)


def _may_have_changed(book: Book, repo: Repo, signals: Sequence[Signal]) -> bool:
    if book.unheard(signals) or any(isinstance(each, Look | Pushed | SetupChanged) for each in signals):
        return True
    pull = book.state.pull
    return bool(pull and of_kind(BranchMoved, signals) and observe.merge_base_moved(repo, pull))


def _has_loose_ends(book: Book, signals: Sequence[Signal]) -> bool:
    """A unit whose writes wait for room is not due, but its job may end meanwhile."""
    state = book.state
    is_called = state.pull and any(isinstance(each, Nudge | Tampered) for each in signals)
    return bool(is_called or (state.running and of_kind(Poll, signals))) or book.is_due()
