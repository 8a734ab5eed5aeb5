"""The stand-in is only worth trusting if it speaks as GitHub does, and objects when a caller does not."""

import json
import subprocess
import time

import httpx
import jwt
import pytest
from githubkit.webhooks import verify

from tests.standin import api, description
from tests.standin.access import Grant
from tests.standin.api import users
from tests.standin.github import GitHub
from tests.standin.project import shop_files
from tests.standin.web import Response, WebServer
from tests.standin.webhooks import DESCRIBED_EVENTS, EVENTS

pytestmark = pytest.mark.skipif(not description.SOURCE.exists(), reason=description.MISSING)

WRITES = dict.fromkeys(("actions", "checks", "contents", "issues", "pull_requests"), "write")
SUBSCRIBED = [event for event in EVENTS if not event.startswith("installation")]
MANIFEST = {"default_permissions": WRITES, "default_events": SUBSCRIBED}
DISPATCH = {"ref": "main", "inputs": {"job": "1"}, "return_run_details": True}


@pytest.fixture
def received():
    return []


@pytest.fixture
def github(tmp_path, received):
    receiver = WebServer(lambda request: received.append(request) or Response(202))
    github = GitHub(tmp_path, MANIFEST)
    github.connect(receiver.origin)
    yield github
    github.close()
    receiver.close()
    github.verify()


@pytest.fixture
def repo(github):
    repo = github.create_repo("acme/shop", shop_files(github.server_url))
    repo.hold_runs()
    return repo


def client(url, token):
    return httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False)


@pytest.fixture
def as_app(github):
    claims = {"iss": str(github.app.id), "iat": int(time.time()) - 60, "exp": int(time.time()) + 500}
    with client(github.api_url, jwt.encode(claims, github.app.private_key, "RS256")) as http:
        yield http


@pytest.fixture
def token(as_app, repo):
    return as_app.post(f"/app/installations/{repo.installation.id}/access_tokens").json()["token"]


@pytest.fixture
def http(repo, token):
    with client(repo.api_url, token) as http:
        yield http


def test_every_route_answers_as_described(github, repo, as_app, http):
    pr = repo.open_pull({"shop.py": ""})
    repo.webhooks.flush()
    delivery = github.courier.attempts[0].id
    note = {"path": "shop.py", "start_line": 1, "end_line": 1, "annotation_level": "notice", "message": "Hi"}
    output = {"title": "Red", "summary": "Proven", "annotations": [note]}
    check = http.post("check-runs", json={"name": "tdd", "head_sha": pr.head, "output": output}).json()["id"]
    comment = http.post("issues/1/comments", json={"body": "Hello"}).json()["id"]
    run = http.post("actions/workflows/tddbot.yml/dispatches", json=DISPATCH).json()["workflow_run_id"]
    for path in (
        *("/app", "/app/installations", f"/app/installations/{repo.installation.id}"),
        *("/repos/acme/shop/installation", "/app/hook/deliveries", f"/app/hook/deliveries/{delivery}"),
    ):
        as_app.get(path)
    for path in (
        *(repo.api_url, f"{github.api_url}/installation/repositories", f"{github.api_url}/users/alice"),
        *("actions/workflows/tddbot.yml", "actions/workflows/tddbot.yml/runs", f"actions/runs/{run}"),
        *(f"check-runs/{check}", f"check-runs/{check}/annotations", f"commits/{pr.head}/check-runs"),
        *("issues/1/comments", "issues/comments", f"issues/comments/{comment}"),
        *("pulls", "pulls/1", "pulls/1/commits", "pulls/1/files", f"commits/{pr.head}/pulls"),
        *("branches/main", "git/ref/heads/main", "contents/shop.py", "contents/tests", "commits/main"),
        *(f"compare/main...{pr.head}", "activity", "collaborators", "collaborators/alice/permission"),
        "rules/branches/main",
    ):
        http.get(path)
    as_app.post(f"/app/hook/deliveries/{delivery}/attempts")
    github.app.codes.add("code")
    http.post(f"{github.api_url}/app-manifests/code/conversions")
    http.patch(f"check-runs/{check}", json={"conclusion": "success"})
    http.patch(f"issues/comments/{comment}", json={"body": "Hello again"})
    http.post(f"issues/comments/{comment}/reactions", json={"content": "eyes"})
    http.post(f"pulls/comments/{pr.comment_in_thread('bob', 'Why?').id}/reactions", json={"content": "eyes"})
    http.post(f"actions/runs/{run}/cancel")
    http.get(f"issues/{repo.open_issue('Median', 'Add it.').number}")
    blob = http.post("git/blobs", json={"content": "Hi"}).json()["sha"]
    entry = {"path": "a", "mode": "100644", "type": "blob", "sha": blob}
    base = http.get(f"commits/{pr.head}").json()["commit"]["tree"]["sha"]
    tree = http.post("git/trees", json={"base_tree": base, "tree": [entry]}).json()["sha"]
    commit = http.post("git/commits", json={"message": "Hi", "tree": tree, "parents": [pr.head]}).json()[
        "sha"
    ]
    opened = http.post("issues", json={"title": "Mean"}).json()["number"]
    http.get("issues", params={"state": "all"})
    http.patch(f"issues/{opened}", json={"state": "closed"})
    http.post(f"issues/{opened}/assignees", json={"assignees": ["bob"]})
    http.post("git/refs", json={"ref": "refs/heads/work", "sha": pr.head})
    http.patch("git/refs/heads/work", json={"sha": commit})
    http.post("pulls", json={"title": "Work", "head": "work", "base": "main"})
    as_app.get("/app/hook/config")
    users.call_every_route(github, repo)
    with client(
        repo.api_url, github.tokens.issue(Grant("olivia", {"administration": "write", "metadata": "read"}))
    ) as admin:
        ruleset = admin.post("rulesets", json={"name": "Gate", "enforcement": "active"}).json()["id"]
        admin.put(f"rulesets/{ruleset}", json={"enforcement": "disabled"})
        admin.get("rulesets")
        admin.get(f"rulesets/{ruleset}")

    assert {call.operation for call in github.calls if call.status < 300} == set(api.ROUTES)


def test_every_webhook_is_signed_and_as_described(github, repo, http, received):
    github.create_repo("acme/other", {"README.md": ""})
    repo.push({"README.md": ""}, branch="release")
    pr = repo.open_pull({"shop.py": ""}, fork=True, by="stranger")
    pr.push({"shop.py": "# 界"})
    pr.edit(title="Better")
    pr.retarget("release")
    pr.label("bug")
    pr.assign("bob")
    for act in (pr.convert_to_draft, pr.mark_ready, pr.close, pr.reopen, pr.rerun_all_checks, pr.enqueue):
        act()
    queued = repo.webhooks.last("merge_group").payload["merge_group"]
    repo.announce("merge_group", "bob", {"action": "destroyed", "merge_group": queued})
    comment = pr.comment("bob", "Hello", via_app="editor")
    comment.edit("Goodbye")
    comment.delete()
    pr.review("bob", "Fine")
    pr.comment_in_thread("bob", "Why?")
    button = {"label": "Accept", "identifier": "accept", "description": "Accept it"}
    body = {"name": "tdd", "head_sha": pr.head, "conclusion": "failure", "actions": [button]}
    http.post("check-runs", json=body)
    pr.gate().click("olivia", "Accept")
    pr.gate().rerun("olivia")
    http.post("actions/workflows/tddbot.yml/dispatches", json=DISPATCH)
    repo.next_run().begin().finish()
    pr.merge()
    issue = repo.open_issue("Mean", "Add it.")
    issue.edit(body="Add it now.")
    issue.close()
    issue.reopen()
    repo.rename("store")
    github.uninstall(repo)
    repo.webhooks.flush()

    names = {
        f"{each.headers['X-GitHub-Event']}-{json.loads(each.body).get('action', '')}" for each in received
    }
    assert {name.strip("-").replace("_", "-") for name in names} == set(DESCRIBED_EVENTS)
    for each in received:
        assert verify(github.app.webhook_secret, each.body, each.headers["X-Hub-Signature-256"])


@pytest.mark.parametrize(
    ("path", "body", "complaint"),
    [
        ("check-runs", {"conclusion": "passed"}, "checks/create"),
        ("check-runs", {"detail_url": "https://example.com"}, "has no field detail_url"),
        ("check-runs?page=2", {}, "no query parameter page"),
        ("check-run", {}, "not a route"),
    ],
)
def test_a_call_that_github_does_not_describe_fails_the_test(github, repo, http, path, body, complaint):
    repo.webhooks.hold()
    http.post(path, json={"name": "tdd", "head_sha": repo.branches["main"]} | body)

    with pytest.raises(AssertionError, match=complaint):
        github.verify()


def test_permissions_and_size_limits_hold(repo, http):
    pr = repo.open_pull({"shop.py": ""})
    long_check = {"name": "tdd", "head_sha": pr.head, "output": {"title": "", "summary": "界" * 22_000}}

    assert http.post("check-runs", json=long_check).status_code == 422
    assert http.post("issues/1/comments", json={"body": "x" * 65_537}).status_code == 422
    assert http.get("pulls/1", headers={"Authorization": "Bearer wrong"}).status_code == 401
    del repo.installation.permissions["actions"]
    assert http.post("actions/workflows/tddbot.yml/dispatches", json=DISPATCH).status_code == 403


def test_a_plain_issue_has_an_author_and_a_conversation(repo, http):
    repo.open_pull({"shop.py": ""}).comment("bob", "Elsewhere")
    issue = repo.open_issue("Median", "Add it.", by="rita")
    command = issue.comment("bob", "/tdd run")
    heard = repo.webhooks.last("issue_comment.created").payload["issue"]
    http.post(f"issues/comments/{command.id}/reactions", json={"content": "eyes"})
    http.post(f"issues/{issue.number}/comments", json={"body": "Started"})
    repo.write_issue("Median", "Add it now.", issue.number)
    read = http.get(f"issues/{issue.number}").json()

    assert heard["number"] == issue.number and "pull_request" not in heard | read
    assert (read["user"]["login"], read["body"]) == ("rita", "Add it now.")
    assert (command.reaction(), command.reply()) == ("eyes", issue.bot_comment("Started"))
    assert [each["body"] for each in http.get(f"issues/{issue.number}/comments").json()] == [
        "/tdd run",
        "Started",
    ]
    listed = http.get("issues/comments").json()
    assert [each["html_url"].split("/")[-2] for each in listed] == ["pull", "issues", "issues"]


def test_lists_come_in_pages(repo, http):
    pr = repo.open_pull({"shop.py": ""})
    for number in range(31):
        pr.comment("bob", str(number))

    first = http.get("issues/1/comments")
    second = http.get(first.links["next"]["url"])

    assert (len(first.json()), [each["body"] for each in second.json()]) == (30, ["30"])
    assert "next" not in second.links


def test_git_serves_a_forks_head_but_only_to_a_token(repo, token):
    pr = repo.open_pull({"shop.py": ""}, fork=True, by="stranger")

    def refs(password):
        url = repo.clone_url.replace("//", f"//x-access-token:{password}@")
        argv = ["git", "-c", "credential.helper=", "ls-remote", url]
        return subprocess.run(argv, capture_output=True, text=True).stdout

    assert f"{pr.head}\trefs/pull/1/head" in refs(token)
    assert refs("wrong") == ""


def test_a_running_job_gets_an_identity_that_the_published_keys_verify(github, repo, http):
    http.post("actions/workflows/tddbot.yml/dispatches", json=DISPATCH)
    run = repo.next_run().begin()
    given = run.environment()
    with client(github.origin, given["ACTIONS_ID_TOKEN_REQUEST_TOKEN"]) as job:
        identity = job.get(f"{given['ACTIONS_ID_TOKEN_REQUEST_URL']}&audience=us").json()["value"]
        issuer = job.get("/_services/token/.well-known/openid-configuration").json()
        key = jwt.PyJWK(job.get(issuer["jwks_uri"]).json()["keys"][0])
        run.finish()
        assert job.get(given["ACTIONS_ID_TOKEN_REQUEST_URL"]).status_code == 401

    claims = jwt.decode(identity, key, ["RS256"], audience="us", issuer=issuer["issuer"])
    assert (claims["run_id"], claims["actor"]) == (str(run.id), "tddbot[bot]")
