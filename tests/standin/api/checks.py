"""Check runs and their limits."""

from tests.standin import shapes
from tests.standin.api.repos import commit_at
from tests.standin.api.routing import by_id, route
from tests.standin.checks import CheckRun
from tests.standin.records import timestamp
from tests.standin.web import Refusal, Response

MAX_TEXT_BYTES = 65_535
MAX_ANNOTATIONS, MAX_ANNOTATION_TITLE, MAX_BUTTONS = 50, 255, 3
BUTTON_CHARACTERS = {"label": 20, "identifier": 20, "description": 40}


def _sizes(body):
    """Each limited part of a request: its name, its size and its limit."""
    output, buttons = body.get("output", {}), body.get("actions", [])
    for name in ("summary", "text"):
        yield f"{name} bytes", len(output.get(name, "").encode()), MAX_TEXT_BYTES
    yield "annotations", len(output.get("annotations", [])), MAX_ANNOTATIONS
    for annotation in output.get("annotations", []):
        yield "annotation title characters", len(annotation.get("title", "")), MAX_ANNOTATION_TITLE
        for name in ("message", "raw_details"):
            yield f"annotation {name} bytes", len(annotation.get(name, "").encode()), MAX_TEXT_BYTES
    yield "actions", len(buttons), MAX_BUTTONS
    for button in buttons:
        for name, limit in BUTTON_CHARACTERS.items():
            yield f"{name} characters", len(button[name]), limit


def _validate(body):
    for name, size, limit in _sizes(body):
        if size > limit:
            raise Refusal(422, f"Invalid request. Only {limit} {name} are allowed; {size} were supplied.")
    if (body.get("status") == "completed" or "completed_at" in body) and "conclusion" not in body:
        raise Refusal(422, 'Invalid request. "conclusion" wasn\'t supplied.')
    if body.get("conclusion") == "stale":
        raise Refusal(422, "Invalid request. Only GitHub can make a check run stale.")


def _write(check, body):
    output = body.get("output", {})
    for name in ("name", "external_id", "details_url", "started_at", "actions"):
        setattr(check, name, body.get(name, getattr(check, name)))
    for name in ("title", "summary", "text"):
        setattr(check, name, output.get(name, getattr(check, name)))
    check.annotations += output.get("annotations", [])
    if "conclusion" in body:
        check.status, check.conclusion = "completed", body["conclusion"]
        check.completed_at = body.get("completed_at", timestamp())
    elif "status" in body:
        check.status, check.conclusion, check.completed_at = body["status"], None, None
    check.history.append(check.conclusion or check.status)


@route("checks/create", "POST ~/check-runs", "checks=write")
def create_check(call):
    _validate(call.body)
    sha = commit_at(call.repo, call.body["head_sha"], 422)
    check = CheckRun(call.repo, call.body["name"], sha, call.grant.login.removesuffix("[bot]"))
    _write(check, call.body)
    call.repo.check_runs.append(check)
    check.announce("created", call.grant.login)
    if check.conclusion:
        check.announce("completed", call.grant.login)
    return Response(201, shapes.check_run(check))


@route("checks/update", "PATCH ~/check-runs/{check_run_id}", "checks=write")
def update_check(call, check_run_id):
    check = by_id(call.repo.check_runs, check_run_id)
    if f"{check.app}[bot]" != call.grant.login:
        raise Refusal(403, "Invalid app_id: a check run can only be modified by the App that created it.")
    _validate(call.body)
    _write(check, call.body)
    if "conclusion" in call.body:
        check.announce("completed", call.grant.login)
    return shapes.check_run(check)


@route("checks/get", "GET ~/check-runs/{check_run_id}", "checks=read")
def get_check(call, check_run_id):
    return shapes.check_run(by_id(call.repo.check_runs, check_run_id))


@route("checks/list-for-ref", "GET ~/commits/{ref}/check-runs", "checks=read")
def list_checks(call, ref):
    query = call.query
    checks = call.repo.checks_on(commit_at(call.repo, ref, 422), query.get("check_name"))
    if query.get("filter", "latest") == "latest":
        checks = list({(check.app, check.name): check for check in checks}.values())
    chosen = [
        check
        for check in map(shapes.check_run, reversed(checks))
        if query.get("status") in (None, check["status"])
        and query.get("app_id") in (None, str(check["app"]["id"]))
    ]
    return {"total_count": len(chosen), "check_runs": call.page(chosen)}


@route("checks/list-annotations", "GET ~/check-runs/{check_run_id}/annotations", "checks=read")
def list_annotations(call, check_run_id):
    return call.page(by_id(call.repo.check_runs, check_run_id).annotations)
