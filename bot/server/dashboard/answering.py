"""Answering a question. The answer goes through the inbox, so the rules for comments decide on it."""

import secrets
from dataclasses import dataclass
from http import HTTPStatus
from typing import Literal

from starlette.responses import Response

from bot.ledger import overview
from bot.rules.commands import MAX_TEXT_CHARACTERS
from bot.rules.model import digest
from bot.rules.overview.rows import Row
from bot.rules.people import WRITERS, why_not_a_person
from bot.rules.referee.fold import State
from bot.rules.referee.request import HeardOnPage, why_never_clear
from bot.rules.signals import Mail, Said
from bot.server.dashboard.site import Notice, not_found
from bot.server.dashboard.visit import Visit, number_in

_READ_ONLY = "Answering needs write access to this repository."


@dataclass(frozen=True)
class Form:
    """What to offer. The rules have the last word, with the role that GitHub gives at that moment."""

    nonce: str
    cannot_answer: str | None
    cannot_clear: str | None
    is_own_work: bool


@dataclass(frozen=True)
class Outcome:
    state: Literal["waiting", "counted", "refused", "lost"]
    heard: HeardOnPage | None = None


def form_for(visit: Visit, row: Row) -> Form | None:
    if row.pull is None:
        return None
    actor, role = visit.session.actor, visit.readable[row.unit.repository].role
    why = why_not_a_person(actor, row.pull.config.bot.agents)
    return Form(
        secrets.token_hex(8),
        _READ_ONLY if role not in WRITERS else why and f"Only a person can answer, and {why}.",
        why_never_clear(row.pull, actor.login, role),
        row.pull.involves(actor.login),
    )


def too_long() -> Notice:
    advice = f"An answer has at most {MAX_TEXT_CHARACTERS:,} characters. Go back, and say it more briefly."
    return Notice(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "That is too long", advice)


def answer(visit: Visit) -> Response:
    (row, state), form, services = visit.unit(), visit.form, visit.site.services
    if visit.readable[row.unit.repository].role not in WRITERS:
        raise Notice(HTTPStatus.FORBIDDEN, "That did not count", _READ_ONLY)
    if (question := state.questions.get(number_in(form.get("question", "")) or 0)) is None:
        raise not_found()
    words, choice = form.get("words", "").replace("\r\n", "\n").strip(), form.get("choice", "")
    if len(words) > MAX_TEXT_CHARACTERS:
        raise too_long()
    if choice not in (("accept", "reject") if question.keys else ("",)):
        raise Notice(HTTPStatus.BAD_REQUEST, "That did not count", "Go back, and press one of the buttons.")
    text = " ".join(filter(None, ["/answer", question.label, choice, words]))
    # The same form, sent again or to another node, is the same answer.
    ticket = digest(visit.session.csrf, str(row.unit), form.get("nonce", ""), text)
    said = Said(
        id=_id(ticket),
        actor=visit.session.actor,
        text=text,
        at=services.clock(),
        head=form.get("head", ""),
        on_page=question.asked.number,
    )
    services.post([Mail(row.unit, said, said.id)])
    return visit.site.redirect(f"{visit.link_to(row.unit)}?answer={ticket}")


def is_waiting(visit: Visit) -> bool:
    """Ask before reading the ledger: an answer leaves the inbox only after it is there."""
    if not (ticket := visit.query("answer")).isalnum():
        return False
    with visit.site.services.transaction() as db:
        return overview.is_in_the_inbox(db, _id(ticket))


def outcome(visit: Visit, state: State, was_waiting: bool) -> Outcome | None:
    if not (ticket := visit.query("answer")):
        return None
    every = (entry.event for entry in reversed(state.entries) if type(entry.event) is HeardOnPage)
    if (heard := next((each for each in every if each.said == _id(ticket)), None)) is None:
        return Outcome("waiting" if was_waiting else "lost")
    if heard.by != visit.session.actor.login:
        return None
    return Outcome("refused" if heard.refusal else "counted", heard)


def _id(ticket: str) -> str:
    return f"page {ticket}"
