"""Parking, and who may clear what."""

import pytest

from tests.stories.jobs import edit, judged, play, questions_of, rejudged, say, settings, settled, status_of


def test_a_finding_parks_until_an_uninvolved_person_accepts_it(make_repo):
    repo = make_repo(settings('owners = ["@bob", "rita", "alice"]\nagents = ["Robo"]'))
    repo.roles |= {"robo": "write", "helper[bot]": "write", "pat": "write"}
    pull = judged(repo, "removal")
    rejudged(pull, "removal", by="pat")
    (question,) = questions_of(pull)
    assert question.startswith("@bob **Q1:**")
    assert "@" not in status_of(pull).body

    assert "is a bot" in say(pull, "helper[bot]", "/answer accept fine")
    assert "listed as an agent" in say(pull, "robo", "/answer accept fine")
    assert "an App wrote" in say(pull, "bob", "/answer accept fine", via_app="some-agent")
    assert "write access" in say(pull, "rita", "/answer accept fine")
    assert "You opened" in say(pull, "alice", "/answer accept fine")
    assert "You pushed" in say(pull, "pat", "/answer accept fine")
    assert "no other words" in say(pull, "bob", "/answer I would not accept this")
    assert pull.gate().conclusion == "action_required"

    assert say(pull, "bob", "/Answer Accept. Nobody prints receipts.\r\n\r\nSent from my iPhone") is None
    assert pull.gate().conclusion == "success"
    assert "bob accepted Q1: Nobody prints receipts.\n" in status_of(pull).body
    assert questions_of(pull)[0].startswith("☑️ bob accepted Q1")
    assert "already answered" in say(pull, "olivia", "/answer Q1 reject")


def test_a_pusher_is_known_even_if_their_webhook_was_lost(repo):
    pull = judged(repo, "removal")
    repo.webhooks.drop("pull_request", logged=False)
    pull.push(edit(), by="bob")
    rejudged(pull, "removal")
    assert "You pushed" in say(pull, "bob", "/answer accept")


def test_an_acceptance_lasts_until_the_code_concerned_changes(repo):
    pull = judged(repo, "removal")
    say(pull, "bob", "/answer accept")
    rejudged(pull, "removal")
    assert pull.gate().conclusion == "success"

    rejudged(pull, "other removal")
    assert (pull.gate().conclusion, len(questions_of(pull))) == ("action_required", 2)


def test_a_rejected_finding_fails_until_it_is_gone(repo):
    pull = judged(repo, "removal")
    say(pull, "bob", "/answer reject Billing still prints receipts")
    assert pull.gate().conclusion == "failure"
    assert "bob rejected it: Billing still prints receipts" in pull.gate().summary
    rejudged(pull, "removal")
    assert (pull.gate().conclusion, len(questions_of(pull))) == ("failure", 1)
    rejudged(pull, "feature")
    assert pull.gate().conclusion == "success"


def test_a_question_whose_finding_is_gone_is_withdrawn(repo):
    pull = judged(repo, "removal")
    rejudged(pull, "feature")
    assert pull.gate().conclusion == "success"
    assert questions_of(pull)[0].startswith("**Q1 needs no answer:**")


def test_an_admin_clears_their_own_work_only_by_button(repo):
    pull = judged(repo, "removal", by="olivia")
    assert questions_of(pull)[0].startswith("@olivia ")
    assert "Accept Q1" in say(pull, "olivia", "/answer accept")
    assert pull.gate().conclusion == "action_required"

    pull.gate().click("olivia", "Accept Q1")
    assert pull.gate("success")


def test_a_button_follows_the_same_rules_as_a_comment(repo):
    pull = judged(repo, "removal")
    old = pull.gate()
    old.click("alice", "Accept Q1")
    assert pull.bot_comment("You opened").body.startswith("@alice ")
    rejudged(pull, "removal")
    old.click("bob", "Accept Q1")
    assert pull.bot_comment("older commit")

    pull.gate().click("bob", "Reject Q1")
    assert pull.gate("failure")


def test_a_waiver_needs_a_code_a_reason_and_another_person(repo):
    pull = judged(repo, "skip")
    assert "You opened" in say(pull, "alice", "/tdd waive test_silenced it is slow")
    assert "`test_silenced`" in say(pull, "bob", "/tdd waive silenced it is slow")
    assert "Add a reason" in say(pull, "bob", "/tdd waive test_silenced")
    assert pull.gate().conclusion == "failure"

    say(pull, "bob", "/tdd waive “Test_silenced” it hangs, see @everyone")
    assert (pull.gate().conclusion, pull.gate().annotations) == ("success", [])
    assert "bob waived `test_silenced`: it hangs, see `@everyone`" in status_of(pull).body


def test_an_admins_own_waiver_waits_for_their_button(repo):
    repo.roles["bob"] = "admin"
    pull = judged(repo, "skip", by="olivia")
    assert "Confirm" in say(pull, "olivia", "/tdd waive test_silenced it hangs")
    assert "no command" in say(pull, "olivia", "/tdd confirm 1")
    pull.gate().click("bob", "Confirm")
    assert pull.bot_comment("Only olivia")
    assert pull.gate().conclusion == "failure"

    pull.gate().click("olivia", "Confirm")
    assert "it hangs" in pull.gate("success").summary


def test_an_override_is_for_admins_and_for_one_head(repo):
    repo.workflows_disabled = True
    pull = repo.open_pull(edit())
    settled(repo)
    assert "cannot be waived" in say(pull, "bob", "/tdd waive dispatch_refused Actions is down")
    assert "Only an admin" in say(pull, "bob", "/tdd override Actions is down")
    say(pull, "olivia", "/tdd override Actions is down")
    assert (pull.gate().conclusion, pull.gate().title) == ("success", "Overridden by olivia")

    pull.push(edit())
    assert pull.gate().conclusion == "action_required"


def test_anyone_with_write_access_asks_and_only_a_person_answers(repo):
    pull = repo.open_pull(edit(), by="claude[bot]")
    pull.assign("bob")
    play(repo.next_run(), "feature")
    say(pull, "claude[bot]", "/tdd ask Euros or dollars?\nThe spec says <b>both</b>.")
    say(pull, "alice", "/tdd ask Round up?")
    first, _ = questions_of(pull)
    assert first.startswith("@bob **Q1:**")
    assert "> Euros or dollars?\n> The spec says `<b>both</b>`." in first
    assert pull.gate().conclusion == "action_required"

    assert "is a bot" in say(pull, "claude[bot]", "/answer Q1 Euros")
    assert "Say which" in say(pull, "bob", "/answer Euros")
    say(pull, "bob", "/answer q1 Euros, “Always”\n/answer Q2: Yes")
    assert pull.gate().conclusion == "success"
    assert '"words":"Euros, “Always”"' in pull.gate().text


@pytest.mark.parametrize(
    ("files", "mentioned"),
    [
        (
            {".github/CODEOWNERS": "* @rita\n*.py @bob @acme/shop-team a@example.com\n"},
            "@bob @acme/shop-team ",
        ),
        (settings('owners = ["alice", "nobody"]'), "@olivia "),
    ],
)
def test_a_question_mentions_only_those_who_may_answer_it(make_repo, files, mentioned):
    pull = judged(make_repo(files), "removal")
    assert questions_of(pull)[0].startswith(mentioned + "**Q1:**")


def test_a_closed_pull_request_asks_nothing_and_asks_again_when_reopened(repo):
    pull = judged(repo, "removal")
    pull.close()
    assert "closed" in say(pull, "bob", "/tdd advance")
    assert "needs no answer" in questions_of(pull)[0]
    pull.reopen()
    settled(repo)
    assert (len(repo.runs), pull.gate().title) == (1, "Waiting for an answer to Q2")


def test_neither_closing_nor_pushing_gets_round_a_persons_question(repo):
    pull = judged(repo, "feature")
    say(pull, "bob", "/tdd ask Has legal seen this?")
    pull.close()
    settled(repo)
    pull.reopen()
    rejudged(pull, "feature")
    assert pull.gate().title == "Waiting for an answer to Q1"
