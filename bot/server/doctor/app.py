"""The App's own rows: credentials, permissions and webhook."""

from http import HTTPStatus
from importlib.resources import files

import yaml

from bot.github import diagnosis
from bot.github.client import Refused, Unavailable
from bot.server.doctor.vantage import Outcome, Server, Vantage, need

_LEVELS = (None, "read", "write", "admin")
# They come with `checks: write`, whether GitHub lists them or not.
_AUTOMATIC_EVENTS = {"check_run", "check_suite"}
_REDELIVER = "Then redeliver one under Advanced in the App's settings."


def credentials(seen: Vantage) -> Outcome:
    app = _server(seen, fault_is_ours=True).app
    try:
        return Outcome("ok", f"GitHub takes the key of App {app.id}, {diagnosis.slug(app)}.")
    except (Refused, Unavailable) as error:
        if isinstance(error, Unavailable) and error.status != HTTPStatus.UNAUTHORIZED:
            raise
    fix = "Check `TDDBOT_APP_ID`, `TDDBOT_PRIVATE_KEY`, `TDDBOT_GITHUB_API_URL` and the server's clock."
    return Outcome("fail", f"GitHub refuses the key of App {app.id}.", fix)


def permissions(seen: Vantage) -> Outcome:
    app, name = _server(seen).app, need(seen.name)
    if not (installed := diagnosis.installation_on(app, name)):
        fix = "Install it from Install App in its settings, or name another: `tddbot doctor OWNER/NAME`."
        return Outcome("fail", f"The App is not installed on {name}.", fix)
    if installed.suspended_at:
        return Outcome("fail", "The installation is suspended.", "Unsuspend it in the account's settings.")
    manifest = yaml.safe_load(files("bot.server.setup").joinpath("app.yml").read_bytes())
    lacking = [
        f"`{permission}: {level}`"
        for permission, level in manifest["default_permissions"].items()
        if installed.permissions.get(permission) not in _LEVELS[_LEVELS.index(level) :]
    ]
    unheard = set(manifest["default_events"]) - set(installed.events) - _AUTOMATIC_EVENTS
    if lacking := lacking + [f"the event `{event}`" for event in sorted(unheard)]:
        fix = (
            "Add what is missing under Permissions & events in the App's settings."
            " An owner of the account then accepts the change on its installation."
        )
        return Outcome("fail", f"The installation lacks {', '.join(lacking)}.", fix)
    return Outcome("ok", "The installation has every permission and event of app.yml.")


def webhook(seen: Vantage) -> Outcome:
    server = _server(seen)
    # The address that GitHub has is not quoted: a relay's holds a secret.
    if diagnosis.webhook_url(server.app) != f"{server.public_url}/webhook":
        fix = "In the App's settings, make the webhook active, with `TDDBOT_PUBLIC_URL` and then `/webhook`."
        return Outcome("fail", "GitHub does not send webhooks to this server's address.", fix)
    if not (latest := diagnosis.latest_attempt(server.app)):
        fix = "Comment on a pull request, and check again."
        return Outcome("unchecked", "GitHub has sent no webhook in the last few days.", fix)
    which, code = f"The latest webhook, at {latest.delivered_at},", latest.status_code
    if 200 <= code < 300:
        return Outcome("ok", f"{which} arrived.")
    if code == HTTPStatus.UNAUTHORIZED:
        fix = (
            "Give the App's webhook the secret in `TDDBOT_WEBHOOK_SECRET`, and let no proxy ask for a login."
        )
    else:
        fix = "Check that the server runs, and that its address and certificate work from outside."
    result = f"was answered with {code}" if code else "did not reach the server"
    return Outcome("fail", f"{which} {result}.", f"{fix} {_REDELIVER}")


def _server(seen: Vantage, fault_is_ours: bool = False) -> Server:
    is_faulty = isinstance(seen.server, Outcome) and seen.server.status == "fail"
    if is_faulty and not fault_is_ours:
        raise Outcome("unchecked", "This needs the App's credentials.", "Mend those, and check again.")
    if not is_faulty and seen.has_no_server:
        fix = "Nothing, until you move to the App with `tddbot init --force --server URL`."
        raise Outcome("unchecked", "The workflow uses no server, so there is no App.", fix)
    return need(seen.server)
