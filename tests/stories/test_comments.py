"""Commands as people really type them, and who may give them."""

from tests.stories.jobs import judged, say, settled


def test_a_command_gets_a_reaction_and_a_typo_a_suggestion(repo):
    pull = judged(repo, "feature")
    understood, typo = pull.comment("bob", "/tdd status"), pull.comment("bob", "/tdd advnace")
    assert (understood.reaction(), typo.reaction()) == ("+1", "confused")
    assert pull.bot_comment(f"@bob Commit {pull.head[:7]}: Passed.")
    assert pull.bot_comment("Did you mean `/tdd advance [--retry]`?")
    assert "`/tdd waive CODE REASON`" in say(pull, "bob", "/tdd")
    assert "--rerty" in say(pull, "bob", "/tdd advance --rerty")
    assert len(repo.runs) == 1


def test_quoted_and_fenced_commands_are_left_alone(repo):
    pull = judged(repo, "feature")
    comments = [
        pull.comment("bob", text)
        for text in (
            "> /tdd advance --retry\n\nWhy did this not work?",
            "Next, type:\n```\n/tdd advance --retry\n```\nand wait.",
        )
    ]
    settled(repo)
    assert [comment.reactions for comment in comments] == [[], []]
    assert (len(repo.runs), len(pull.bot_comments)) == (1, 1)


def test_an_edit_is_never_a_command(repo):
    pull = judged(repo, "skip")
    comment = pull.comment("bob", "/tdd advance --retry\nlooks god")
    comment.reaction()
    comment.edit("/tdd advance --retry\nlooks good")
    pull.comment("olivia", "Thanks!").edit("/tdd ask Was this me?", by="alice")
    settled(repo)
    assert (len(repo.runs), len(pull.bot_comments)) == (2, 1)


def test_the_right_comes_from_the_permission_not_the_association(repo):
    repo.roles |= {"max": "maintain", "tina": "triage"}
    pull = judged(repo, "feature")
    assert "write access" in say(pull, "tina", "/tdd advance --retry")
    assert len(repo.runs) == 1
    assert say(pull, "max", "/tdd advance --retry") is None
    assert len(repo.runs) == 2


def test_a_stranger_cannot_keep_the_app_talking(repo):
    pull = judged(repo, "feature")
    replies = [say(pull, "rita", "/tdd help") for _ in range(5)]
    assert [bool(reply) for reply in replies] == [True, True, True, False, False]


def test_a_reply_that_github_refuses_does_not_hold_up_the_command(repo):
    pull = judged(repo, "skip")
    repo.fail_next("reactions/create-for-issue-comment", 403, "Issue is locked", times=100)
    say(pull, "bob", "/tdd waive test_silenced it hangs")
    assert pull.gate().conclusion == "success"


def test_an_answer_with_nothing_parked_is_left_to_other_bots(repo):
    pull = judged(repo, "skip")
    answers = [pull.comment("bob", "/answer accept it hangs"), pull.comment("rita", "/answer Q1 42")]
    settled(repo)
    assert ([each.reactions for each in answers], len(pull.bot_comments)) == ([[], []], 1)


def test_the_reaction_does_not_wait_for_the_work(repo):
    pull = judged(repo, "skip")
    stall = repo.stall_next("actions/create-workflow-dispatch")
    command = pull.comment("bob", "/tdd advance --retry")
    repo.github.wait_until(lambda: stall.hits)
    assert command.reactions == ["+1"]


def test_a_review_gives_commands_and_answers_but_clears_nothing(repo):
    pull = judged(repo, "removal", by="olivia")
    pull.review("bob", None)
    pull.review("bob", "Looks fine.\n/tdd status")
    assert pull.bot_comment("@bob Commit")
    # The admin's review must not pass for her button.
    pull.review("olivia", "/answer accept")
    in_thread = pull.comment_in_thread("bob", "/answer accept")
    settled(repo)
    assert in_thread.reactions == ["confused"]
    assert "Post it as a new comment" in pull.bot_comment("@olivia That did not count").body
    assert "Press “Accept Q1”" in pull.bot_comment("@bob That did not count").body
    assert pull.gate().conclusion == "action_required"

    assert pull.comment_in_thread("bob", "/tdd ask Why this line?").reaction() == "+1"
    assert "Why this line?" in pull.bot_comment("**Q2:**").body
    assert (
        pull.comment_in_thread("bob", "/answer Q2 It is needed\n/answer Q1 reject Keep it").reaction() == "+1"
    )
    assert '"words":"It is needed"' in pull.gate("failure").text


def test_an_edit_that_overtakes_its_comment_does_not_cancel_the_command(repo):
    pull = judged(repo, "skip")
    repo.webhooks.hold("issue_comment")
    with repo.github.changing():
        pull.comment("bob", "/tdd waive test_silenced it hnags").edit("/tdd waive test_silenced it hangs")
    repo.webhooks.release(reverse=True)
    assert "it hnags" in pull.gate("success").summary
