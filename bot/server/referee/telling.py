"""Carrying out the effects that speak to people and agents."""

import structlog

from bot.github.client import Unavailable
from bot.github.markdown import Safe
from bot.github.rendering import render
from bot.github.views import View
from bot.ledger.outbox import Errand
from bot.rules.effects import Page, Present, Remind, Reply, Wake
from bot.server.doctor.rows import examine, from_the_server
from bot.server.referee import reports
from bot.server.referee.publish import Publisher

TELLING = (Reply, Present, Remind, Page, Wake)
"""These come last, since they point to a comment or a button that has only just been written."""
_log = structlog.get_logger()


def tell(errand: Errand, publisher: Publisher) -> None:
    state = publisher.book.state
    match effect := errand.effect:
        case Reply():
            publisher.comment(f"reply to {effect.said}", render("reply", reply=effect))
        case Present(report="doctor"):
            rows = examine(from_the_server(publisher.book.services, publisher.repo))
            publisher.comment(f"doctor for {effect.said}", render("doctor", rows=rows))
        case Present() if state.pull:
            text = reports.present(effect.report, publisher.book, View(state, state.pull, publisher.repo.url))
            publisher.comment(f"{effect.report} for {effect.said}", text)
        case Wake() if state.pull:
            # It sends the agent to the status comment, which may still give an older commit's verdict.
            publisher.comments(View(state, state.pull, publisher.repo.url), ())
            publisher.comment(f"wake {effect.number}", render("wake", wake=effect))
        case Remind() if (question := state.questions[effect.question]).open:
            link = Safe(publisher.link_to(question.label))
            text = render("reminder", question=question, logins=effect.logins, link=link)
            publisher.comment(f"{question.label} round {effect.round}", text)
        case Page() if (question := state.questions[effect.question]).open:
            where = f"{publisher.repo.home.name}#{publisher.number}"
            if not publisher.book.services.phones.page(
                effect, question, where, publisher.link_to(question.label)
            ):
                _log.warning("phone not reached", login=effect.login, will_try_again=not errand.tried)
                if not errand.tried:
                    raise Unavailable(f"A notification for {effect.login} was not taken.")
