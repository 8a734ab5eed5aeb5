"""Recording when people could first read a verdict, since only a later comment may clear its findings."""

from bot.github import checks
from bot.github.views import View
from bot.ledger import notes
from bot.rules.model import Model
from bot.rules.referee.events import Pull, Shown
from bot.rules.referee.fold import State
from bot.server.referee.publish import Publisher


class Attempt(Model):
    """Noted before the gate is written, which may go through though the reply is lost or the node dies."""

    shown: Shown
    head: str
    name: str
    digest: str


def show_gate(publisher: Publisher, view: View, pull: Pull) -> None:
    book, trial = publisher.book, view.state.trial
    keys = tuple(found.key for found in view.now.raised if found.key not in view.state.shown_at)
    shown = (
        Shown(job=trial.job, since=book.services.clock(), keys=keys) if trial and trial.judgement else None
    )
    shown = shown if shown and _is_news(shown, view.state) else None
    if shown:
        attempt = Attempt(shown=shown, head=pull.head, name=pull.check_name, digest=view.gate().digest)
        with book.services.transaction() as db:
            notes.write(db, book.unit, attempt)

    def record() -> None:
        if shown:
            book.turn(lambda turn: turn.record(shown))

    if pull.open:
        publisher.checks(pull.head, pull.check_name, on_gate=record)
    else:
        record()


def recall_attempt(publisher: Publisher) -> None:
    book = publisher.book
    with book.services.transaction() as db:
        attempt = notes.read(db, Attempt, book.unit)
    if attempt and _is_news(attempt.shown, book.state):
        found = checks.find(publisher.repo, attempt.head, attempt.name)
        if found and found.digest == attempt.digest:
            book.turn(lambda turn: turn.record(attempt.shown))


def _is_news(shown: Shown, state: State) -> bool:
    trial = state.trial
    if trial is None or trial.job != shown.job:
        return False
    return trial.shown_at is None or not state.shown_at.keys() >= set(shown.keys)
