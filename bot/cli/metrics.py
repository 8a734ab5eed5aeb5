"""`tddbot metrics`: the figures behind the dashboard's charts."""

import time
from collections.abc import Iterator
from typing import Annotated

from cyclopts import Parameter, validators
from pydantic import TypeAdapter

from bot.cli.commands import AsJson, stopping
from bot.cli.store import existing_database, explained, names_of
from bot.cli.terminal import plain
from bot.ledger import overview
from bot.rules.overview.figures import DEFAULT_DAYS, MAX_DAYS, Figures, Spend
from bot.rules.probes.budget import amount
from bot.rules.probes.canary import Canary
from bot.rules.referee.proofs.report import count

Days = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=MAX_DAYS))]


def metrics(repository: str | None = None, /, *, days: Days = DEFAULT_DAYS, as_json: AsJson = False) -> None:
    """Sum up findings, the canary and spend on models.

    Parameters
    ----------
    repository
        OWNER/REPO. All of them if left out.
    days
        How many days to cover, in UTC, up to today.
    as_json
        Print one JSON object, with each day's figures too.
    """
    with explained(stopping("metrics")), existing_database().begin() as db:
        figures = overview.sum_up(db, names_of(db, repository), time.time(), days)
    if as_json:
        print(TypeAdapter(Figures).dump_json(figures, indent=2, ensure_ascii=True).decode())
    else:
        print(plain("\n".join(_lines(figures))))


def _lines(figures: Figures) -> Iterator[str]:
    total = figures.total
    yield f"From {min(figures.by_day)} to {max(figures.by_day)}, in UTC"
    yield f"\nFindings: {total.fail:,} to fix, {total.ask:,} for a person to decide"
    yield from _rows({code: f"{number:,}" for code, number in figures.findings_by_code.items()})
    yield f"\nCanary: {_canary(total.canary) if total.canary else 'no commit was probed'}"
    yield from _rows({family: _canary(each) for family, each in figures.canary_by_family.items()})
    yield f"\nSpend: {_spend(total.spend)}"
    yield from _rows({model: _spend(each) for model, each in figures.spend_by_model.items()})


def _rows(rows: dict[str, str]) -> list[str]:
    width = max(map(len, rows), default=0)
    return [f"  {name:<{width}}  {text}" for name, text in rows.items()]


def _canary(canary: Canary) -> str:
    rates = f"{canary.visible:.0%} pass visibly, {canary.blind:.0%} blind"
    return f"{canary.gap:.0%} of {count(canary.commits, 'commit')} ({rates})"


def _spend(spend: Spend) -> str:
    unpriced = f", {spend.unpriced_calls:,} with no known price" * bool(spend.unpriced_calls)
    used = f"{count(spend.tokens, 'token')} in {count(spend.calls, 'call')}"
    return f"{amount('dollars', spend.dollars)} for {used}{unpriced}"
