"""The commands about probes, families and budgets."""

import re

from bot.rules.commands import first_word
from bot.rules.config import Budget, suggest
from bot.rules.model_names import IMPLEMENTERS
from bot.rules.probes import events
from bot.rules.probes.budget import Spending, Used, amount, used
from bot.rules.probes.fold import Probing
from bot.rules.probes.outlook import budget_of, is_on, outlook
from bot.rules.referee.request import Command, Refusal, Request, required

_DISPUTE = "/tdd dispute [C2] WHY"
_BUDGET = "/tdd budget [AMOUNT dollars|tokens|minutes]"
_NUMBER = r"(\d{1,3}(?:[,_]\d{3}){1,3}|\d{1,10})(\.\d{1,6})?\s*([km]\b)?"
_AMOUNT = re.compile(rf"\${_NUMBER}(?: ?(?:dollars?|usd))?|{_NUMBER}\s*(dollar|usd|token|minute|min)s?", re.A)
_LIMITS = {None: "dollars", "dollar": "dollars", "usd": "dollars", "token": "tokens"}


def _implementer(request: Request) -> list[str] | None:
    family, _ = first_word(request.typed.line)
    if family not in IMPLEMENTERS:
        raise Refusal(f"Write `/tdd implementer FAMILY`. {suggest(family, IMPLEMENTERS)}")
    is_attested = not request.pull.involves(request.login)
    request.turn.record(events.ImplementerNamed(by=request.login, family=family, is_attested=is_attested))
    if is_attested:
        return None
    return [
        ("" if family == "human" else f"No model of {family} will test this. ")
        + "It is your own work, so only a reviewer, or `families` under [bot.probes], can settle its family."
    ]


def _dispute(request: Request) -> None:
    state = request.state
    counted = (
        outlook(state, request.pull, None).probes.counted
        if is_on(state, request.pull) and state.trial
        else []
    )
    failing = list(dict.fromkeys(held.sealed.criterion for held in counted))
    if not failing:
        raise Refusal("No blind probe fails on this commit.")
    if not state.part(Probing).criteria.are_binding:
        raise Refusal("These probes only advise and block nothing, so there is nothing to dispute.")
    word, reason = first_word(request.typed.text)
    if not re.fullmatch(r"c\d+", word):
        word, reason = "", request.typed.text
    elif word.upper() not in failing:
        raise Refusal(f"No probe of {word.upper()} fails. Those of {', '.join(failing)} do.")
    reason, probing = required(reason, "a reason", _DISPUTE), state.part(Probing)
    diff = probing.now.outline.diff if probing.now.outline else request.pull.head
    fresh = [each for each in ([word.upper()] if word else failing) if not _is_disputed(probing, each, diff)]
    if not fresh:
        raise Refusal("That has been disputed already.")
    for criterion in fresh:
        probes = tuple(held.sealed.id for held in counted if held.sealed.criterion == criterion)
        request.turn.record(
            events.Disputed(by=request.login, criterion=criterion, probes=probes, reason=reason, diff=diff)
        )


def _is_disputed(probing: Probing, criterion: str, diff: str) -> bool:
    standing = (
        each for each in probing.disputes if not all(probing.probes[one].retired for one in each.probes)
    )
    return any((each.criterion, each.diff) == (criterion, diff) for each in standing)


def _budget(request: Request) -> list[str]:
    before = budget_of(request.state, request.pull)
    if (budget := budget_wanted(request.typed.line, before)) != before:
        request.turn.record(events.BudgetSet(by=request.login, budget=budget))
    return [budget_reply(used([request.state.part(Spending)]), budget)]


def budget_wanted(typed: str, budget: Budget) -> Budget:
    line = " ".join(typed.lower().split())
    limits = dict(map(_limit, _AMOUNT.finditer(line)))
    if re.sub(r"\band\b|[\s,.!]", "", _AMOUNT.sub("", line)) or not all(limits.values()):
        raise Refusal(
            "Give an amount above zero with its unit, as in `/tdd budget 20 dollars` or `3M tokens`."
        )
    return Budget.model_validate(dict(budget) | limits)


def budget_reply(spent: Used, budget: Budget) -> str:
    parts = (f"{amount(name, getattr(spent, name))} of {amount(name, limit)}" for name, limit in budget)
    return f"Used: {'; '.join(parts)}."


def _limit(found: re.Match[str]) -> tuple[str, float]:
    whole, fraction, scale = found.groups()[:3] if found[1] else found.groups()[3:6]
    value = float(re.sub("[,_]", "", whole) + (fraction or "")) * {"k": 1e3, "m": 1e6}.get(scale or "", 1)
    name = _LIMITS.get(found[7], "minutes")
    return name, round(value) if name == "tokens" else value


def renew(request: Request) -> bool:
    """For `/tdd advance`: try again whatever a model or a probe job failed at."""
    probing, trial = request.state.part(Probing), request.state.trial
    sequel = trial.sequel if trial else None
    is_stalled = bool(probing.now.stalls or probing.rationed or (sequel and sequel.stalled))
    if is_stalled:
        request.turn.record(events.Renewed())
    return is_stalled


COMMANDS = (
    Command("dispute", _DISPUTE, "Takes a failing blind probe to a person.", _dispute),
    Command(
        "implementer",
        "/tdd implementer FAMILY",
        "Says which model family wrote this change.",
        _implementer,
        needs_person=True,
    ),
    Command("budget", _BUDGET, "Shows or sets what probes and judges may cost.", _budget, needs_person=True),
)
