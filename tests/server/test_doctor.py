"""`/tdd doctor`, and `tddbot doctor` on the server and in a clone."""

import json

import pytest

from bot.cli.workflow import standalone_workflow_text, workflow_text
from bot.rules.config import CONFIG_PATH, WORKFLOW_PATH
from bot.rules.job_problems import INSTALL_FAILED, NO_SANDBOX
from bot.rules.jobs import JobReport
from bot.server.doctor.rows import CHECKS, examine, from_the_server
from tests.server.terminal import Terminal
from tests.standin.project import ACTION_REF
from tests.stories.jobs import edit, play, settings


@pytest.fixture
def terminal(repo, tmp_path, monkeypatch, capsys):
    return Terminal(repo, tmp_path / "clone", monkeypatch, capsys)


@pytest.fixture
def row(app, repo):
    """A check's status, and its words."""

    def row(check):
        app.github.wait_until(lambda: app.github.courier.idle)
        outcome = examine(from_the_server(app.services, app.services.repo(repo.id)))[
            list(CHECKS).index(check)
        ]
        assert outcome.fix or outcome.status == "ok"
        return outcome.status, f"{outcome.says} {outcome.fix}"

    return row


def shows(found, status, words):
    return found[0] == status and words in found[1]


def judged(app, repo, problem=None):
    pull = repo.open_pull(edit())
    app.work()
    run = repo.next_run()
    if problem:
        run.claim(), run.report(JobReport(outcome=problem)), run.finish()
    else:
        play(run, "feature")
    app.work()
    return pull


def rows_in(terminal, *argv):
    code, said = terminal.run("doctor", "--json", *argv)
    return code, {each["check"]: each for each in json.loads(said)["rows"]}


def having(status, rows):
    return {name for name, each in rows.items() if each["status"] == status}


def test_a_sound_set_up_from_a_comment_a_clone_and_the_server(app, repo, terminal, monkeypatch):
    pull = judged(app, repo)
    assert having("fail", rows_in(terminal)[1]) == {"required check"}
    terminal.run("init", "--require")
    app.github.create_repo("acme/skunkworks", {"README.md": ""})
    pull.comment("bob", "/tdd doctor")
    app.work()

    reply, github = pull.bot_comment("| credentials |").body, app.github
    assert reply.count("✅ ok") == len(CHECKS), reply
    assert "tests passed" in reply
    assert not any(each in reply for each in ("skunkworks", github.app.webhook_secret, "PRIVATE KEY"))

    code, rows = rows_in(terminal)
    assert (code, having("ok", rows)) == (0, {"workflow", "config", "model families"})
    assert all("/tdd doctor" in rows[name]["fix"] for name in set(CHECKS) - having("ok", rows))

    server = {"app_id": github.app.id, "private_key": github.app.private_key, "webhook_secret": "x"}
    server |= {"public_url": app.url, "github_api_url": github.api_url}
    for name, value in (server | {"data_dir": app.services.settings.data_dir}).items():
        monkeypatch.setenv(f"TDDBOT_{name.upper()}", str(value))
    assert having("ok", rows_in(terminal, "acme/shop")[1]) == set(CHECKS)
    code, rows = rows_in(terminal, "acme/elsewhere")
    assert (code, having("fail", rows)) == (1, {"permissions"})
    assert having("ok", rows) == {"credentials", "webhook"}
    for name, value in (("APP_ID", "1"), ("PRIVATE_KEY", "hunter2")):
        monkeypatch.setenv(f"TDDBOT_{name}", value)
        rows = rows_in(terminal, "acme/shop")[1]
        assert (having("fail", rows), having("ok", rows)) == ({"credentials"}, set())
        assert f"TDDBOT_{name}" in str(rows["credentials"]) and "hunter2" not in str(rows)


def test_a_repository_that_the_token_cannot_see_is_not_taken_for_an_empty_one(repo, terminal):
    terminal.sign_in("stranger")
    assert having("unchecked", rows_in(terminal, repo.html_url)[1]) == set(CHECKS)


def test_permissions_and_events(app, repo, row):
    repo.installation.permissions["actions"] = "read"
    app.github.app.events = [each for each in app.github.app.events if each not in ("push", "check_run")]
    assert shows(row("permissions"), "fail", "lacks `actions: write`, the event `push`.")


def test_webhooks_that_do_not_arrive(app, repo, row, monkeypatch):
    monkeypatch.setattr(app.github.app, "webhook_secret", "another")
    repo.push(edit())
    assert shows(row("webhook"), "fail", "TDDBOT_WEBHOOK_SECRET")
    repo.webhooks.drop()
    repo.push(edit())
    assert shows(row("webhook"), "fail", "did not reach")
    app.github.courier.url = f"{app.url}/s3cret"
    assert shows(found := row("webhook"), "fail", "this server's address") and "s3cret" not in found[1]


def test_workflows_that_cannot_work(app, repo, row):
    sound = workflow_text(app.url, ACTION_REF)
    repo.workflows_disabled = True
    assert shows(row("workflow"), "fail", "disabled")
    for text, words in (
        (None, "has no .github"),
        ("[" * 5000, "is not a workflow"),
        (sound.replace("id-token: write", "issues: read"), "id-token"),
        (sound.replace("workflow_dispatch", "push"), "workflow_dispatch"),
        (sound.replace("job: ${{ inputs.job }}", "", 1), "does not pass `job`"),
        (sound.replace("contents: read", "issues: read"), "contents: read"),
        (standalone_workflow_text(ACTION_REF).replace("name: tdd\n", "name: Judge\n"), "not named `tdd`"),
        (sound.replace("run-name: tddbot", "run-name: Judge"), "run-name"),
        (workflow_text("https://old.example.com", ACTION_REF), f"--server {app.url}"),
        (standalone_workflow_text(ACTION_REF), f"--server {app.url}"),
        (sound.replace("actions/probe", "actions/other"), "no step for probes"),
    ):
        repo.push({WORKFLOW_PATH: text} | settings("[bot.probes]"))
        assert shows(row("workflow"), "fail", words)


def test_the_runners_rows_are_what_the_latest_job_showed(app, repo, row):
    assert shows(row("sandbox"), "unchecked", "No job has ended")
    judged(app, repo, NO_SANDBOX.finding("bubblewrap is not installed on the runner."))
    assert shows(row("sandbox"), "fail", "pull request 1: bubblewrap")
    assert shows(row("test collection"), "unchecked", "No test ran")
    judged(app, repo, INSTALL_FAILED.finding("pip failed."))
    assert shows(row("sandbox"), "ok", "pull request 2")
    assert shows(row("test collection"), "fail", "pip failed")
    repo.push({WORKFLOW_PATH: workflow_text(app.url, ACTION_REF, ["self-hosted"])})
    assert shows(row("sandbox"), "unchecked", "changed since")


def test_the_required_check_and_its_pinning(app, repo, row):
    repo.push(settings('branches = ["m*"]'))
    assert shows(row("required check"), "fail", "`main` does not require")
    repo.push(settings(""))
    for source, status, words in (
        (None, "fail", "forge"),
        (9, "fail", "App 9"),
        (4242, "warn", "out of date"),
    ):
        repo.ruleset_checks["main"] = [("tdd", source)]
        assert shows(row("required check"), status, words)
    repo.protected_checks = repo.ruleset_checks
    assert shows(row("required check"), "unchecked", "up-to-date")
    repo.fail_next("repos/get-branch-rules", 502, "Bad Gateway")
    assert shows(row("required check"), "unchecked", "did not answer")


def test_a_broken_config_is_quoted_as_text(app, repo):
    repo.push({CONFIG_PATH: '[bot]\nmode = "@everyone | <b>"\n'})
    pull = repo.open_pull(edit())
    pull.comment("bob", "/tdd doctor")
    app.work()

    (line,) = [each for each in pull.bot_comment("| config |").body.splitlines() if "| config |" in each]
    assert "❌ fail" in line and "`'@everyone`" in line
    assert line.replace("\\|", "").count("|") == 5
