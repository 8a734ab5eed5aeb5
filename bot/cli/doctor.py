"""`tddbot doctor`: one row for each check, with its fix."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import SecretStr
from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from bot.cli.checkout import clone_root, origin, read_up_to
from bot.cli.commands import AsJson, Flag, stopping
from bot.cli.hosts import Address, address, token_for
from bot.cli.store import NoLedger, existing_database
from bot.cli.terminal import console, plain
from bot.github import diagnosis
from bot.github.client import App, BadProxy, GitHubError, as_person
from bot.github.place import Place
from bot.llm.catalog import Catalog
from bot.llm.settings import BadModelSettings
from bot.rules.config import CONFIG_PATH, MAX_CONFIG_BYTES
from bot.rules.findings import UsageError
from bot.rules.people import bare
from bot.server.doctor.rows import Row, examine, unanswered
from bot.server.doctor.vantage import ASK_THE_APP, Outcome, Server, Vantage
from bot.server.phones import Phones, read_phone_book
from bot.server.settings import BadSettings, NoCredentials, Settings, StoreSettings, read_settings

_stop = stopping("doctor")
_MARKS = {"ok": "ok", "warn": "warn", "fail": "FAIL", "unchecked": "unchecked"}


class _PhoneSettings(StoreSettings):
    phones: SecretStr = SecretStr("")


def doctor(
    repository: str | None = None,
    /,
    *,
    test_push: Flag = False,
    to: str | None = None,
    as_json: AsJson = False,
) -> None:
    """Check the set-up, as far as it can be seen from here. Exits 1 if a check fails.

    Parameters
    ----------
    repository
        OWNER/NAME or a URL. The default is this clone's origin, with the tdd.toml that is here.
    test_push
        Also send a notification to each phone in TDDBOT_PHONES.
    to
        Send it only to this login's phones.
    as_json
        Print the rows as JSON.
    """
    if to and not test_push:
        _stop("--to says where --test-push goes. Add --test-push.")
    try:
        rows = [*examine(_vantage(repository)), *(_pushes(to) if test_push else ())]
    except (BadProxy, BadSettings) as error:
        _stop(str(error))
    except OSError as error:
        _stop(f"cannot read {error.filename} ({error.strerror}). Run as the user who owns it.")
    if as_json:
        print(json.dumps({"rows": [row._asdict() for row in rows]}))
    else:
        out = console()
        for row in rows:
            fix = (
                f"\n{'':27}{'To check' if row.status == 'unchecked' else 'Fix'}: {row.fix}" if row.fix else ""
            )
            out.print(plain(f"{_MARKS[row.status]:>9}  {row.check:<15} {row.says}{fix}"))
    sys.exit(int(any(row.status == "fail" for row in rows)))


def _vantage(typed: str | None) -> Vantage:
    server, root, where = _server(), None, address(typed or "")
    if not typed:
        with suppress(UsageError):
            root, where = clone_root(), origin()
    elif not where and not re.fullmatch(r"\w[\w-]*/(?!\.+$)[\w.-]+", typed, re.ASCII):
        _stop("name the repository as OWNER/NAME, or by its URL.")
    draft = None if typed else read_up_to((root or Path()) / CONFIG_PATH, MAX_CONFIG_BYTES)
    fix = "Run this in a clone whose origin is on GitHub, or as `tddbot doctor OWNER/NAME` on the server."
    unnamed = Outcome("unchecked", "No repository on GitHub was named.", fix)
    name = where.repository if where else typed
    return Vantage(
        server,
        name or unnamed,
        _place(server, name, where) if name else unnamed,
        _ledger(),
        _models(is_server=isinstance(server, Server)),
        (draft or b"") if root else draft,
    )


def _server() -> Server | Outcome:
    try:
        settings = read_settings(Settings)
    except NoCredentials:
        return Outcome("unchecked", "The App's credentials are not here.", ASK_THE_APP)
    except BadSettings as error:
        return Outcome("fail", " ".join(str(error).splitlines()), "Mend that in the environment or .env.")
    app = App(settings.app_id, settings.private_key.get_secret_value(), settings.github_api_url)
    return Server(app, settings.public_url)


def _place(server: Server | Outcome, name: str, where: Address | None) -> Place | Outcome:
    """As the App sees it, or else as the user does."""
    try:
        if isinstance(server, Server) and (installed := diagnosis.installation_on(server.app, name)):
            place = Place(server.app.installed(installed.id), name)
        elif where:
            place = Place(as_person(token_for(where.host), where.api_url), name)
        else:
            fix = "Give the repository's URL, to read it with your own token."
            return Outcome("unchecked", f"No App that is set up here can read {name}.", fix)
        # Asked first, or a repository that the token cannot see would seem to have no files.
        return Place(place.api, place.described["full_name"])
    except UsageError as error:
        return Outcome("unchecked", error.finding.message, error.finding.fix)
    except GitHubError as error:
        return unanswered(error)


def _ledger() -> Engine | Outcome:
    try:
        return existing_database()
    except NoLedger:
        return Outcome("unchecked", "Only the server's ledger has what jobs saw on the runner.", ASK_THE_APP)
    except (BadSettings, SQLAlchemyError, ImportError):
        fix = "Check `TDDBOT_DATA_DIR` and `TDDBOT_DATABASE_URL`. `tddbot ledger verify` gives the error."
        return Outcome("unchecked", "The server's ledger cannot be opened.", fix)


def _models(is_server: bool) -> Catalog | Outcome:
    try:
        catalog = Catalog.from_settings()
    except BadModelSettings as error:
        return Outcome("fail", " ".join(str(error).splitlines()), "Mend that in the environment or .env.")
    except UnicodeDecodeError:
        return Outcome("unchecked", "The settings cannot be read.", "Mend those, and check again.")
    if is_server or catalog.hosts:
        return catalog
    return Outcome("unchecked", "The server's model keys are not here.", ASK_THE_APP)


def _pushes(to: str | None) -> Iterator[Row]:
    fix = "Run this with the server's settings, and give `TDDBOT_PHONES` a LOGIN=ADDRESS pair for each phone."
    try:
        phones = Phones(read_phone_book(read_settings(_PhoneSettings).phones.get_secret_value()))
    except ValueError as error:
        yield Row("push", "fail", f"In TDDBOT_PHONES, {error}.", fix)
        return
    logins = [login for login in phones.book if to is None or login == bare(to).lower()]
    if not logins:
        yield Row("push", "fail", f"No phone is set for {to or 'anyone'}.", fix)
    for login in logins:
        for nth, is_taken in enumerate(phones.try_out(login), 1):
            which = f"Address {nth} of {login}"
            if is_taken:
                yield Row("push", "ok", f"{which} took a test message. See that it reached the phone.", "")
            else:
                fix = "Check that address in `TDDBOT_PHONES`, and that this machine can reach its service."
                yield Row("push", "fail", f"{which} did not take a test message.", fix)
