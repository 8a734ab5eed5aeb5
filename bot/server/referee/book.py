"""One unit's ledger, read as a state and written in turns."""

import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from bot.ledger import directory, events, inbox, outbox
from bot.rules.commands import commands_in
from bot.rules.records import Signal
from bot.rules.referee.fold import State, Turn, fold
from bot.rules.signals import Mail, Nudge, Said, of_kind
from bot.rules.units import Unit
from bot.server.services import Services

_T = TypeVar("_T")
_MAX_RACES = 20


@dataclass
class Book:
    """`state` is as of the last read or turn. Opening checks the whole chain, and a turn its new end."""

    services: Services
    unit: Unit
    state: State
    _chain: events.Chain

    @classmethod
    def open(cls, services: Services, unit: Unit) -> "Book":
        with services.transaction() as db:
            chain = events.read(db, unit)
        return cls(services, unit, fold(chain.entries), chain)

    def new_job(self) -> str:
        return self.unit.job(secrets.token_hex())

    def unheard(self, signals: Iterable[Signal]) -> list[Said]:
        return [
            each
            for each in of_kind(Said, signals)
            if each.id not in self.state.heard and commands_in(each.text)
        ]

    def is_due(self) -> bool:
        with self.services.transaction() as db:
            return directory.is_due(db, self.unit, self.services.clock())

    def rest(self, until: float | None) -> None:
        with self.services.transaction() as db:
            directory.rest(db, self.unit, until)

    def turn(self, decide: Callable[[Turn], _T], *, wake: bool = False) -> _T:
        """Decide on the newest state, and commit events and effects together. `wake` asks for a settle."""
        for _ in range(_MAX_RACES):
            with suppress(events.Overtaken):
                return self._turn(decide, wake)
        return self._turn(decide, wake)

    def _turn(self, decide: Callable[[Turn], _T], wake: bool) -> _T:
        with self.services.transaction() as db:
            chain = self._chain = events.read_on(db, self._chain)
        turn = Turn(fold(chain.entries), self.services.clock())
        result = decide(turn)
        if turn.events:
            with self.services.transaction() as db:
                events.append(db, chain, turn.events, turn.now)
                outbox.add(db, self.unit, turn.effects)
                if turn.state.pull:
                    directory.file(db, self.unit, turn.state.pull.summary)
                if wake:
                    inbox.post(db, [Mail(self.unit, Nudge())], turn.now)
            if wake:
                self.services.doorbell.set()
        self.state = turn.state
        return result
