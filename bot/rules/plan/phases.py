"""How far one cycle's own evidence takes it."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from bot.rules.findings import Code, Finding
from bot.rules.model import digest
from bot.rules.plan import codes
from bot.rules.plan.contract import Cycle
from bot.rules.plan.evidence import CycleEvidence, Sensitivity, Sighting, Steering, Thaw
from bot.rules.referee.proofs.report import about_tests, count, gist

CyclePhase = Literal[
    "AWAITING_TEST",
    "AWAITING_PIN",
    "AWAITING_IMPL",
    "SENSITIVITY_REQUIRED",
    "AWAITING_REFACTOR",
    "CLOSED",
    "SKIPPED",
]
PHASES_IN_WORDS: dict[CyclePhase, str] = {
    "AWAITING_TEST": "waiting for its test",
    "AWAITING_PIN": "waiting for its pin",
    "AWAITING_IMPL": "red, waiting for its code",
    "SENSITIVITY_REQUIRED": "its test was never red",
    "AWAITING_REFACTOR": "open for refactoring",
    "CLOSED": "closed",
    "SKIPPED": "skipped",
}


class Step(NamedTuple):
    phase: CyclePhase
    needs: Finding


def step_before_green(cycle: Cycle, seen: CycleEvidence, steering: Steering) -> Step | None:
    """None once the targets have passed."""
    writing: CyclePhase = "AWAITING_PIN" if cycle.kind == "pin" else "AWAITING_TEST"
    if needs := _absence(cycle, seen):
        return Step(writing, needs)
    if _is_borrowed(cycle, seen, steering):
        fix = "Write this cycle's own test or case. If there is nothing to do, comment `/tdd skip REASON`."
        return Step(
            writing, _about(codes.AWAITING_TEST, seen.head, "passed before this cycle, as it is", fix)
        )
    if seen.is_green:
        return None
    if not (failing := [each for each in seen.head if each.outcome.status != "passed"]):
        fix = "Comment `/tdd advance --retry`."
        return Step(writing, codes.AWAITING_TEST.finding(f"Cycle {cycle.n} was not examined.", fix=fix))
    # After red, what stops the build is the code that is being written.
    was_red = cycle.kind != "pin" and (seen.red or steering.frozen) and came_first(seen, steering)
    if not was_red and (unloaded := [each for each in failing if not each.loaded]):
        return Step(writing, _about(codes.AWAITING_STUB, unloaded, "cannot be loaded"))
    if cycle.kind == "pin":
        return Step(writing, _about(codes.PIN_FAILS, failing, "fails, and a pin must pass"))
    if came_first(seen, steering):
        return Step("AWAITING_IMPL", _about(codes.AWAITING_IMPLEMENTATION, failing, "is red"))
    if passing := [each for each in seen.head if each not in failing]:
        return Step(writing, _about(codes.TARGETS_MIXED, passing, "passes, and the other targets fail"))
    code = ", ".join(path for attempt in seen.attempts[-1:] for path in attempt.code[:5])
    return Step(writing, _about(codes.CODE_DURING_RED, failing, f"fails, but came with code in {code}"))


def _is_borrowed(cycle: Cycle, seen: CycleEvidence, steering: Steering) -> bool:
    """A test that was there and passing does no cycle, unless the plan itself names it as a pin."""
    is_idle = seen.adopted if cycle.kind == "pin" else bool(seen.never_red) and not steering.frozen
    return seen.untouched and seen.is_green and bool(seen.head) and is_idle


def came_first(seen: CycleEvidence, steering: Steering) -> bool:
    """Some commit had the targets failing and none of their code, even one that has been squashed since."""
    failing = (each for each in seen.attempts if all(one.outcome.status == "failed" for one in each.targets))
    return bool(steering.frozen and steering.frozen.came_first) or any(not each.code for each in failing)


def _absence(cycle: Cycle, seen: CycleEvidence) -> Finding | None:
    if not seen.missing:
        idle = [each for each in seen.head if each.outcome.status in ("skipped", "absent")]
        unsteady = [each for each in seen.head if each.outcome.status == "flaky" and not seen.is_green]
        says = "does not run" if idle else "passes only some of the time"
        fix = "Make it run, with the same result each time."
        return _about(codes.AWAITING_TEST, idle or unsteady, says, fix) if idle or unsteady else None
    target = seen.missing[0].native
    if len(seen.candidates) > 1:
        message = f"{target} is not there, and {len(seen.candidates)} new tests could be it."
        return codes.SEVERAL_TARGETS.finding(message, detail="\n".join(seen.candidates))
    if seen.unloaded:
        return codes.AWAITING_STUB.finding(
            f"The tests cannot be loaded to find {target}.", detail=seen.unloaded
        )
    outcome = "passes on the code as it is" if cycle.kind == "pin" else "fails"
    fix = f"Write {target}, so that it {outcome}."
    return codes.AWAITING_TEST.finding(f"Cycle {cycle.n} has no test yet.", fix=fix)


def _about(code: Code, targets: Sequence[Sighting], says: str, fix: str | None = None) -> Finding:
    found = about_tests(code, [each.test for each in targets], says, gist(targets[0].outcome))
    return found.model_copy(update={"fix": fix or found.fix})


def doubts(seen: CycleEvidence) -> list[Finding]:
    """About targets that have shown neither a red nor that they can fail."""
    return [_insensitive(each) for each in seen.never_red if not each.caught]


def _insensitive(tried: Sensitivity) -> Finding:
    says = (
        f"was never red, and passes with each of {count(tried.tried, 'fault')} in the code that it calls"
        if tried.tried
        else "was never red, and calls no code that tddbot can break"
    )
    found = about_tests(codes.TARGET_INSENSITIVE, [tried.test], says)
    unaided = {"verb": None, "fix": "Have a maintainer accept it."}
    return found if tried.breakable else found.model_copy(update=unaided)


def step_after_green(
    cycle: Cycle, seen: CycleEvidence, has_moved_on: bool, cleared: Collection[str]
) -> Step | None:
    """None once the targets are known to check something."""
    if standing := [found for found in doubts(seen) if found.key not in cleared]:
        return Step("SENSITIVITY_REQUIRED", standing[0])
    noticing = [each for each in seen.never_red if each.caught]
    if cycle.kind == "pin" or not noticing or has_moved_on:
        return None
    tests = [each.test for each in noticing]
    needs = about_tests(
        codes.ALREADY_GREEN, tests, "passes without any new code", caught_in_words(noticing[0])
    )
    return Step("SENSITIVITY_REQUIRED", needs)


def caught_in_words(tried: Sensitivity) -> str:
    if not (fault := tried.caught):
        return "It was not seen to fail."
    how = "a wrong result" if fault.before == "its result" else f"{fault.after} in place of {fault.before}"
    return f"It fails with {how}, at {tried.path}:{fault.line}."


def thawed(seen: CycleEvidence) -> Iterator[Finding]:
    for thaw in seen.thaws:
        if says := _gave_way(thaw):
            says = f"was red in commit {thaw.commit[:7]}, and {says}"
            found = about_tests(codes.FROZEN_TEST_CHANGED, [thaw.test], says, gist(thaw.replay))
            # Not the commit, which a rebase renames.
            yield found.model_copy(update={"key": digest(found.code, thaw.test.name, thaw.test.content)})


def _gave_way(thaw: Thaw) -> str | None:
    """A test may be tidied, tightened, or follow a rename."""
    replay, revision = thaw.replay, thaw.revision
    if thaw.head.status == "absent":
        return "is gone"
    if replay is None:
        return "has changed since, and that commit can no longer be had"
    if revision and not revision.as_strict:
        return "checks less now"
    if replay.status == "passed":
        return None
    if revision and not revision.same_expectations:
        return "expects something else now"
    is_evaded = thaw.head.status == "passed" and (revision is None or replay.cause == "assertion")
    return "that version still fails" if is_evaded else None


def remarks(cycle: Cycle, seen: CycleEvidence, steering: Steering) -> Iterator[Finding]:
    tests = [each.test for each in seen.head]
    if not tests or _is_borrowed(cycle, seen, steering):
        return
    if seen.adopted:
        yield about_tests(
            codes.TARGET_ADOPTED, tests, f"is the target of cycle {cycle.n}, under another name"
        )
    was_red = came_first(seen, steering) and not (seen.red and seen.never_red)
    if cycle.kind in ("standard", "contract") and seen.is_green and not was_red:
        says = "passed before its cycle" if seen.never_red else "came with its code, and fails without it"
        yield about_tests(codes.RED_NOT_FIRST, tests, says)
    if cycle.kind == "pin" and seen.is_green and (red := seen.red):
        then, since = ([each.test.content for each in one.targets] for one in (red, seen.attempts[-1]))
        if then == since:
            yield about_tests(
                codes.PIN_NEEDED_CODE, tests, f"failed in {red.commit[:7]}, until the code changed"
            )
