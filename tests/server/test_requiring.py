"""`tddbot init` and the ruleset."""

from pathlib import Path

import pytest

from bot.cli.workflow import standalone_workflow_text
from bot.rules.config import WORKFLOW_PATH
from tests.server.terminal import Terminal
from tests.standin.api.administration import rulesets_of
from tests.standin.checks import CheckRun
from tests.standin.project import ACTION_REF
from tests.standin.shapes import stable_id
from tests.stories.jobs import edit, settings


@pytest.fixture
def terminal(repo, tmp_path, monkeypatch, capsys):
    return Terminal(repo, tmp_path / "clone", monkeypatch, capsys)


def rules(repo):
    (ruleset,) = rulesets_of(repo).values()
    return {rule["type"]: rule["parameters"] for rule in ruleset["rules"]}


def pinned(repo):
    (check,) = rules(repo)["required_status_checks"]["required_status_checks"]
    return check["context"], check["integration_id"]


def gate_by(slug, pull):
    pull.repo.check_runs.append(CheckRun(pull.repo, "tdd", pull.head, slug))


def test_only_a_yes_requires_the_gate_and_only_once(app, repo, terminal):
    gate_by("github-actions", repo.open_pull(edit()))
    app.work()
    assert "--require" in terminal.run("init")[1]
    assert "from App 4242 (tddbot) on main of acme/shop" in terminal.run("init", typed=["", ""])[1]
    assert terminal.run("init", "--no-require", typed=[""])[0] == 0
    assert not rulesets_of(repo)

    assert terminal.run("init", typed=["", "y"])[0] == 0

    (ruleset,) = rulesets_of(repo).values()
    assert pinned(repo) == ("tdd", app.github.app.id)
    assert rules(repo)["required_status_checks"]["strict_required_status_checks_policy"]
    assert ruleset["conditions"]["ref_name"]["include"] == ["~DEFAULT_BRANCH"]
    assert ruleset["bypass_actors"] == [
        {"actor_type": "RepositoryRole", "actor_id": 5, "bypass_mode": "pull_request"}
    ]
    for ruleset["name"] in ("tddbot", "renamed"):
        assert "already required" in terminal.run("init", "--require")[1]
    assert len(repo.calls("repos/create-repo-ruleset")) == 1


def test_the_workflow_must_be_on_the_default_branch_first(app, repo, terminal):
    text = Path(WORKFLOW_PATH).read_text()
    for there in (None, standalone_workflow_text(ACTION_REF), "on: ["):
        repo.push({WORKFLOW_PATH: there})
        code, said = terminal.run("init", "--require", "--app", "4242")
        assert (code, "Commit it there first" in said, rulesets_of(repo)) == (2, True, {})
    assert terminal.run("init", typed=[""])[0] == 0
    repo.push({WORKFLOW_PATH: text})

    assert terminal.run("init", "--require", "--app", "4242")[0] == 0
    assert pinned(repo) == ("tdd", 4242)


def test_a_ruleset_that_differs_is_replaced_only_by_force(repo, terminal):
    terminal.run("init", "--require", "--app", "7")
    mine = Path(WORKFLOW_PATH).read_text() + "# Mine\n"
    Path(WORKFLOW_PATH).write_text(mine)
    queued = ("init", "--require", "--app", "8", "--merge-queue")
    assert "--force" in terminal.run(*queued)[1]
    assert pinned(repo) == ("tdd", 7)

    assert terminal.run(*queued, "--force")[0] == 0

    assert (pinned(repo), Path(WORKFLOW_PATH).read_text()) == (("tdd", 8), mine)
    assert rules(repo)["merge_queue"]["grouping_strategy"] == "ALLGREEN"
    assert not rules(repo)["required_status_checks"]["strict_required_status_checks_policy"]


def test_only_gated_branches_require_it_and_a_lost_reply_makes_no_second_ruleset(repo, terminal):
    repo.push(settings('branches = ["release/*"]'))
    repo.fail_next("repos/create-repo-ruleset", 502, "Bad Gateway", after=True)

    assert "safe to try again" in terminal.run("init", "--require", "--app", "7")[1]
    assert "already required" in terminal.run("init", "--require", "--app", "7")[1]

    (ruleset,) = rulesets_of(repo).values()
    assert ruleset["conditions"]["ref_name"]["include"] == ["refs/heads/release/*"]


def test_what_is_in_the_way_is_explained_and_changes_nothing(repo, terminal, monkeypatch):
    def refusal(*options):
        code, said = terminal.run("init", "--require", *options)
        assert (code, rulesets_of(repo)) == (2, {})
        return said

    assert "No recent pull request" in refusal()
    pull = repo.open_pull(edit())
    gate_by("one", pull), gate_by("other", pull)
    assert "Name yours with --app ID" in refusal()
    terminal.sign_in("bob")
    assert "It takes an admin" in refusal("--app", "7")
    repo.protected_checks["main"] = [("tdd", 9)]
    assert "from App 9" in refusal("--app", "7")
    monkeypatch.delenv("GH_ENTERPRISE_TOKEN")
    assert "gh auth login" in refusal("--app", "7")


def test_with_no_server_it_is_pinned_to_actions_on_enterprise_servers_own_runners(repo, terminal):
    Path(WORKFLOW_PATH).unlink()
    assert "no hosted runners" in terminal.run("init", "--no-server", "--action", ACTION_REF)[1]
    text = Path(WORKFLOW_PATH).read_text()
    assert 'runs-on: ["self-hosted", "linux"]' in text
    repo.push({WORKFLOW_PATH: text})
    gate_by("github-actions", repo.open_pull(edit()))

    assert terminal.run("init", "--require")[0] == 0
    assert pinned(repo) == ("tdd", stable_id("github-actions"))
    said = terminal.run("doctor")[1]
    assert "ok  required check" in said and "/tdd doctor" not in said


def test_what_an_admin_added_to_the_ruleset_is_kept_and_what_they_took_out_is_noticed(repo, terminal):
    terminal.run("init", "--require", "--app", "7")
    (ruleset,) = rulesets_of(repo).values()
    team = {"actor_type": "Team", "actor_id": 3, "bypass_mode": "always"}
    ruleset["bypass_actors"].append(team)
    ruleset["rules"][0]["parameters"]["required_status_checks"].append({"context": "lint"})
    ruleset["rules"].append({"type": "non_fast_forward"})
    ruleset["conditions"]["ref_name"]["exclude"] = ["refs/heads/main"]

    assert "exists and differs" in terminal.run("init", "--require", "--app", "7")[1]
    assert terminal.run("init", "--require", "--app", "8", "--force")[0] == 0

    (ruleset,) = rulesets_of(repo).values()
    checks, other = sorted(ruleset["rules"], key=lambda rule: rule["type"], reverse=True)
    assert other == {"type": "non_fast_forward"} and team in ruleset["bypass_actors"]
    assert checks["parameters"]["required_status_checks"] == [
        {"context": "tdd", "integration_id": 8},
        {"context": "lint"},
    ]


def test_gating_every_branch_does_not_stop_pushes_to_every_branch(repo, terminal):
    repo.push(settings('branches = ["*"]'))
    assert terminal.run("init", "--require", "--app", "7")[0] == 0
    (ruleset,) = rulesets_of(repo).values()
    assert ruleset["conditions"]["ref_name"]["include"] == ["refs/heads/main"]
