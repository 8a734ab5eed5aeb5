"""`tddbot probes`: a maintainer's own probes, and a look at a model's. These run where the server does."""

import re
import secrets
import sys
from pathlib import Path

from cyclopts import App

from bot.cli.checkout import read_up_to
from bot.cli.commands import stopping
from bot.cli.store import NoLedger, explained, pull_named, require_ledger
from bot.cli.terminal import plain
from bot.ledger import vault
from bot.llm.catalog import Catalog
from bot.llm.settings import BadModelSettings
from bot.rules.plan.reading import plan_path
from bot.rules.probes.criteria import MAX_CRITERION_CHARACTERS
from bot.rules.probes.events import MAINTAINER, CriteriaFrozen, Retired, Sealed, Written
from bot.rules.probes.fold import Probing
from bot.rules.probes.jobs import MAX_PROBE_CHARACTERS
from bot.rules.referee.fold import Turn
from bot.server.referee.book import Book
from bot.server.services import Services
from bot.server.settings import BadSettings, Settings, read_settings

_stop = stopping("probes")

app = App(name="probes", help="Add, list and show blind probes, on the server.")


@app.command
def add(pull: str, file: Path, /, *, path: str, criterion: str) -> None:
    """Seal a file of tests as a blind probe of a pull request. It needs no model.

    Parameters
    ----------
    pull
        As OWNER/REPO#NUMBER, or its URL.
    file
        The tests. They must fail on the base.
    path
        Where the file would lie in the repository, under a name that is not taken.
    criterion
        What it tests, which is all that the author will see: a sentence, or an id such as C2.
    """
    text, words = _read(file), " ".join(criterion.split())
    try:
        place = plan_path(path)
    except ValueError:
        _stop("--path must lie inside the repository, as in tests/test_held_out.py.")
    if not 0 < len(words) <= MAX_CRITERION_CHARACTERS:
        _stop("--criterion must say, in a sentence, what the probe tests.")
    book, probe = _book(pull), secrets.token_hex(4)
    with book.services.transaction() as db:
        kept = vault.keep(db, book.unit.repository, text)

    def seal(turn: Turn) -> str:
        probing = turn.state.part(Probing)
        if any(held.sealed.hash == kept and not held.retired for held in probing.probes.values()):
            _stop("that probe is there already. `tddbot probes list` shows it.")
        named = _criterion(turn, words)
        sealed = Sealed(id=probe, criterion=named, path=place, hash=kept)
        turn.record(Written(model=MAINTAINER, family=MAINTAINER, criteria=(named,), probes=(sealed,)))
        return named

    print(f"Sealed probe {probe} for {book.turn(seal, wake=True)}. It runs once the visible tests pass.")


def _criterion(turn: Turn, words: str) -> str:
    criteria = turn.state.part(Probing).criteria
    if re.fullmatch(r"[Cc]\d+", words):
        known = [each.id for each in criteria.current] if criteria.are_binding else []
        if words.upper() not in known:
            choices = ", ".join([*known, "a sentence of your own"])
            _stop(f"there is no criterion {words} that counts. Use {choices}.")
        return words.upper()
    if words not in (own := criteria.frozen.get(MAINTAINER, ())):
        turn.record(CriteriaFrozen(source=MAINTAINER, texts=(*own, words)))
    return criteria.ids[words]


@app.command(name="list")
def list_probes(pull: str, /) -> None:
    """List a pull request's probes, without their text.

    Parameters
    ----------
    pull
        As OWNER/REPO#NUMBER, or its URL.
    """
    probes = _book(pull).state.part(Probing).probes.values()
    for held in probes:
        state = f"retired: {held.retired}" if held.retired else "admitted" if held.admitted else "not yet run"
        print(plain(f"{held.sealed.id}  {held.sealed.criterion:<4} {held.model}  {state}"))
    if not probes:
        print("It has no probes.")


@app.command
def show(pull: str, probe: str, /) -> None:
    """Retire a probe for good, and then print it.

    Parameters
    ----------
    pull
        As OWNER/REPO#NUMBER, or its URL.
    probe
        Its id, from `tddbot probes list`.
    """
    book = _book(pull)
    if (held := book.state.part(Probing).probes.get(probe)) is None:
        _stop(f"it has no probe {plain(probe)[:20]}. `tddbot probes list` gives their ids.")
    if not held.retired:
        book.turn(lambda turn: turn.record(Retired(probe=probe, reason="shown")), wake=True)
        print(f"Probe {probe} is now retired.", file=sys.stderr)
    with book.services.transaction() as db:
        print(plain(vault.take(db, book.unit.repository, held.sealed.hash)))


def _read(file: Path) -> str:
    try:
        raw = read_up_to(file, 4 * MAX_PROBE_CHARACTERS)
        if raw is None:
            _stop(f"{file} is not a file.")
        text = raw.decode("utf-8-sig") if len(raw) <= 4 * MAX_PROBE_CHARACTERS else ""
    except OSError as error:
        _stop(f"cannot read {file}: {error.strerror}.")
    except UnicodeDecodeError:
        _stop(f"{file} is not UTF-8. Save it as that.")
    if not text.strip() or len(text) > MAX_PROBE_CHARACTERS or "\0" in text:
        _stop(f"a probe is 1 to {MAX_PROBE_CHARACTERS:,} characters of UTF-8 text, and {file} is not.")
    return re.sub(r"\r\n?", "\n", text)


def _book(pull: str) -> Book:
    try:
        require_ledger(settings := read_settings(Settings))
        services = Services.open(settings, Catalog.from_settings())
    except (BadSettings, BadModelSettings, NoLedger) as error:
        _stop(f"this needs the server's settings, in the environment or .env.\n{error}")
    with explained(_stop), services.transaction() as db:
        unit = pull_named(db, pull)
    return Book.open(services, unit)
