"""One command as its handler sees it, and the trust rules that handlers share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from bot.rules.commands import MAX_TEXT_CHARACTERS, Typed
from bot.rules.effects import Address
from bot.rules.people import Role
from bot.rules.questions import Asked
from bot.rules.records import Event
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import State, Turn
from bot.rules.signals import Said

MAX_OPEN_QUESTIONS = 10


class Refusal(Exception):
    """The command is not carried out, and each argument is a paragraph that tells its writer why."""


class HeardOnPage(Event):
    """What came of an answer on the dashboard, which shows it in place of a reply."""

    said: str
    by: str
    question: int
    refusal: tuple[str, ...] = ()


@dataclass(frozen=True)
class Command:
    name: str
    usage: str
    meaning: str
    run: Callable[["Request"], list[str] | None]
    """Returns the paragraphs of a reply, if it needs one."""
    needs_person: bool = False
    options: tuple[str, ...] | None = None
    """All that may follow its name, or None if it takes free text."""
    spellings: tuple[str, ...] = ()
    """tdd-cli's two words for it."""


@dataclass(frozen=True)
class Request:
    turn: Turn
    pull: Pull
    said: Said
    typed: Typed
    role: Role
    files: Mapping[str, bytes | None] = field(default_factory=dict)
    """Those of the head that commands name."""

    @property
    def state(self) -> State:
        return self.turn.state

    @property
    def login(self) -> str:
        return self.said.actor.login

    @property
    def by_button(self) -> bool:
        """On the check or the dashboard, neither of which a token can press."""
        return self.said.head is not None

    def came_after(self, moment: float | None) -> bool:
        return moment is not None and moment <= self.said.at

    def may_clear(self) -> bool:
        """False for an admin's comment on their own work, which needs the button. Refuses anyone else's."""
        if why := why_never_clear(self.pull, self.login, self.role):
            raise Refusal(why)
        return self.by_button or not self.pull.involves(self.login)


def why_never_clear(pull: Pull, login: str, role: Role) -> str | None:
    if role == "admin" or not pull.involves(login):
        return None
    did = "opened" if login.lower() == pull.author.lower() else "pushed to"
    return f"You {did} this pull request, so you cannot clear its findings. Ask another reviewer."


def ask(request: Request, text: str) -> int:
    """Park the pull request on a question in someone's own words, and return its number."""
    waiting = request.state.open_questions
    if same := next((each for each in waiting if each.asked.text == text), None):
        raise Refusal(f"That is {same.label}, which is still open.")
    if len(waiting) >= MAX_OPEN_QUESTIONS:
        raise Refusal(f"{len(waiting)} questions are open already. Wait for an answer.")
    number = len(request.state.questions) + 1
    request.turn.record(Asked(number=number, text=text, by=request.login))
    request.turn.effects.append(Address(question=number))
    return number


def required(text: str, what: str, usage: str) -> str:
    """Free text, unless it is missing or is the usage's own placeholder."""
    if not text or text == usage.split()[-1]:
        raise Refusal(f"Add {what}: `{usage}`.")
    return bounded(text)


def bounded(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise Refusal(f"That is over {MAX_TEXT_CHARACTERS:,} characters. Say it more briefly.")
    return text
