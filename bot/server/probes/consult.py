"""Doing a pull request's next task for models. Every request's cost is in the ledger before its answer is."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

import structlog

from bot.ledger import directory, events, vault
from bot.llm.asking import NoAnswer
from bot.llm.catalog import Choice
from bot.llm.judge import triage
from bot.llm.reviewer import review, still_stands
from bot.llm.writer import write_probes
from bot.rules.config import Budget, Probes
from bot.rules.probes.answers import Call, Review
from bot.rules.probes.budget import Spending, used
from bot.rules.probes.decide import wanted_models
from bot.rules.probes.events import Consulting, Rationed, Reviewed, Sealed, Spent, Stalled, Triaged, Written
from bot.rules.probes.fold import Probing
from bot.rules.probes.outline import MAX_DIFF_CHARACTERS, Brief, Diff
from bot.rules.probes.outlook import budget_of
from bot.rules.probes.work import Task
from bot.rules.pull.decide import task_for_models
from bot.rules.pull.standing import Standing, standing
from bot.rules.records import Event, Signal
from bot.rules.units import Unit
from bot.server.referee.book import Book
from bot.server.services import Later, Services

DAY = 24 * 3600
_CHARACTERS_A_TOKEN = 4
_log = structlog.get_logger()


def consult(services: Services, unit: Unit, signals: Sequence[Signal]) -> None:
    """One task. Its result wakes the pull request, which sends for the next."""
    if services.repo(unit.repository) is None:
        return
    book = Book.open(services, unit.client())
    if cut_short := book.state.part(Probing).consulting:
        stall = Stalled(
            task=cut_short.task, reason="The server stopped during the call.", retry_at=services.clock()
        )
        _record(book, Spent(call=cut_short.estimate), stall)
    now = standing(book.state, book.state.pull) if book.state.pull else None
    if now is None or now.probes is None or (task := task_for_models(now, book.state)) is None:
        return
    if now.probes.retry_at and now.probes.retry_at > services.clock():
        raise Later(now.probes.retry_at)
    _record(book, _ration(book) or _Consultation(book, now, task).result())


def _record(book: Book, *new: Event, wake: bool = True) -> None:
    book.turn(lambda turn: turn.record(*new), wake=wake)


def _ration(book: Book) -> Rationed | None:
    services, settings = book.services, book.services.settings
    midnight = services.clock() // DAY * DAY
    with services.transaction() as db:
        home = directory.home_of(db, book.unit.repository)
        ours = directory.repositories_of(db, home.installation) if home else {book.unit.repository}
        units = [unit for unit in events.units_with(db, Spent, since=midnight) if unit.repository in ours]
    spent = used(
        (Book.open(services, unit).state.part(Spending).on_the_operators_keys() for unit in units), midnight
    )
    daily = Budget(
        minutes=settings.daily_minutes, tokens=settings.daily_tokens, dollars=settings.daily_dollars
    )
    what = spent.exhausts(daily)
    return Rationed(what=what, until=midnight + DAY) if what else None


@dataclass(frozen=True)
class _Consultation:
    book: Book
    now: Standing
    task: Task

    def result(self) -> Event:
        probing = self.book.state.part(Probing)
        tries = 1 + sum(stall.task == self.task.key for stall in probing.now.stalls)
        try:
            do = {"writer": self._write, "judge": self._judge, "reviewer": self._review}[self.task.role]
            return do(probing)
        except NoAnswer as error:
            reason, wait = error.reason, error.retry_after
        except Exception as error:
            # Only its kind, since its message or traceback could hold a probe.
            _log.error("a task for models crashed", unit=str(self.book.unit), error=type(error).__name__)
            reason, wait = f"The server stopped on {type(error).__name__}.", None
        retry_at = None if wait is None else self.book.services.clock() + wait * tries
        return Stalled(task=self.task.key, reason=reason, retry_at=retry_at)

    def _choices(self, material: str) -> list[Choice]:
        """It also notes that calls are about to be made."""
        task, settings = self.task, self.now.pull.config.bot.probes or Probes()
        listed = self.book.services.models.choices(task.role, wanted_models(settings)[task.role])
        choices = [choice for choice in listed if choice.family in task.families]
        if task.role == "judge":
            choices.sort(key=lambda choice: task.families.index(choice.family))
        for first in choices[:1]:
            tokens = len(material) // _CHARACTERS_A_TOKEN
            estimate = Call(
                model=first.name, family=first.family, role=task.role, outcome="failed", input_tokens=tokens
            )
            _record(self.book, Consulting(task=task.key, estimate=estimate), wake=False)
        return choices

    def _spend(self, call: Call) -> None:
        _record(self.book, Spent(call=call), wake=False)
        state = self.book.state
        if call.outcome != "answered" and used([state.part(Spending)]).exhausts(
            budget_of(state, self.now.pull)
        ):
            raise NoAnswer("The budget ran out.", retry_after=0)

    def _take(self, wanted: str) -> str:
        with self.book.services.transaction() as db:
            return vault.take(db, self.book.unit.repository, wanted)

    def _write(self, probing: Probing) -> Written:
        text = self._take(probing.now.outline.brief if probing.now.outline else "")
        brief, task = Brief.model_validate_json(text), self.task
        answer = write_probes(self._choices(text), task.criteria, brief, self._spend, again=task.again)
        sealed = []
        with self.book.services.transaction() as db:
            for draft in answer.value:
                probe, kept = secrets.token_hex(4), vault.keep(db, self.book.unit.repository, draft.text)
                path = brief.places[draft.place].path_for(probe)
                sealed.append(Sealed(id=probe, criterion=draft.criterion, path=path, hash=kept))
        asked = tuple(criterion.id for criterion in task.criteria)
        return Written(
            model=answer.choice.name, family=answer.choice.family, criteria=asked, probes=tuple(sealed)
        )

    def _judge(self, probing: Probing) -> Triaged:
        text = self._take(probing.probes[self.task.subject].sealed.hash)
        answer = triage(self._choices(text), text, self.task.criteria[0], self._spend)
        return Triaged(probe=self.task.subject, family=answer.choice.family, triage=answer.value)

    def _review(self, probing: Probing) -> Reviewed:
        text = self._take(probing.now.outline.diff if probing.now.outline else "")
        diff, protected = Diff.model_validate_json(text), self.now.pull.config.bot.protected
        if diff.too_large_at:
            raise NoAnswer(f"The diff is past {MAX_DIFF_CHARACTERS:,} characters, too large to review whole.")
        answer = review(
            self._choices(text), self.task.criteria, diff.parts, self._evidence(), protected, self._spend
        )
        found = _with_earlier_violations(answer.value, probing, diff)
        return Reviewed(subject=self.task.subject, family=answer.choice.family, review=found)

    def _evidence(self) -> list[str]:
        judgement, probes = self.now.judgement, self.now.probes.probes if self.now.probes else None
        tests = dict.fromkeys(
            test.test for phase in judgement.phases if phase.phase == "green" for test in phase.tests
        )
        return [
            *(f"Proof {proof.proof}, {proof.status}: {proof.summary}" for proof in judgement.proofs),
            *(f"Fails without the change, and passes with it: {test}" for test in list(tests)[:200]),
            *(
                f"Blind probes of {each}: {probes.state_of(each)}"
                for each in (probes.criteria if probes else ())
                if probes
            ),
        ]


def _with_earlier_violations(found: Review, probing: Probing, diff: Diff) -> Review:
    """One stands while what it quoted is there, so that a trifling push does not buy a kinder review."""
    earlier = (
        each for reviews in probing.reviews.values() for one in reviews.values() for each in one.violations
    )
    standing = (each for each in earlier if still_stands(each, diff.parts))
    by_quotes = {(each.path, each.quotes): each for each in (*standing, *found.violations)}
    return found.model_copy(update={"violations": tuple(by_quotes.values())})
