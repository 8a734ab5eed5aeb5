"""The commands by which people decide: answers, waivers and overrides."""

import re

from bot.rules.commands import first_word
from bot.rules.pull.standing import standing
from bot.rules.questions import Answered, Choice, Question
from bot.rules.referee.events import Cleared, Overridden, Proposed
from bot.rules.referee.request import Refusal, Request, bounded, required

WAIVE_USAGE = "/tdd waive CODE REASON"
OVERRIDE_USAGE = "/tdd override REASON"

_LABEL = re.compile(r"q(\d{1,6})", re.ASCII)
_CHOICES: dict[str, Choice] = {
    "accept": "accept",
    "accepted": "accept",
    "reject": "reject",
    "rejected": "reject",
}
UNATTESTED = "That did not count, because GitHub does not say whether a person or an App wrote a review."
_OWN_WORK = "This is your own work, and an agent could be commenting with your token."


def answer(request: Request) -> None:
    question, words = question_and_words(request)
    choice = None
    if question.keys:
        word, words = first_word(words)
        choice = _CHOICES.get(word)
        if choice is None:
            raise Refusal(
                f"{question.label} is still open. Reply `/answer {question.label} accept WHY`"
                f" or `/answer {question.label} reject WHY`: no other words decide a finding."
            )
        if choice == "accept" and (not request.may_clear() or request.said.in_review):
            why = UNATTESTED if request.said.in_review else _OWN_WORK
            raise Refusal(f"{why} Press “Accept {question.label}” on the {request.pull.check_name} check.")
        _require_shown(request, question.keys)
    else:
        required(words, "your answer", "/answer WORDS")
    answered = Answered(number=question.asked.number, by=request.login, words=bounded(words), choice=choice)
    if not question.asked.for_reviewer:
        request.turn.record(answered)
    elif request.said.in_review:
        raise Refusal(f"{UNATTESTED} Post it as a new comment in this conversation.")
    else:
        _decide(request, answered)


def is_for_another_bot(request: Request) -> bool:
    """Others use the word too, so an `/answer` is ours only if it can be about one of our questions."""
    label = _LABEL.fullmatch(first_word(request.typed.text)[0])
    is_ours = request.state.open_questions or (label and int(label[1]) in request.state.questions)
    return request.typed.name == "answer" and not is_ours


def question_and_words(request: Request) -> tuple[Question, str]:
    word, rest = first_word(request.typed.text)
    waiting = request.state.open_questions
    labels = ", ".join(each.label for each in waiting)
    label = _LABEL.fullmatch(word)
    if label and int(label[1]) in request.state.questions:
        question = request.state.questions[int(label[1])]
    elif not waiting:
        raise Refusal("No question is left open.")
    elif label:
        raise Refusal(f"There is no {word.upper()}. Open now: {labels}.")
    else:
        earlier = [each for each in waiting if request.came_after(each.at)]
        if len(earlier) > 1:
            raise Refusal(f"{labels} are open. Say which, as in `/answer {earlier[0].label} ...`.")
        question, rest = (earlier or waiting)[0], request.typed.text
    if question.answer:
        raise Refusal(f"{question.answer.by} has already answered {question.label}.")
    if question.withdrawn:
        raise Refusal(f"{question.label} needs no answer: {question.withdrawn}.")
    if not request.came_after(question.at):
        raise Refusal(f"{question.label} was asked after you wrote that. Read it, then answer again.")
    return question, rest


def waive(request: Request) -> None:
    code, reason = first_word(request.typed.text)
    # `test-removed`, and `"test removed"` from a keyboard that hides its underscore.
    if quoted := re.match(r'["“]([\w -]+)["”]\s*(.*)', request.typed.text, re.S):
        code, reason = quoted[1].lower(), quoted[2]
    code = re.sub("[- ]", "_", code)
    trial, now = request.state.trial, standing(request.state, request.pull)
    if trial is None or trial.judgement is None:
        raise Refusal("There is no verdict on this commit yet. Wait for it, then comment again.")
    blocking = now.raised
    keys = tuple(found.key for found in blocking if found.code == code)
    if not keys:
        if code in [found.code for found in (now.judgement.problem, now.judgement.unfinished) if found]:
            raise Refusal(f"`{code}` cannot be waived. An admin can comment `{OVERRIDE_USAGE}`.")
        codes = ", ".join(f"`{name}`" for name in dict.fromkeys(found.code for found in blocking))
        raise Refusal(
            f"Write `{WAIVE_USAGE}` with one of: {codes}." if codes else "No finding is left to waive."
        )
    reason = required(reason, "a reason", WAIVE_USAGE)
    _require_shown(request, set(keys))
    _decide(request, Cleared(by=request.login, reason=reason, code=code, keys=keys))


def override(request: Request) -> None:
    trial = request.state.trial
    if request.role != "admin":
        raise Refusal(f"Only an admin can override. To clear one kind of finding, use `{WAIVE_USAGE}`.")
    if trial is None or trial.judgement is None:
        raise Refusal(
            "There is no verdict on this commit to override. If its run is stuck, cancel that first."
        )
    if standing(request.state, request.pull).status == "pass":
        raise Refusal("This commit passes already.")
    reason = required(request.typed.text, "a reason", OVERRIDE_USAGE)
    if not request.came_after(trial.shown_at):
        raise Refusal("The verdict came after you wrote that. Read it, then comment again.")
    _decide(request, Overridden(job=trial.job, by=request.login, reason=reason))


def confirm(request: Request) -> None:
    """The button that follows an admin's comment on their own work."""
    proposal = request.state.proposal
    if proposal is None or request.typed.line != str(proposal.number):
        raise Refusal("That button is out of date. Reload the check.")
    if request.login != proposal.decision.by or request.role != "admin":
        raise Refusal(f"Only {proposal.decision.by} can confirm that, as an admin.")
    request.turn.record(proposal.decision)


def _decide(request: Request, decision: Cleared | Overridden | Answered) -> None:
    if request.may_clear():
        request.turn.record(decision)
        return
    request.turn.record(Proposed(number=request.state.proposals + 1, decision=decision))
    raise Refusal(f"{_OWN_WORK} Press “Confirm” on the {request.pull.check_name} check to make it count.")


def _require_shown(request: Request, keys: set[str]) -> None:
    if not all(request.came_after(request.state.shown_at.get(key)) for key in keys):
        raise Refusal("Some of those findings came after you wrote that. Read them, then comment again.")
