"""`tddbot models`: the models that this server's keys can reach, and how each has done."""

import json
import sys
from collections.abc import Mapping
from typing import get_args

from cyclopts import App
from rich.table import Table

from bot.cli.commands import AsJson, stopping
from bot.cli.store import NoLedger, existing_database
from bot.cli.terminal import console
from bot.ledger import events
from bot.llm.catalog import Catalog, Choice
from bot.llm.prices import per_million
from bot.llm.refresh import refresh as ask_providers
from bot.llm.settings import BadModelSettings
from bot.rules.model import Model
from bot.rules.model_names import ModelRecord
from bot.rules.probes.answers import Role
from bot.rules.probes.canary import model_records
from bot.rules.probes.events import Spent
from bot.rules.referee.fold import fold
from bot.server.settings import BadSettings

_stop = stopping("models")
ROLES: tuple[Role, ...] = get_args(Role)

app = App(name="models", help="List the models that can write and judge probes.")


class Row(Model):
    name: str
    family: str | None
    roles: tuple[Role, ...]
    """Those that it has by default."""
    price: tuple[float, float] | None
    """Dollars for a million tokens in, and out."""
    record: ModelRecord
    problem: str | None


@app.command(name="list")
def list_models(*, as_json: AsJson = False) -> None:
    """Show each model with its family, roles, price and record here. No provider is asked.

    Parameters
    ----------
    as_json
        Print one JSON object.
    """
    _show(_catalog(), as_json, {})


@app.command
def refresh(*, as_json: AsJson = False) -> None:
    """Ask each provider what its key can reach, save that, and list it.

    Parameters
    ----------
    as_json
        Print one JSON object.
    """
    catalog = _catalog()
    try:
        faults = ask_providers(catalog)
    except OSError as error:
        _stop(f"cannot write {catalog.reach_file} ({error.strerror}). Check TDDBOT_DATA_DIR.")
    _show(catalog, as_json, faults)
    for provider, fault in faults.items():
        print(f"tddbot models: {provider} gave no list ({fault}). Check its key and URL.", file=sys.stderr)
    if faults:
        sys.exit(1)


def listing(catalog: Catalog, records: Mapping[str, ModelRecord]) -> list[Row]:
    """Models that have a role come first."""
    defaults = {role: {choice.name for choice in catalog.choices(role)} for role in ROLES}
    rows = []
    for name in catalog.named() | set(records):
        found = catalog.resolve(name)
        rows.append(
            Row(
                name=name,
                family=catalog.family(name),
                roles=tuple(role for role in ROLES if name in defaults[role]),
                price=per_million(found) if isinstance(found, Choice) else None,
                record=records.get(name, ModelRecord()),
                problem=found if isinstance(found, str) else None,
            )
        )
    return sorted(rows, key=lambda row: (not row.roles, bool(row.problem), row.name))


def _show(catalog: Catalog, as_json: bool, faults: Mapping[str, str]) -> None:
    rows = listing(catalog, _records())
    if as_json:
        print(json.dumps({"models": [row.model_dump() for row in rows], "failed": faults}, indent=2))
        return
    if not rows:
        print(
            "No model is known. Set a key or a server (see docs/models.md), then run `tddbot models refresh`."
        )
        return
    headings = ("Model", "Family", "Roles", "$/M in, out", "Calls", "s/call", "Admitted", "Retired", "Passed")
    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*_cells(row))
    out = console()
    # A name that is cut short or folded cannot be copied.
    out.width = 1000
    out.print(table)
    for problem in dict.fromkeys(problem for role in ROLES for problem in catalog.unusable(role)):
        out.print(problem)
    if any(row.problem for row in rows):
        out.print("A model marked unusable needs a family or a provider. --json says which.")


def _records() -> dict[str, ModelRecord]:
    try:
        with existing_database().begin() as db:
            return model_records(fold(events.read(db, unit).entries) for unit in events.units_with(db, Spent))
    except NoLedger:
        return {}
    except BadSettings as error:
        _stop(str(error))


def _cells(row: Row) -> tuple[str, ...]:
    record = row.record
    return (
        row.name,
        row.family or "unknown",
        "unusable" if row.problem else ", ".join(row.roles) or "-",
        f"{row.price[0]:g}, {row.price[1]:g}" if row.price else "unknown",
        str(record.calls),
        f"{record.seconds / record.calls:.1f}" if record.calls else "-",
        str(record.admitted),
        str(record.retired),
        f"{record.passed} of {record.attempts}",
    )


def _catalog() -> Catalog:
    try:
        return Catalog.from_settings()
    except BadModelSettings as error:
        _stop(f"some settings need mending, in the environment or .env. See docs/models.md.\n{error}")
