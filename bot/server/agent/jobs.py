"""The server's side of `bot.rules.agent.jobs`."""

import secrets
from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.ledger import vault
from bot.rules.agent import orders
from bot.rules.agent.jobs import QUESTION_FILE, AgentOrder, Outcome
from bot.rules.agent.patches import Patch
from bot.rules.findings import Finding
from bot.rules.referee.events import Judged
from bot.rules.referee.fold import State, Trial, Turn
from bot.rules.verdict import Judgement
from bot.server.referee.book import Book

MAX_TOLD = 5
"""Earlier attempts in a prompt."""
_prompts = Environment(
    loader=PackageLoader("bot.server.agent", "prompts"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def order_for(state: State, trial: Trial) -> AgentOrder:
    """Of what people have written, a prompt holds only its task, and answers. Both take write access."""
    (drive, attempt), pull = orders.attempt_of(state, trial.job), trial.pull
    red = drive.accepted("red")
    prompt = _prompts.get_template(f"{attempt.begun.phase}.md.j2").render(
        task=drive.task,
        verifications=orders.verifications_so_far(drive),
        frozen=red.returned.paths if red and red.returned else (),
        feedback=drive.feedback[-MAX_TOLD:],
        answers=orders.answers(state),
        protected=pull.config.bot.protected,
        question_file=QUESTION_FILE,
        mark=secrets.token_hex(8),
    )
    return AgentOrder(
        pull=pull.number,
        base=pull.merge_base,
        head=pull.head,
        default_branch=pull.default_branch,
        config=pull.config,
        phase=attempt.begun.phase,
        agent=attempt.begun.agent,
        prompt=prompt,
    )


def noting(book: Book, trial: Trial, outcome: Outcome | Finding, digest: str) -> Callable[[Turn], None]:
    if isinstance(outcome, Finding):
        return lambda turn: turn.record(
            Judged(job=trial.job, judgement=Judgement(problem=outcome), report=digest)
        )
    cost = orders.cost_of(orders.attempt_of(book.state, trial.job)[1], outcome)
    returned = orders.returned(book.state, trial.pull, trial.job, outcome)
    if not (returned.question or returned.fault):
        with book.services.transaction() as db:
            kept = vault.keep(db, book.unit.repository, Patch(edits=outcome.edits).model_dump_json())
        returned = returned.model_copy(update={"patch": kept})
    return lambda turn: turn.record(
        cost, returned, Judged(job=trial.job, judgement=Judgement(), report=digest)
    )
