"""The App's own commits, and the pull requests that it opens. Each step is safe to repeat."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.github import writing
from bot.github.client import Refused
from bot.github.markdown import one_line
from bot.github.repository import Repo
from bot.ledger import vault
from bot.rules.agent.commits import landed
from bot.rules.agent.decide import park
from bot.rules.agent.events import Built, Missed, Pushing, Stack, Withheld
from bot.rules.agent.fold import Driving
from bot.rules.agent.patches import Patch
from bot.rules.plan.fold import Planning
from bot.rules.referee.events import Pull
from bot.rules.signals import Look, Mail, Said
from bot.rules.units import Unit
from bot.server.referee.book import Book
from bot.server.services import Services


def push(book: Book, repo: Repo) -> None:
    drive, pull = book.state.part(Driving).drive, book.state.pull
    if drive is None or drive.pushing is None or pull is None:
        return
    try:
        outcome = _move(book, repo, pull, drive.pushing, drive.built)
    except Refused as refusal:
        outcome = Missed(refusal=f"{refusal.reason.rstrip('.')}.")
    book.turn(lambda turn: landed(turn, outcome) if isinstance(outcome, str) else turn.record(outcome))
    book.services.post([Mail(book.unit, Look())])


def _move(book: Book, repo: Repo, pull: Pull, pushing: Pushing, built: str | None) -> str | Missed | Withheld:
    """The commit, if the branch has it now. An earlier try may have landed it, and lost the reply."""
    if built and (tip := writing.tip_of(repo, pull.head_branch)) and writing.holds(repo, tip, built):
        return built
    if not pull.open or book.state.part(Planning).paused:
        return Withheld()
    commit = built or _build(book, repo, pushing)
    # A branch that someone has wound back would take the commit too, and with it what they dropped.
    is_untouched = writing.tip_of(repo, pull.head_branch) in (pushing.parent, commit, None)
    return commit if is_untouched and writing.move_branch(repo, pull.head_branch, commit) else Missed()


def _build(book: Book, repo: Repo, pushing: Pushing) -> str:
    if pushing.back_to:
        commit = writing.make_revert(repo, pushing.parent, pushing.back_to, pushing.message)
    else:
        with book.services.transaction() as db:
            patch = Patch.model_validate_json(vault.take(db, book.unit.repository, pushing.patch or ""))
        files = {
            edit.path: None if edit.content is None else (base64.b64decode(edit.content), edit.is_executable)
            for edit in patch.edits
        }
        commit = writing.make_commit(repo, pushing.parent, pushing.message, files)
    book.turn(lambda turn: turn.record(Built(commit=commit)))
    return commit


def stack(book: Book, repo: Repo, effect: Stack) -> None:
    if (pull := book.state.pull) is None:
        return
    task = effect.task
    said = Said(
        id=f"stacked on {pull.number}", actor=effect.by, text=effect.command, at=book.services.clock()
    )
    opening = Opening(
        branch=f"tddbot/after-{pull.number}-{task.id.lower()}",
        base=pull.head_branch,
        parent=effect.parent,
        title=f"{task.id}: {task.title}",
        body=f"Stacked on #{pull.number}.",
    )
    try:
        opening.carry_out(book.services, repo, said)
    except Refused as refusal:
        text = f"No pull request could be opened for {task.id}: {refusal.reason} Go on with `/tdd run`."
        book.turn(lambda turn: park(turn, text))


@dataclass(frozen=True)
class Opening:
    """A pull request needs a commit, so its branch starts with one, which may be empty."""

    branch: str
    base: str
    parent: str
    title: str
    body: str
    files: Mapping[str, tuple[bytes, bool]] = field(default_factory=dict)

    def carry_out(self, services: Services, repo: Repo, said: Said) -> int:
        """The command is then given there, as its writer's own."""
        number = writing.open_pull(
            repo,
            self.branch,
            lambda: writing.make_commit(repo, self.parent, "chore: begin", self.files),
            self.base,
            one_line(self.title, 200),
            self.body,
        )
        unit = Unit.pull(repo.home.id, number)
        services.post([Mail(unit, said, f"{unit} {said.id}")])
        return number
