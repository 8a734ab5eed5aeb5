"""The App, its installations and tokens, and its webhook log."""

from tests.standin import shapes
from tests.standin.access import Grant, allows
from tests.standin.api.routing import ANYONE, APP, INSTALLATION, by_id, route
from tests.standin.records import timestamp
from tests.standin.web import Refusal, Response


@route("apps/get-authenticated", "GET /app", APP)
def get_app(call):
    return shapes.app(call.github, call.github.app.slug)


@route("apps/create-from-manifest", "POST /app-manifests/{code}/conversions", ANYONE)
def create_from_manifest(call, code):
    app = call.github.app
    if code not in app.codes:
        raise Refusal
    app.codes.remove(code)
    keys = {
        "pem": app.private_key,
        "webhook_secret": app.webhook_secret,
        "client_id": app.client_id,
        "client_secret": app.client_secret,
    }
    return Response(201, shapes.app(call.github, app.slug) | keys)


@route("apps/list-installations", "GET /app/installations", APP)
def list_installations(call):
    return [shapes.installation(call.github, each) for each in call.page(call.github.installations)]


@route("apps/get-installation", "GET /app/installations/{installation_id}", APP)
def get_installation(call, installation_id):
    return shapes.installation(call.github, by_id(call.github.installations, installation_id))


@route("apps/get-repo-installation", "GET ~/installation", APP)
def get_repository_installation(call):
    if call.repo.installation is None:
        raise Refusal
    return shapes.installation(call.github, call.repo.installation)


@route(
    "apps/create-installation-access-token", "POST /app/installations/{installation_id}/access_tokens", APP
)
def create_token(call, installation_id):
    installation = by_id(call.github.installations, installation_id)
    permissions = call.body.get("permissions") or installation.permissions
    if not all(allows(installation.permissions, *wanted) for wanted in permissions.items()):
        raise Refusal(422, "The permissions requested are not granted to this installation.")
    ids = {repo.name: repo.id for repo in call.github.repos if repo.installation is installation}
    chosen = [*call.body.get("repository_ids", ()), *map(ids.get, call.body.get("repositories", ()))]
    if not set(chosen) <= set(ids.values()):
        raise Refusal(422, "There is at least one repository that is not accessible to the installation.")
    grant = Grant(call.github.app.login, {"metadata": "read"} | permissions, installation, chosen or None)
    token = call.github.tokens.issue(grant)
    return Response(
        201, {"token": token, "expires_at": timestamp(grant.expires), "permissions": grant.permissions}
    )


@route("apps/list-repos-accessible-to-installation", "GET /installation/repositories", INSTALLATION)
def list_repositories(call):
    repos = [repo for repo in call.github.repos if call.grant.covers(repo)]
    return {"total_count": len(repos), "repositories": [shapes.repository(repo) for repo in call.page(repos)]}


@route("apps/list-webhook-deliveries", "GET /app/hook/deliveries", APP)
def list_deliveries(call):
    wanted = call.query.get("status")
    attempts = [each for each in reversed(call.github.courier.attempts) if wanted in (None, _outcome(each))]
    return call.page_after("cursor", [_delivery(each) for each in attempts])


@route("apps/get-webhook-delivery", "GET /app/hook/deliveries/{delivery_id}", APP)
def get_delivery(call, delivery_id):
    attempt = by_id(call.github.courier.attempts, delivery_id)
    headers = {"X-GitHub-Event": attempt.event, "X-GitHub-Delivery": attempt.guid}
    return _delivery(attempt) | {"request": {"headers": headers, "payload": attempt.payload}}


@route("apps/redeliver-webhook-delivery", "POST /app/hook/deliveries/{delivery_id}/attempts", APP)
def redeliver(call, delivery_id):
    call.github.courier.redeliver(by_id(call.github.courier.attempts, delivery_id))
    return Response(202, {})


def _outcome(attempt):
    return "success" if 200 <= attempt.status < 400 else "failure"


def _delivery(attempt):
    failure = f"Invalid HTTP Response: {attempt.status}" if attempt.status else "failed to connect to host"
    return {
        "id": attempt.id,
        "guid": attempt.guid,
        "delivered_at": attempt.delivered_at,
        "redelivery": attempt.redelivery,
        "status": "OK" if _outcome(attempt) == "success" else failure,
        "status_code": attempt.status,
        "event": attempt.event,
        "action": attempt.payload.get("action"),
        "installation_id": attempt.payload["installation"]["id"],
        "repository_id": attempt.payload.get("repository", {}).get("id"),
    }
