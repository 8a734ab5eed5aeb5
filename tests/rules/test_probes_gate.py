"""Ways round the second gate, and ways to page a person for nothing."""

import pytest

from bot.llm.reviewer import still_stands
from bot.rules.probes.answers import Violation
from bot.rules.probes.decide import config_problem, score
from bot.rules.probes.events import Rationed, Staffed
from bot.rules.probes.outline import SymbolDiff
from bot.rules.referee.fold import Turn
from tests.rules.probing import AGENT, ISSUE, KNOWN, World, config


def test_turning_a_failing_head_into_a_draft_does_not_open_the_gate():
    world = World(meets="C1")
    assert (world.play(), world.change(draft=True).play()) == ("fail", "fail")
    assert (world.push().play(), world.now.probes.state) == ("unfinished", "not run")


def test_barring_the_writers_family_does_not_shed_a_failure():
    world = World(meets="C1")
    world.play()
    assert world.push(meets="C1", trailers=["openai"]).play(C2="idle") == "fail"
    assert (world.push().play(C2="idle"), world.now.probes.probes.writers) == ("pass", {"google"})


def test_probes_that_another_base_threw_out_are_written_again():
    world = World(meets="C1").change(base_branch="the author's own")
    assert world.play(C2="idle") == "pass"
    assert world.change(base_branch="main").play() == "fail"


def test_attempts_are_counted_while_another_probe_waits_for_its_answer():
    world = World(f"{KNOWN}\nattempts = 2", meets="")
    world.play(C2="vague")
    world.push(meets="").play()
    assert (world.codes, world.now.probes.state) == (["probe_attempts_spent"], "failed")


def test_a_later_visible_doubt_does_not_take_back_an_attempt():
    world = World(meets="C1")
    world.play()
    assert not score(Turn(world.state, 0), world.now.probes, has_failed_visibly=True)


def test_an_ambiguous_criterion_that_goes_and_comes_back_is_asked_about_again():
    world = World()
    world.play(C2="vague")
    for issues in ({"issue 1": ("first",)}, ISSUE):
        world.link(issues).say("bob", "/tdd waive criteria_changed Fine")
    assert (world.play(), [each.label for each in world.now.questions]) == ("ask", ["Q4"])


def test_a_repository_that_only_takes_advice_is_asked_nothing():
    world = World(bot='mode = "advise"')
    assert (world.play(C2="vague"), world.state.questions) == ("pass", {})


@pytest.mark.parametrize(
    ("code", "families", "how"),
    [
        ("too_few_families", ("anthropic",), "fair"),
        ("models_failed", ("openai",), "refusal"),
        ("not_probed", ("openai",), "idle"),
        ("daily_budget_spent", ("openai",), "fair"),
    ],
)
def test_pushes_do_not_ask_an_open_question_again_and_its_answer_holds_for_one_diff(code, families, how):
    world = World(families=families)
    if code == "daily_budget_spent":
        world.record(Rationed(what="tokens", until=1e9))
    for _ in range(3):
        assert (world.push().play(how), world.codes, len(world.state.questions)) == ("ask", [code], 1)
    assert world.say("bob", "/answer accept").play() == "pass"
    assert world.push(diff=world.diff).play(how) == "pass"
    assert (world.push().play(how), world.codes) == ("ask", [code])


def test_one_acceptance_gets_past_a_budget_that_was_overshot():
    world = World(f"{KNOWN}\n[bot.budget]\ntokens = 10")
    assert (world.play(), world.say("bob", "/answer accept").play()) == ("ask", "pass")


def test_a_dispute_that_is_accepted_just_after_a_push_still_retires_the_probe():
    world = World(meets="C1")
    world.play()
    world.say(AGENT, "/tdd dispute c2: It asks too much").push(meets="C1").report()
    assert world.say("bob", "/answer accept").play() == "pass"
    assert world.now.probes.probes.state_of("C2") == "unprobed"


def test_a_description_is_read_again_at_a_push_and_its_probes_need_no_answer():
    world = World(issues={}, meets="")
    assert world.play() == "pass"
    assert "dispute" not in world.now.probes.findings[0].fix
    assert "nothing to dispute" in world.say(AGENT, "/tdd dispute No").replies[-1]
    world.description = "and more"
    assert [each.text for each in world.change().probing.criteria.current] == ["as described"]
    assert [each.text for each in world.push().probing.criteria.current] == ["and more"]


def test_a_solo_maintainer_is_told_what_they_can_do_alone():
    world = World("", families=("anthropic", "openai"), author="alice", trailers=["anthropic"])
    assert world.play() == "ask" and "`families` under [bot.probes]" in world.now.next_step
    assert world.change(config=config('families = { alice = "human" }')).play() == "pass"


def test_one_key_is_enough_for_the_logins_of_another_family():
    def staff(_):
        return Staffed(families={"writer": ["openai"]})

    assert config_problem(config(KNOWN), staff) is None
    assert "other than openai" in config_problem(config('families = { codex = "openai" }'), staff).message


@pytest.mark.parametrize(
    ("diff", "stands"),
    [("@@\n a()\n-check(user)\n b()", True), ("@@\n check(user)\n-b()", False), ("@@\n+b()", False)],
)
def test_a_violation_ends_when_the_quoted_line_is_put_back(diff, stands):
    found = Violation(kind="scope", path="a.py", feedback="Keep it.", quotes=["check(user)"])
    assert still_stands(found, [SymbolDiff(path="a.py", symbol="f", diff=diff)]) == stands
