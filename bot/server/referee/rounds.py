"""One settle's errands. One that fails holds up no other: it is raised at the end, to be tried again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from bot.github.client import Refused, Unavailable
from bot.ledger import outbox
from bot.rules.effects import React
from bot.rules.records import Effect
from bot.server.pacing import Paced
from bot.server.referee.errands import carry_out
from bot.server.referee.publish import Publisher
from bot.server.referee.telling import TELLING


@dataclass
class Rounds:
    publisher: Publisher
    _failures: list[Exception] = field(default_factory=list)
    _begun: set[int] = field(default_factory=set)

    def act(self, decide_again: Callable[[], None]) -> None:
        """An errand or a report may have added events, and only a state that has been decided on is shown."""
        self._run(lambda effect: isinstance(effect, React))
        while self._run(lambda effect: not isinstance(effect, TELLING)):
            decide_again()

    def finish(self) -> None:
        self._run(lambda effect: isinstance(effect, TELLING))
        if self._failures:
            # Whichever can be tried soonest, so that no verdict waits with a write of lower rank.
            raise min(self._failures, key=lambda error: error.until if isinstance(error, Paced) else 0)

    @property
    def is_paced(self) -> bool:
        return any(isinstance(error, Paced) for error in self._failures)

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except (Unavailable, Refused, Paced) as error:
            self._failures.append(error)

    def _run(self, wanted: Callable[[Effect], bool]) -> bool:
        book = self.publisher.book
        with book.services.transaction() as db:
            errands = [
                e for e in outbox.pending(db, book.unit) if wanted(e.effect) and e.id not in self._begun
            ]
        for errand in errands:
            self._begun.add(errand.id)
            with self.noting():
                with book.services.transaction() as db:
                    outbox.mark_tried(db, errand)
                carry_out(errand, self.publisher)
                with book.services.transaction() as db:
                    outbox.finish(db, errand)
        return bool(errands)
