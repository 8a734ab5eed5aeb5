"""Making GitHub show what the ledger says. Nothing is written that is already there."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import get_args

import structlog

from bot.github import checks, comments
from bot.github.checks import Check, ShownCheck
from bot.github.client import Rank, Refused
from bot.github.comments import ShownComment
from bot.github.repository import Repo
from bot.github.views import View
from bot.ledger import directory, notes
from bot.rules.effects import Release
from bot.rules.model import Model, digest
from bot.rules.pull.standing import WORST_FIRST
from bot.rules.verdict import Phase
from bot.server.referee.book import Book

SHORTEST_RETENTION_SECONDS = 24 * 3600
_log = structlog.get_logger()


@dataclass(frozen=True)
class Publisher:
    book: Book
    repo: Repo
    number: int
    """The pull request that takes the comments."""

    def checks(
        self, head: str, name: str, release: Release | None = None, on_gate: Callable[[], None] = lambda: None
    ) -> None:
        """`on_gate` is called once the gate is right, whatever then becomes of the phases' checks."""
        written = self._gate(head, name, release)
        on_gate()
        if written:
            self._phases(*written)

    def _gate(self, head: str, name: str, release: Release | None) -> tuple[View, bool] | None:
        """Units that share a commit are settled side by side, so each looks again after it has written."""
        written, contested = None, False
        while True:
            views = self._views_at(head, name)
            worst = min(views, key=lambda view: WORST_FIRST.index(view.now.status), default=None)
            if worst is None:
                if release:
                    self._cancel(head, name, release.reason, "verdict", even_if_completed=release.withdraw)
                return None
            gate = worst.gate(sharing=len(views))
            if gate == written:
                return worst, contested
            contested = len(views) > 1 or release is not None or written is not None or self._is_old
            self._check(head, gate, contested, "verdict")
            written = gate

    def comments(self, view: View, tampered: Collection[int]) -> None:
        """The status comment names its commit, so a new commit need not show there until it has a verdict."""
        pull, has_news = view.pull, view.now.status != "pending" or view.drive is not None
        shown = self._shown_comment("status")
        is_of_another = shown and shown.head not in (None, pull.head) and shown.id not in tampered
        if has_news or not pull.open or not is_of_another:
            # Only its first text is sent by e-mail, so that waits for something to say.
            self.comment(
                "status",
                view.status_comment(),
                tampered,
                create=pull.open and has_news,
                head=pull.head if has_news else None,
            )
        self.questions(view, tampered)

    def questions(self, view: View, tampered: Collection[int]) -> None:
        for question in view.state.questions.values():
            if question.addressees is not None:
                self.comment(question.label, view.question_comment(question), tampered, create=question.open)

    def comment(
        self,
        name: str,
        text: str,
        tampered: Collection[int] = (),
        *,
        create: bool = True,
        head: str | None = None,
    ) -> None:
        key, shown = f"{self.book.unit} {name}", self._shown_comment(name)
        if (shown is None and not create) or (
            shown and shown.digest == digest(text) and shown.id not in tampered
        ):
            return
        try:
            existing = (shown.id or comments.find(self.repo, self.number, name)) if shown else None
            # If the reply to this write is lost, the next attempt looks for the comment before it posts one.
            self._note(key, ShownComment())
            written = comments.write(self.repo, self.number, name, text, existing)
            self._note(key, written.model_copy(update={"head": head}))
        except Refused as refusal:
            # As in a locked conversation. The check says the same, and the next settle tries again.
            _log.warning("comment refused", unit=str(self.book.unit), error=str(refusal))

    @property
    def _is_old(self) -> bool:
        """GitHub deletes checks after the repository's retention period, and tells nobody."""
        trial = self.book.state.trial
        return bool(trial and self.book.services.clock() > trial.opened_at + SHORTEST_RETENTION_SECONDS)

    def _views_at(self, head: str, name: str) -> list[View]:
        own = self.book
        with own.services.transaction() as db:
            units = directory.open_units(db, own.unit.repository, head=head)
        states = [own.state if unit == own.unit else Book.open(own.services, unit).state for unit in units]
        return [
            View(state, state.pull, self.repo.url)
            for state in states
            if state.pull and state.pull.open and (state.pull.head, state.pull.check_name) == (head, name)
        ]

    def link_to(self, name: str) -> str:
        """To one of the App's comments."""
        shown = self._shown_comment(name)
        place = "issues" if self.book.unit.kind == "issue" else "pull"
        return f"{self.repo.url}/{place}/{self.number}" + (
            f"#issuecomment-{shown.id}" if shown and shown.id else ""
        )

    def _shown_comment(self, name: str) -> ShownComment | None:
        with self.book.services.transaction() as db:
            return notes.read(db, ShownComment, f"{self.book.unit} {name}")

    def _phases(self, view: View, contested: bool) -> None:
        for commit, proof in view.cycle_checks():
            self._check(commit, proof)
        for phase in get_args(Phase):
            if check := view.phase(phase):
                self._check(view.pull.head, check, contested)
            elif view.now.status != "pending":
                self._cancel(
                    view.pull.head, view.phase_name(phase), "No longer proven", "talk", even_if_completed=True
                )

    def _cancel(self, head: str, name: str, reason: str, rank: Rank, *, even_if_completed: bool) -> None:
        shown = self._shown(head, name)
        if shown and (even_if_completed or not shown.completed):
            url = f"{self.repo.url}/commit/{head}"
            self._check(
                head,
                Check(
                    name=name, conclusion="cancelled", title=reason, summary="This is no verdict.", url=url
                ),
                rank=rank,
            )

    def _check(self, head: str, check: Check, contested: bool = False, rank: Rank = "talk") -> None:
        key, shown = self._key(head, check.name), self._shown(head, check.name, contested)
        if shown is None or shown.digest != check.digest:
            if check.conclusion is None and not (shown and shown.completed):
                rank = "job"
            elif rank == "verdict" and shown and shown.passes and not check.passes:
                rank = "withdrawal"
            self._note(key, outcome := ShownCheck())
            try:
                outcome = checks.write(self.repo, head, check, shown, rank)
            finally:
                # Even an unknown one, since a node that took over meanwhile has left a note of its own.
                self._note(key, outcome)

    def _shown(self, head: str, name: str, contested: bool = False) -> ShownCheck | None:
        """From the note, or from GitHub if the note may be wrong."""
        with self.book.services.transaction() as db:
            shown = notes.read(db, ShownCheck, self._key(head, name))
        if contested or (shown and shown.id is None):
            shown = checks.find(self.repo, head, name)
            if shown:
                self._note(self._key(head, name), shown)
        return shown

    def _key(self, head: str, name: str) -> str:
        return f"{self.book.unit.repository} {head} {name}"

    def _note(self, key: str, note: Model) -> None:
        with self.book.services.transaction() as db:
            notes.write(db, key, note)
