"""Sending a question to the Apprise targets that the operator has set for a login."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlencode

from bot.github.markdown import one_line
from bot.rules.effects import Page
from bot.rules.people import bare
from bot.rules.questions import Question

MAX_QUESTION_CHARACTERS = 600
# Slack reads `<!channel>`, and Discord `@everyone`, in any text.
_INERT = str.maketrans({"<": "\u2039", ">": "\u203a", "@": "@\u200b"})
# The one link in a notification is ours.
_LINK = re.compile(r"(?<=:)(?=//)|(?<=\])(?=\()|(?<=\bwww)(?=\.)", re.I)


def read_phone_book(pairs: str) -> dict[str, list[str]]:
    """Raises ValueError, which quotes no address since each holds a secret."""
    book: dict[str, list[str]] = {}
    for nth, pair in enumerate(pairs.split(), 1):
        import apprise

        login, _, url = pair.rstrip(",").partition("=")
        if not bare(login) or ":" in login or not apprise.Apprise.instantiate(url):
            raise ValueError(f"pair {nth} is not a login, =, and an address that Apprise knows")
        book.setdefault(bare(login).lower(), []).append(url)
    return book


@dataclass(frozen=True)
class Phones:
    book: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)

    def page(self, page: Page, question: Question, where: str, link: str) -> bool:
        """False if a target would not take it."""
        if not (urls := self.book.get(page.login.lower())):
            return True
        label, text = question.label, one_line(question.text, MAX_QUESTION_CHARACTERS)
        text = _LINK.sub("\u200b", text.translate(_INERT))
        replies = (
            [f"/answer {label} {words}" for words in ("accept WHY", "reject WHY")] if question.keys else []
        )
        lines = [text, "", "Reply on the pull request:", *(replies or [f"/answer {label} WORDS"]), "", link]
        title = f"{where}: {label} {'still ' * page.reminder}needs your answer"
        return _send([_opening(url, link) for url in urls], title, "\n".join(lines))

    def try_out(self, login: str) -> list[bool]:
        """Whether each of a login's targets takes a message."""
        body = f"Questions for {login} will arrive here. This one needs no answer."
        return [_send([url], "tddbot: a test", body) for url in self.book[login]]


def _send(urls: list[str], title: str, body: str) -> bool:
    import apprise

    return bool(
        apprise.Apprise([*urls]).notify(title=title, body=body, body_format=apprise.NotifyFormat.TEXT)
    )


def _opening(url: str, link: str) -> str:
    """ntfy opens a link when its notification is tapped."""
    return f"{url}{'&' if '?' in url else '?'}{urlencode({'click': link})}" if url.startswith("ntfy") else url
