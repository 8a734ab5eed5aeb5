"""What `tddbot init` and `tddbot doctor` ask about a repository and the App."""

from pathlib import PurePosixPath

from tests.standin.api.routing import APP, invalid, route
from tests.standin.records import new_id
from tests.standin.web import Refusal, Response


def rulesets_of(repo):
    """By id."""
    return vars(repo).setdefault("rulesets", {})


def rules_on(repo, branch):
    def covers(pattern):
        pattern = pattern.replace("~DEFAULT_BRANCH", f"refs/heads/{repo.default_branch}")
        return PurePosixPath(f"/refs/heads/{branch}").match(f"/{pattern}")

    for ruleset in rulesets_of(repo).values():
        names = ruleset["conditions"]["ref_name"]
        is_covered = any(map(covers, names["include"])) and not any(map(covers, names.get("exclude", ())))
        if ruleset["enforcement"] == "active" and is_covered:
            yield from (rule | {"ruleset_id": ruleset["id"]} for rule in ruleset["rules"])


@route("apps/get-webhook-config-for-app", "GET /app/hook/config", APP)
def get_webhook_config(call):
    return {"url": call.github.courier.url, "content_type": "json", "secret": "********", "insecure_ssl": "0"}


@route("repos/get-repo-rulesets", "GET ~/rulesets")
def list_rulesets(call):
    listed = ("id", "name", "target", "source", "source_type", "enforcement")
    return call.page([{key: each[key] for key in listed} for each in rulesets_of(call.repo).values()])


@route("repos/get-repo-ruleset", "GET ~/rulesets/{ruleset_id}")
def get_ruleset(call, ruleset_id):
    if int(ruleset_id) not in rulesets_of(call.repo):
        raise Refusal
    return rulesets_of(call.repo)[int(ruleset_id)]


@route("repos/create-repo-ruleset", "POST ~/rulesets", "administration=write")
def create_ruleset(call):
    if any(each["name"] == call.body["name"] for each in rulesets_of(call.repo).values()):
        raise invalid("Ruleset", "name", "Name must be unique")
    made = {"id": new_id(), "source": call.repo.full_name, "source_type": "Repository", "target": "branch"}
    return Response(201, _save(call, made | {"conditions": {"ref_name": {"include": []}}, "rules": []}))


@route("repos/update-repo-ruleset", "PUT ~/rulesets/{ruleset_id}", "administration=write")
def update_ruleset(call, ruleset_id):
    return _save(call, get_ruleset(call, ruleset_id))


def _save(call, before):
    if not call.grant.installation and call.repo.role_of(call.grant.login) != "admin":
        raise Refusal
    rulesets_of(call.repo)[before["id"]] = saved = before | call.body
    return saved
