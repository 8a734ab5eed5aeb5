import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from bot.cli.published import own_action
from bot.cli.workflow import action_address, agent_workflow_text
from bot.rules.config import AGENT_WORKFLOW_PATH, WORKFLOW_PATH, parse_config
from bot.rules.model_names import BACKENDS
from tests.programs import needs

ROOT = Path(__file__).parents[2]
SERVER = "https://tddbot.example.com"
SHA = "0123456789abcdef0123456789abcdef01234567"
ACTION = f"acme/tddbot@{SHA}"
OPTIONS = ("--server", SERVER, "--action", ACTION)
NO_SERVER = ("--no-server", "--action", ACTION)
each_workflow = pytest.mark.parametrize("options", [OPTIONS, NO_SERVER], ids=["server", "no server"])


@pytest.fixture
def clone(tmp_path):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    return tmp_path


def run(*argv, cwd, stdin=subprocess.DEVNULL):
    return subprocess.run(argv, cwd=cwd, stdin=stdin, capture_output=True, text=True)


def init(folder, *options, stdin=subprocess.DEVNULL):
    return run(Path(sys.executable).with_name("tddbot"), "init", *options, cwd=folder, stdin=stdin)


def commit(folder):
    run("git", "-c", "user.name=A", "-c", "user.email=a@a.test", "commit", "--allow-empty", "-mA", cwd=folder)


def init_on_a_terminal(folder, typed):
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, typed.encode())
        return init(folder, stdin=terminal)
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_it_writes_the_workflow_at_the_top_of_the_clone(clone):
    (clone / "src").mkdir()
    run("git", "remote", "add", "origin", "git@github.com-work:acme/shop.git", cwd=clone)

    assert init(clone / "src", "--server", f"{SERVER}/", "--action", ACTION).returncode == 0

    workflow = yaml.load((clone / WORKFLOW_PATH).read_text(), yaml.BaseLoader)
    job = workflow["jobs"]["check"]
    assert workflow["run-name"] == "tddbot ${{ inputs.job }}"
    assert {event: list(about["inputs"]) for event, about in workflow["on"].items()} == {
        "workflow_dispatch": ["job"]
    }
    assert job["runs-on"] == "ubuntu-latest"
    assert job["permissions"] == {"contents": "read", "id-token": "write"}
    assert job["steps"] == [
        {
            "uses": f"acme/tddbot/actions/{action}@{SHA}",
            "if": "${{ " + negated + "startsWith(inputs.job, 'probe-') }}",
            "with": {"job": "${{ inputs.job }}", "server": SERVER},
        }
        for action, negated in (("check", "!"), ("probe", ""))
    ]


def test_with_no_server_pull_requests_start_a_job_named_as_the_gate(clone):
    assert init(clone, *NO_SERVER).returncode == 0

    workflow = yaml.load((clone / WORKFLOW_PATH).read_text(), yaml.BaseLoader)
    [job] = workflow["jobs"].values()
    assert list(workflow["on"]) == ["pull_request", "merge_group"]
    assert (job["name"], job["permissions"]) == ("tdd", {"contents": "read"})
    assert job["steps"] == [{"uses": f"acme/tddbot/actions/check@{SHA}"}]


def test_a_file_that_differs_is_replaced_only_by_force(clone):
    init(clone, *OPTIONS)
    written = (clone / WORKFLOW_PATH).read_text()
    assert "up to date" in init(clone, *OPTIONS).stdout
    (clone / WORKFLOW_PATH).write_text("# Mine")

    refused = init(clone, *OPTIONS)

    assert (refused.returncode, (clone / WORKFLOW_PATH).read_text()) == (2, "# Mine")
    assert "--force" in refused.stderr
    assert init(clone, *OPTIONS, "--force").returncode == 0
    assert (clone / WORKFLOW_PATH).read_text() == written


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ((), "Add --server URL (or --no-server) and --action OWNER/REPO@SHA"),
        (("--server", SERVER), "Add --action"),
        (("--no-server",), "Add --action"),
        (("--no-server", *OPTIONS), "Leave one out"),
        ((*NO_SERVER, "--agent", "claude"), "an agent needs a server"),
        ((*OPTIONS, "--agent", "clod"), "Give one of claude, codex"),
        (("--action", ACTION, "--server", "tddbot.example.com"), "as in https://"),
        (("--action", ACTION, "--server", "http://tddbot.example.com"), "Use https://"),
        (("--action", ACTION, "--server", "https://me:word@tddbot.example.com"), "no user name"),
        (("--action", ACTION, "--server", f"{SERVER}/${{{{ github.token }}}}"), "not a server's address"),
        (("--action", ACTION, "--server", f"{SERVER}\nrun: id"), "not a server's address"),
        ((*OPTIONS, "--runs-on", "${{ github.token }}"), "not a runner's label"),
        (("--server", SERVER, "--action", "acme/tddbot@v1"), "full commit id"),
        (("--server", SERVER, "--action", f"{ACTION}\n"), "full commit id"),
    ],
)
def test_bad_input_gets_its_fix_and_writes_nothing(clone, options, advice):
    refused = init(clone, *options)

    assert refused.returncode == 2
    assert advice in refused.stderr
    assert not (clone / ".github").exists()


def test_a_workflow_that_cannot_work_is_not_called_up_to_date(clone):
    (clone / WORKFLOW_PATH).parent.mkdir(parents=True)
    (clone / WORKFLOW_PATH).write_text("on: [")
    said = init(clone).stdout
    assert "is not a workflow" in said and "up to date" not in said


def test_outside_a_clone(tmp_path):
    refused = init(tmp_path, *OPTIONS)

    assert refused.returncode == 2
    assert "not inside a git clone" in refused.stderr


def test_a_path_that_cannot_be_written(clone):
    (clone / ".github").touch()

    refused = init(clone, *OPTIONS)

    assert refused.returncode == 2
    assert f"cannot write {WORKFLOW_PATH}" in refused.stderr


def test_on_a_terminal_it_asks_until_the_answers_are_good(clone):
    answered = init_on_a_terminal(clone, f"my server\n{SERVER}\n{ACTION}\nmaybe\nYes\n")

    assert "not a server's address" in answered.stderr
    assert "Type y or n" in answered.stderr
    assert "tddbot status --wait --json" in (clone / "AGENTS.md").read_text()
    assert "up to date" in init(clone, *OPTIONS).stdout


def test_ending_the_input_writes_nothing(clone):
    assert init_on_a_terminal(clone, "\x04").returncode == 2
    assert not (clone / ".github").exists()


def test_agents_are_taught_only_when_asked_for(clone):
    assert init_on_a_terminal(clone, f"{SERVER}\n{ACTION}\n\n").returncode == 0
    assert init(clone, *OPTIONS).returncode == 0
    assert not (clone / "AGENTS.md").exists()


def test_the_section_is_replaced_and_the_rest_kept_byte_for_byte(clone):
    file, before, after = clone / "AGENTS.md", b"\xef\xbb\xbf# Caf\xe9\r\nOurs", b"Mixed\nends\r"
    file.write_bytes(before)
    init(clone, *OPTIONS, "--agents")
    first = file.read_bytes()
    assert first.startswith(before + b"\r\n\r\n<!-- tddbot:start -->\r\n")
    assert first.count(b"\n") == first.count(b"\r\n")
    file.write_bytes(first.replace(b"/tdd advance", b"/tdd old") + after)

    assert init(clone, "--agents").returncode == 0

    assert file.read_bytes() == first + after


@pytest.mark.parametrize(
    ("present", "advice"),
    [(b"<!-- tddbot:start -->\nOurs\n", "tddbot:end"), ("Ours".encode("utf-16"), "UTF-8")],
)
def test_an_agents_file_that_would_be_damaged_stops_everything(clone, present, advice):
    (clone / "AGENTS.md").write_bytes(present)

    refused = init(clone, *OPTIONS, "--agents")

    assert (refused.returncode, (clone / "AGENTS.md").read_bytes()) == (2, present)
    assert advice in refused.stderr
    assert not (clone / ".github").exists()


def test_with_no_server_nothing_speaks_of_the_app(clone):
    assert "status" not in init(clone, *NO_SERVER, "--agents").stdout
    assert "tddbot check" in (taught := (clone / "AGENTS.md").read_text())
    assert "/tdd" not in taught


def test_it_notes_that_no_app_is_named(clone):
    assert 'app = "SLUG"' in init(clone, *OPTIONS).stdout
    (clone / "tdd.toml").write_text('[bot]\napp = "acme-tddbot"\n')
    assert "Note" not in init(clone, *OPTIONS).stdout


def agent_workflow(clone):
    return yaml.load((clone / AGENT_WORKFLOW_PATH).read_text(), yaml.BaseLoader)


def test_the_agents_workflow_gives_its_key_to_the_action_alone(clone):
    assert "ANTHROPIC_API_KEY" in init(clone, *OPTIONS, "--agent", "claude").stdout

    judging, workflow = yaml.load((clone / WORKFLOW_PATH).read_text(), yaml.BaseLoader), agent_workflow(clone)
    [job] = workflow["jobs"].values()
    assert (workflow["on"], workflow["run-name"]) == (judging["on"], judging["run-name"])
    assert job["permissions"] == {"contents": "read", "id-token": "write"}
    assert job["steps"][-1] == {
        "uses": f"acme/tddbot/actions/agent@{SHA}",
        "with": {"job": "${{ inputs.job }}", "server": SERVER},
        "env": {"ANTHROPIC_API_KEY": "${{ secrets.ANTHROPIC_API_KEY }}"},
    }
    assert str(workflow).count("secrets.") == 1
    assert job["steps"][0]["run"].split()[-1] in (ROOT / ".ci/install").read_text()


def test_an_agent_added_later_takes_the_server_and_action_that_are_there(clone):
    init(clone, *OPTIONS)
    (clone / "tdd.toml").write_text('[bot.agent]\nenv = ["OWN_KEY"]\ncommands = { own = "./agent" }\n')

    assert init(clone, "--agent", "own").returncode == 0

    [step] = agent_workflow(clone)["jobs"]["agent"]["steps"]
    assert (step["with"]["server"], step["env"]) == (SERVER, {"OWN_KEY": "${{ secrets.OWN_KEY }}"})
    assert "--force" in init(clone, "--agent", "codex").stderr


@needs("actionlint", "zizmor")
def test_every_backends_workflow_passes_both_linters(clone):
    files = [clone / f".github/workflows/{backend}.yml" for backend in (*BACKENDS, "own")]
    files[0].parent.mkdir(parents=True)
    for file in files:
        file.write_text(agent_workflow_text(SERVER, ACTION, file.stem))
    local = files[0].with_name("local.yml")
    local.write_text(files[0].read_text().replace(f"acme/tddbot/actions/agent@{SHA}", "./actions/agent"))
    (clone / "actions").symlink_to(ROOT / "actions")
    audit = ("zizmor", "--offline", "--pedantic", "--strict-collection", ROOT / "actions/agent/action.yml")

    for linter in (("actionlint", local), audit):
        linted = run(*linter, *files, cwd=clone)
        assert linted.returncode == 0, linted.stdout + linted.stderr


@needs("actionlint")
@each_workflow
def test_actionlint_passes_the_workflows_and_their_use_of_the_action(clone, options):
    init(clone, *options)
    # actionlint reads an action only where a workflow uses it by path.
    local = (clone / WORKFLOW_PATH).read_text().replace(f"acme/tddbot/actions/check@{SHA}", "./actions/check")
    (clone / ".github/workflows/local.yml").write_text(local)
    (clone / "actions").symlink_to(ROOT / "actions")

    for folder in (clone, ROOT):
        linted = run("actionlint", *folder.glob(".github/workflows/*.yml"), cwd=folder)
        assert linted.returncode == 0, linted.stdout + linted.stderr


@needs("zizmor")
@each_workflow
def test_zizmor_passes_the_workflows_and_the_action(clone, options):
    init(clone, *options)
    files = [clone / WORKFLOW_PATH, ROOT / ".github/workflows/ci.yml", ROOT / "actions/check/action.yml"]

    audited = run("zizmor", "--offline", "--pedantic", "--strict-collection", *files, cwd=clone)

    assert audited.returncode == 0, audited.stdout + audited.stderr


def test_labels_stay_text_and_pass_to_later_workflows(clone):
    labels = ["self-hosted", "true", 'a: "b" #c', "{x}", "大"]
    init(clone, *OPTIONS, "--runs-on", "self-hosted, true", *(f"--runs-on={each}" for each in labels[2:]))

    assert init(clone, "--force", "--server", "https://new.example.com", "--agent", "claude").returncode == 0

    for path in (WORKFLOW_PATH, AGENT_WORKFLOW_PATH):
        [job] = yaml.safe_load((clone / path).read_text())["jobs"].values()
        assert (job["runs-on"], job["steps"][-1]["with"]["server"]) == (labels, "https://new.example.com")


def test_a_monorepo_is_proposed_and_written_only_when_asked_and_never_over_a_file(clone):
    for path in ("api/pyproject.toml", "api/tests/test_a.py", 'my "go"/go.mod', 'my "go"/a_test.go'):
        (clone / path).parent.mkdir(parents=True, exist_ok=True)
        (clone / path).write_text("\n")
    commit(clone)
    config = clone / "tdd.toml"

    assert 'Found pytest in api/, go in my "go"/.' in init(clone, *OPTIONS).stdout
    assert not config.exists()
    assert init(clone, "--projects").returncode == 0
    declared = {
        name: (each.root, each.adapter) for name, each in parse_config(config.read_bytes()).project.items()
    }
    assert declared == {"api": ("api", "pytest"), "my-go": ('my "go"', "go")}
    config.write_text("# Mine\n")
    assert "[project.api]" in init(clone, "--projects", "--force").stdout
    assert config.read_text() == "# Mine\n"


def test_the_actions_are_where_tddbot_came_from_if_that_is_the_same_github(clone, monkeypatch):
    def installed_from(**source):
        (record / "direct_url.json").write_text(json.dumps(source))

    (record := clone / "tddbot-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: tddbot\n")
    monkeypatch.syspath_prepend(clone)
    installed_from(url="ssh://git@git.acme.test/acme/tddbot.git", vcs_info={"vcs": "git", "commit_id": SHA})
    assert (own_action("git.acme.test"), own_action("github.com")) == (ACTION, None)

    installed_from(url=clone.as_uri(), dir_info={"editable": True})
    commit(clone)
    run("git", "remote", "add", "origin", "git@git.acme.test:acme/tddbot.git", cwd=clone)
    assert own_action("git.acme.test") is None, "that commit has not been pushed"
    run("git", "update-ref", "refs/remotes/origin/main", "HEAD", cwd=clone)
    action = f"acme/tddbot@{run('git', 'rev-parse', 'HEAD', cwd=clone).stdout.strip()}"
    monkeypatch.setenv("PYTHONPATH", str(clone))
    assert action in init(clone, "--server", SERVER).stdout
    assert action_address(action) in (clone / WORKFLOW_PATH).read_text()
