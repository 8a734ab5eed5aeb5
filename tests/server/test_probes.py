"""The second gate, step by step."""

import functools
import re
import sys
from contextlib import suppress

import pytest

from bot.cli.commands import app as tddbot
from bot.rules.config import CONFIG_PATH
from bot.rules.job_problems import INSTALL_FAILED
from bot.rules.probes.jobs import JOB_PREFIX, ProbeOrder, ProbeReport, ProbeRuns
from bot.rules.units import MODELS
from bot.server.probes import consult
from tests.server.scene import AGENT, FAILS, ISSUE, KNOWN, PASSES, UNFAIR, Scene
from tests.standin import models as say
from tests.standin.models import CLAUDE, GEMINI, GPT, Models, drafts, review, ruling
from tests.standin.project import CONFIG
from tests.stories.jobs import carry_out, edit, questions_of


@pytest.fixture
def models():
    with Models() as models:
        models.script("writer", drafts(("C1", PASSES), ("C2", PASSES)))
        models.script("judge", lambda prompt: ruling("over_specified" if UNFAIR in prompt else "demanded"))
        models.script("reviewer", review())
        yield models


@pytest.fixture
def app_settings(models, request):
    every = f"{CLAUDE},{GPT},{GEMINI}"
    roles = dict.fromkeys(("writers", "judges", "reviewers"), every)
    return models.settings("anthropic", "openai", "google", **roles) | getattr(request, "param", {})


@pytest.fixture
def scene(app, repo):
    return Scene(app, repo)


@pytest.fixture
def cli(app, monkeypatch, capsys):
    """`tddbot` on the server's machine, in this process. Returns what it printed."""
    settings = app.services.settings
    given = {"app_id": settings.app_id, "public_url": app.url, "data_dir": settings.data_dir}
    given |= {"private_key": settings.private_key.get_secret_value(), "webhook_secret": "unused"}
    monkeypatch.chdir(settings.data_dir)
    for name, value in given.items():
        monkeypatch.setenv(f"TDDBOT_{name.upper()}", str(value))
    monkeypatch.setenv("COLUMNS", "200")

    def run(*arguments):
        capsys.readouterr()
        with suppress(SystemExit):
            tddbot([str(each) for each in arguments])
        return capsys.readouterr()

    return run


def asked(models, role):
    return [each.model for each in models.asked(role)]


def test_with_probes_off_no_model_hears_of_the_code(scene, models):
    assert scene.open(probes=None).conclusion == "success"
    assert "probes off" in scene.status and not models.requests


def test_the_gate_waits_for_a_blind_pass_on_each_head(scene, models):
    run = scene.open(until_probes=True)
    assert scene.pull.gate("in_progress").title == "Running blind probes and judges"
    assert scene.play().conclusion == "success"
    assert run.probes().status_code == 409
    assert scene.push(until_probes=True).job.startswith(JOB_PREFIX) and scene.pull.gate("in_progress")
    assert scene.play().conclusion == "success"
    assert (asked(models, "writer"), asked(models, "reviewer")) == ([GPT], [GPT]), (
        "the same diff is reviewed once"
    )


def test_no_probe_is_written_for_a_visible_failure_or_where_no_behaviour_is_claimed(scene, models):
    assert scene.open(change="skip").conclusion == "failure"
    assert scene.push(change="docs").conclusion == "success"
    assert "claims no new behaviour" in scene.status and not models.requests


def test_a_probe_is_admitted_only_if_it_loads_repeats_and_fails_on_the_base(scene, models):
    first = drafts(("C1", "head=unloadable"), ("C1", "head=passed,failed"), ("C2", "head=passed base=passed"))
    models.script("writer", first, drafts(("C1", PASSES)))
    assert scene.open().conclusion == "success"
    assert all(f"retired: {why}" in scene.status for why in ("does not load", "flaky", "passes on the base"))
    assert "**C1** passes" in scene.status and "**C2** unprobed" in scene.status
    assert not models.asked("judge")


def test_unfair_probes_are_replaced_only_so_often_and_none_left_is_no_pass(scene, models):
    models.script("writer", drafts(("C1", UNFAIR)))
    gate = scene.open(f"{KNOWN}\nreplacements = 1")
    assert (gate.conclusion, asked(models, "writer"), asked(models, "judge")) == (
        "action_required",
        [GPT] * 2,
        [GEMINI] * 2,
    )
    assert "No criterion is left with a valid probe" in questions_of(scene.pull)[0]
    assert scene.say("bob", "/answer accept I read it").title == "Passed, with 1 finding accepted"
    assert '"probes":"not run"' in scene.pull.gate().text


def test_attempts_are_capped_and_a_person_can_allow_more(scene, models, cli):
    models.script("writer", drafts(("C1", FAILS), ("C2", PASSES)))
    assert scene.open(f"{KNOWN}\nattempts = 2").conclusion == "failure"
    assert scene.push(code="+ another guess").title == "Waiting for an answer to Q1"
    runs = len(scene.repo.runs)
    assert (scene.push(code="+ fixed").conclusion, len(scene.repo.runs)) == ("action_required", runs + 1)
    assert scene.say("bob", "/answer accept").conclusion == "success"
    scene.say("bob", "/tdd metrics")
    assert "| anthropic | 3 | 100% | 33% | 67% | 2 |" in scene.pull.bot_comment("Canary").body
    assert re.search(r"gpt-6.1-sol .* 2 +0 +1 of 3", cli("models", "list").out)


def test_a_dispute_goes_to_a_person_and_a_probe_is_retired_before_it_is_shown(scene, models, cli):
    models.script("writer", drafts(("C1", FAILS), ("C2", PASSES)), drafts(("C1", PASSES)))
    scene.open()
    scene.say(AGENT, "/tdd dispute C2 Why?")
    assert "No probe of C2" in scene.reply()
    assert scene.say(AGENT, "/tdd dispute It cannot be met").title == "Waiting for an answer to Q1"
    probe = re.search(r"prints it: (\w+)", questions_of(scene.pull)[0])[1]
    shown = cli("probes", "show", f"{scene.pull.html_url}/files", probe)
    assert (shown.out, shown.err) == (f"{FAILS}\n", f"Probe {probe} is now retired.\n")
    assert scene.play().conclusion == "action_required", "seeing the probe decides nothing"
    assert scene.say("bob", "/answer reject It is fair").conclusion == "failure"
    assert scene.push(code="+ fixed").conclusion == "success"


def test_an_ambiguous_criterion_is_a_question_that_the_author_cannot_answer(scene, models):
    models.script("writer", drafts(("C1", PASSES), ("C2", FAILS)), drafts(("C2", PASSES)))
    models.script("judge", ruling("ambiguous", "has none"))
    assert scene.open('families = { alice = "human" }', by="alice").conclusion == "action_required"
    assert "The words in doubt are “has none”" in questions_of(scene.pull)[0]
    assert "**C2** undecided" in scene.status
    scene.say("alice", "/answer Whatever my code does")
    assert "You opened" in scene.reply()
    assert scene.say("bob", "/answer It returns None").conclusion == "success"
    assert "Clarified by bob: It returns None" in models.asked("writer")[-1].prompt


def test_an_unknown_implementer_takes_two_families_and_trailers_only_bar(scene, models):
    models.script("writer", drafts(("C1", FAILS)))
    gate = scene.open("", by="alice", coauthors=["Claude <NoReply@anthropic.com>"])
    assert (gate.conclusion, asked(models, "writer")) == ("failure", [GPT, GEMINI])
    assert asked(models, "judge") == [GEMINI, GPT, GPT, GEMINI]

    scene.say("alice", "/tdd implementer OpenAI")
    gate = scene.push(code="+ fixed")
    assert gate.conclusion == "action_required" and "other than anthropic, openai" in gate.summary
    scene.say(AGENT, "/tdd implementer anthropic")
    assert "is a bot" in scene.reply()
    assert scene.say("bob", "/tdd implementer anthropic").conclusion == "success"
    assert asked(models, "reviewer") == [GEMINI] and not models.asked(model=CLAUDE)


def test_too_few_families_are_told_of_at_once_and_never_made_up_with_the_implementers(scene, models):
    scene.repo.push(
        {CONFIG_PATH: f'{CONFIG}\n[bot.probes]\n{KNOWN}\nwriters = ["{CLAUDE}", "local:mystery"]\n'}
    )
    scene.pull = scene.repo.open_pull(edit(), by=AGENT, body=f"Closes #{scene.repo.write_issue('It', ISSUE)}")
    scene.app.work()
    assert "This server has none" in scene.pull.gate("in_progress").summary
    assert scene.play().title == "Waiting for an answer to Q1" and not models.requests


def test_criteria_from_a_description_only_advise_until_an_issue_is_linked(scene, models):
    models.script("writer", lambda prompt: drafts(*((id, FAILS) for id in say.criteria_in(prompt))))
    assert scene.open(body="Finds the cheapest price.").conclusion == "success"
    assert "- 💬 A blind probe of C1" in scene.status and "only advise" in scene.status
    scene.pull.edit(body=f"Resolves: acme/shop#{scene.issue}")
    assert scene.play().title == "2 problems to fix"


def test_frozen_criteria_change_only_on_a_persons_word(scene, models):
    models.script("writer", drafts(("C1", PASSES), ("C2", FAILS)))
    scene.open()
    scene.repo.write_issue("Cheapest", ISSUE.replace("- An", "- [x] An").replace("\n", "\r\n"), scene.issue)
    assert scene.say(AGENT, "/tdd status").conclusion == "failure"
    scene.pull.edit(body="No issue.")
    assert "Issue 1001 is no longer linked" in scene.play().summary
    scene.repo.write_issue("Cheapest", ISSUE.partition("- An")[0], scene.issue)
    scene.pull.edit(body=f"Fixes #{scene.issue}")
    assert "- An empty basket has none." in scene.play().summary
    assert scene.say("bob", "/answer accept").conclusion == "success"


def test_a_reviewers_violation_stands_while_its_quote_does(scene, models):
    models.script(
        "reviewer",
        review(say.violation("shop.py", "return min(prices)", feedback="Ask @all"), unsupported=["C2"]),
        review(),
    )
    gate = scene.open()
    assert (
        gate.conclusion == "action_required"
        and "Ask `@all`" in gate.summary
        and "no evidence for C2" in gate.summary
    )
    assert "review_violation" in scene.push(code="+    return min(prices)  # tidied").summary
    assert scene.push(code="+    return sorted(prices)[0]").conclusion == "success"


def test_models_that_fail_end_in_a_retry_or_a_question_and_every_call_is_paid_for(scene, models):
    models.script(
        "writer",
        say.rate_limit(30),
        say.rate_limit(30),
        say.truncated(),
        say.refusal(),
        drafts(("C1", PASSES)),
    )
    assert (scene.open().conclusion, asked(models, "writer")) == (None, [GPT, GEMINI])
    scene.app.work(after=31)
    assert scene.play().title == "Waiting for an answer to Q1"
    assert "No writer answered" in questions_of(scene.pull)[0]
    scene.say("bob", "/tdd budget")
    assert "; 0 tokens" not in scene.reply()

    models.script("reviewer", review(say.violation("shop.py", "words that are nowhere")))
    assert "No reviewer answered" in scene.say(AGENT, "/tdd advance").summary
    assert asked(models, "reviewer") == [GPT, GPT, GEMINI, GEMINI]


def test_a_spent_budget_parks_until_a_person_raises_it(scene, models):
    assert scene.open(f"{KNOWN}\n[bot.budget]\ntokens = 10").conclusion == "action_required"
    assert "of 10 tokens" in questions_of(scene.pull)[0]
    for login, line, refusal in (
        (AGENT, "1M tokens", "is a bot"),
        ("bob", "lots", "with its unit"),
        ("bob", "$0", "above zero"),
    ):
        scene.say(login, f"/tdd budget {line}")
        assert refusal in scene.reply()
    assert scene.say("bob", "/tdd budget 1.5M tokens and $20").conclusion == "success"
    assert "of 1,500,000 tokens" in scene.reply()


@pytest.mark.parametrize("app_settings", [{"daily_tokens": 10}], indirect=True)
def test_an_installations_day_runs_out_and_begins_again(scene, models):
    assert "Today's tokens are spent" in scene.open().summary
    assert scene.say("bob", "/tdd budget 9M tokens").conclusion == "action_required"
    scene.app.sweep(after=24 * 3600)
    assert scene.play().conclusion == "success"


def test_a_probe_job_that_goes_wrong_is_no_pass_and_its_words_are_not_kept(scene, models):
    run = scene.open(until_probes=True)
    assert (run.probes().status_code, scene.repo.runs[0].probes().status_code) == (409, 403)
    order = ProbeOrder.model_validate_json(run.claim().content)
    assert run.probes(repository_id="1").status_code == 403
    partial = ProbeRuns(base=order.base, head=order.head, runs=[], can_fail=True)
    assert run.report(ProbeReport(outcome=partial)).status_code == 422
    leak = INSTALL_FAILED.finding(run.probes().text)
    assert run.report(ProbeReport(outcome=leak)).status_code == 200
    scene.app.work()
    gate, scene._played = scene.pull.gate(), 2
    assert "probes_crashed" in gate.summary and PASSES not in gate.summary + gate.text

    scene.pull.comment(AGENT, "/tdd advance")
    assert "probes_cannot_fail" in scene.play(can_fail=False).summary


def test_a_maintainers_probe_needs_no_model_and_no_setting(scene, models, cli, tmp_path):
    assert scene.open(probes=None).conclusion == "success"
    (tmp_path / "mine.py").write_bytes(f"\ufeff{FAILS}\r\n".encode())
    add = functools.partial(cli, "probes", "add", "--path", "tests/test_mine.py", "--criterion")
    assert "has not seen" in add("Ties go to the first", "acme/shop#9", tmp_path / "mine.py").err
    assert "for C1" in add("Ties go to the first", "Acme/Shop#1", tmp_path / "mine.py").out
    assert "Ties go to the first" in scene.play().summary and scene.pull.gate().conclusion == "failure"
    assert "C1   maintainer  admitted" in cli("probes", "list", "acme/shop#1").out
    assert scene.push(code="+ fixed").conclusion == "success" and not models.requests


@pytest.mark.parametrize("app_settings", [{"judges": GPT}], indirect=True)
def test_a_pull_request_that_turns_probes_on_is_told_if_families_are_too_few(scene):
    scene.pull = scene.repo.open_pull({CONFIG_PATH: f"{CONFIG}[bot.probes]\n"})
    scene.app.work()
    carry_out(scene.repo.next_run())
    scene.app.work()
    assert "With this tdd.toml, pull requests would be parked. The judge needs two" in scene.status


def test_a_call_that_the_servers_death_cut_short_is_charged_and_made_again(scene, cli, monkeypatch):
    with monkeypatch.context() as dying, pytest.raises(SystemExit):
        dying.setattr(consult, "write_probes", lambda *_, **__: sys.exit())
        scene.open()
    assert scene.play().conclusion == "success"
    assert re.search(r"gpt-6.1-sol .* 3 +[\d.]+ +2 +0", cli("models", "list").out)


def test_no_model_is_called_once_the_app_is_uninstalled(scene, app, repo, models):
    app.held_kinds = {MODELS}
    scene.open()
    assert app.backlog == 1
    app.github.uninstall(repo)
    app.work()
    app.held_kinds = set()
    app.work()
    assert (models.requests, app.backlog) == ([], 0)
