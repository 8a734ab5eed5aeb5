"""Steering a plan by comment."""

import json
import re

from tests.standin.project import TEST_TOTAL
from tests.stories.jobs import (
    carry_out,
    edit,
    judged,
    order_of,
    play,
    questions_of,
    report_for,
    say,
    settings,
    settled,
    status_of,
)
from tests.stories.plan import GROSS, TEST_NET, TEST_VAT, step_of

VAT, NET = 'test: "tests/test_vat.py::test_adds_vat"', 'test: "tests/test_net.py::test_takes_vat_off"'
RED, GREEN = {"tests/test_vat.py": TEST_VAT}, {"shop.py": GROSS}


def plan_of(*cycles, top=""):
    rows = (f"  - {{n: {n}, project: shop, {cycle}}}\n" for n, cycle in enumerate(cycles, 1))
    return {"plan.md": f"---\n{top}cycles:\n{''.join(rows)}---\n"}


def planned(repo, files, **options):
    pull = repo.open_pull(files, body="Plan: plan.md", **options)
    return judge(pull)


def judge(pull):
    carry_out(pull.repo.next_run())
    settled(pull.repo)
    return pull


def pushed(pull, files, onto=None):
    pull.push(files, onto=onto)
    return step_of(judge(pull).gate())


def test_a_plan_is_named_by_comment_and_a_bad_one_changes_nothing(repo):
    pull = repo.open_pull(plan_of(VAT) | {"bad.md": "---\ncycles:\n  - n: 1\n---\n"})
    play(repo.next_run(), "feature")
    assert "bad.md line 3" in say(pull, "alice", "/tdd plan bad.md")
    assert "follows no plan" in say(pull, "alice", "/tdd skip Too hard")
    assert "write access" in say(pull, "rita", "/tdd plan plan.md")
    assert pull.gate().conclusion == "success"

    assert say(pull, "alice", "/tdd run start \u2014plan plan.md --allow-dirty") is None
    assert pull.gate("in_progress")
    assert step_of(judge(pull).gate()) == (1, "AWAITING_TEST", "write_test")
    pull.edit(body="Plan: plan.md")
    pull.edit(body="No plan after all.")
    settled(repo)
    assert (len(repo.runs), pull.gate().conclusion) == (2, "action_required")


def test_a_description_that_names_no_readable_plan_stops_the_check_until_it_is_mended(repo):
    pull = judged(repo, "feature")
    repo.webhooks.drop("pull_request", logged=False)
    pull.edit(body="Plan: docs/plan.md")
    assert "plan_invalid" in pull.gate("action_required").summary
    repo.webhooks.release()
    pull.edit(body="")
    play(repo.next_run(), "feature")
    assert pull.gate("success")


def test_a_report_that_leaves_out_the_cycles_is_refused(repo):
    repo.open_pull(plan_of(VAT), body="Plan: plan.md")
    run = repo.next_run()
    assert run.report(report_for(order_of(run), "feature")).status_code == 422


def test_drift_needs_a_person_and_line_ends_are_no_drift(repo):
    both = plan_of(VAT, NET)
    pull = planned(repo, both | RED | GREEN)
    assert pushed(pull, {"plan.md": both["plan.md"].replace("\n", "\r\n")})[2] == "refactor_or_advance"
    assert pushed(pull, plan_of(VAT))[2] == "blocked"
    assert "Cycle 2 is gone" in questions_of(pull)[0]
    assert "You opened" in say(pull, "alice", "/answer accept")

    say(pull, "bob", "/answer accept One cycle is enough")
    assert judge(pull).gate().conclusion == "success"
    assert "1 of 1 cycle done" in status_of(pull).body


def test_a_skip_is_put_to_a_person_when_the_plan_is_done(repo):
    pull = planned(repo, plan_of(NET, VAT))
    assert "Add a reason" in say(pull, "alice", "/tdd cycle skip")
    say(pull, "alice", "/tdd cycle skip --reason “Finance said no”")
    assert (step_of(judge(pull).gate()), questions_of(pull)) == ((2, "AWAITING_TEST", "write_test"), [])

    assert pushed(pull, RED | GREEN) == (2, "CLOSED", "blocked")
    assert "Cycle 1 was skipped: Finance said no" in questions_of(pull)[0]
    say(pull, "bob", "/answer accept")
    assert pull.gate().conclusion == "success"


def test_an_old_test_cannot_be_named_in_place_of_a_cycles_own(repo):
    pull = repo.open_pull(plan_of(VAT, f"pin_cycle: true, {NET}"), body="Plan: plan.md")
    old = "tests/test_total.py::" + re.search(r"def (test_\w+)", TEST_TOTAL)[1]
    say(pull, "alice", f"/tdd target --cycle 2 {old}")
    carry_out(repo.runs[-1])
    settled(repo)
    assert step_of(pull.gate()) == (1, "AWAITING_TEST", "write_test")

    say(pull, "alice", "/tdd skip Not now")
    carry_out(repo.runs[-1])
    say(pull, "alice", "/tdd sensitivity\n/tdd advance")
    assert step_of(pull.gate()) == (2, "AWAITING_PIN", "write_test")
    assert "passed before this cycle" in pull.gate().summary


def test_giving_up_a_plan_needs_a_person_too(repo):
    pull = planned(repo, plan_of(VAT, NET) | RED | GREEN)
    say(pull, "alice", "/tdd run abandon --reason Too slow")
    assert "alice gave up plan.md: Too slow" in judge(pull).gate("action_required").summary
    say(pull, "bob", "/tdd waive plan_abandoned Agreed")
    assert pull.gate().conclusion == "success"


def test_naming_a_target_annotating_and_the_reports(repo):
    plan = plan_of('test: "tests/test_vat.py::test_vat"', top="annotation_keys: [friction_note]\n")
    two = {"tests/test_vat.py": TEST_VAT + "\n\ndef test_free():\n    assert shop.gross(0) == 0\n"}
    pull = planned(repo, plan | two)
    assert step_of(pull.gate())[2] == "name_target_test"
    say(pull, "alice", "/tdd target `tests/test_vat.py::test_adds_vat`")
    assert step_of(judge(pull).gate())[2] == "write_implementation"
    assert pushed(pull, GREEN)[2] == "annotate_cycle"
    assert "no cycle “7”" in say(pull, "alice", "/tdd annotate --cycle 7 friction_note none")

    say(
        pull,
        "alice",
        '/tdd note Rounding | is <b>odd</b>\n/tdd annotate --key friction_note --value "None, --really"',
    )
    assert pull.gate().conclusion == "success"
    say(pull, "bob", "/tdd log render\n/tdd metrics\n/tdd progress --json")
    log = pull.bot_comment("Friction log").body
    assert (
        "- `friction_note`: None, --really" in log
        and "`<b>odd</b>`" in log
        and "target_named_by_agent" in log
    )
    metrics = pull.bot_comment("### Metrics").body
    assert "| alice | 1 | 1 | 1 of 1 | 0 | 0% | 1 | 0 | 0 |" in metrics
    (run,) = json.loads(metrics.partition("```json")[2].partition("```")[0])["runs"]
    assert (run["outcome"], run["integrity_events"]["multiple_new_tests"]) == ("complete", 1)
    assert "✅ closed" in pull.bot_comment("<!-- tddbot progress").body


def test_a_force_push_does_not_thaw_a_red_test(repo):
    pull = planned(repo, plan_of(VAT) | RED)
    bent = {"tests/test_vat.py": TEST_VAT.replace("120", "125").replace("66", "68")}
    pushed(pull, plan_of(VAT) | bent | {"shop.py": GROSS.replace("120", "125")}, onto=pull.base_sha)
    assert pull.gate().conclusion == "action_required"
    assert "expects something else now" in questions_of(pull)[0]


def test_a_green_target_is_acknowledged_and_earlier_commits_are_not_run_again(make_repo):
    pull = planned(make_repo(GREEN), plan_of(VAT, NET) | RED)
    assert step_of(pull.gate()) == (1, "SENSITIVITY_REQUIRED", "run_sensitivity_check")
    say(pull, "alice", "/tdd sensitivity begin\n/tdd sensitivity check\n/tdd advance")
    assert step_of(pull.gate()) == (2, "AWAITING_TEST", "write_test")
    first = pull.head
    pull.push({"tests/test_net.py": TEST_NET})
    assert [attempt.commit for attempt in order_of(pull.repo.next_run()).plan.known] == [first]


def test_with_auto_off_only_advance_starts_a_run(make_repo):
    repo = make_repo(settings("auto = false"))
    pull = repo.open_pull(edit())
    assert step_of(pull.gate("action_required"))[2] == "refactor_or_advance"
    say(pull, "alice", "/tdd advance")
    play(repo.next_run(), "feature")
    assert pull.gate("success")
    pull.push(edit())
    settled(repo)
    assert (pull.gate().conclusion, len(repo.runs)) == ("action_required", 1)


def test_a_pause_and_a_blocker_hold_until_a_person_resumes(repo):
    pull = judged(repo, "skip", by="claude[bot]")
    assert "Did you mean tooling?" in say(pull, "claude[bot]", "/tdd blocker tolling No network")
    say(pull, "claude[bot]", "/tdd blocker tooling No network")
    assert (pull.gate().title, step_of(pull.gate())[2]) == ("Waiting for an answer to Q1", "blocked")
    say(pull, "claude[bot]", "/tdd pause")
    pull.push(edit())
    assert "is a bot" in say(pull, "claude[bot]", "/tdd resume")
    assert (pull.gate().title, len(repo.runs)) == ("Paused", 1)

    say(pull, "bob", "/tdd resume --unblock --note It is back")
    play(repo.next_run(), "feature")
    assert '"words":"It is back"' in pull.gate("success").text


def test_accepting_failures_excuses_only_those_of_the_base(make_repo):
    broken = "".join(f"def test_{n}():\n    assert False\n\n\n" for n in range(10))
    repo = make_repo({"tests/test_old.py": broken})
    pull = judge(repo.open_pull(RED | {"shop.py": GROSS.replace("items", "things")}))
    assert "base_broken" in pull.gate().summary
    assert "You opened" in say(pull, "alice", "/tdd resume --accept-failures")
    say(pull, "bob", "/tdd resume --accept-failures")
    assert judge(pull).gate().title == "1 problem to fix"
