"""The commands that steer a plan. None of them sets a phase: each adds a fact that phases are drawn from."""

from collections.abc import Collection

from bot.rules.commands import Typed, first_word
from bot.rules.config import suggest
from bot.rules.options import Options, options_in
from bot.rules.plan import codes, decide, events
from bot.rules.plan.contract import Cycle
from bot.rules.plan.fold import Planning, Run
from bot.rules.plan.reading import plan_path, read_target
from bot.rules.questions import Answered
from bot.rules.referee import trials
from bot.rules.referee.request import Command, Refusal, Request, ask, bounded, required

BLOCKER_KINDS = (
    "regression",
    "target_unfixable",
    "bad_red",
    "plan_defect",
    "tooling",
    "context_exhausted",
    "pre_existing_failure",
    "no_baseline_for_project",
)
MAX_ANNOTATIONS = 20

_PLAN = "/tdd plan PATH"
_TARGET = "/tdd target ID"
_SKIP = "/tdd skip REASON"
_ANNOTATE = "/tdd annotate KEY VALUE"
_NOTE = "/tdd note TEXT"
_BLOCKER = "/tdd blocker KIND DETAIL"
_ABANDON = "/tdd abandon REASON"
# tdd-cli's options about its own baseline and work tree, which mean nothing here.
_IDLE_VALUES = ("executor", "baseline-jobs", "reuse-max-age")
_IDLE_FLAGS = ("allow-dirty", "allow-undeclared", "baseline-all", "accept-baseline", "reuse-baselines")


def _options(text: str, valued: Collection[str] = (), flags: Collection[str] = ()) -> Options:
    try:
        return options_in(bounded(text), valued, flags)
    except ValueError as error:
        raise Refusal(str(error)) from None


def path_in(typed: Typed) -> str:
    """The file that a `plan` command names."""
    options = _options(typed.line, ("plan", *_IDLE_VALUES), _IDLE_FLAGS)
    try:
        return plan_path(required(options.given.get("plan") or options.text, "the plan's path", _PLAN))
    except ValueError as error:
        raise Refusal(str(error)) from None


def _plan(request: Request) -> list[str] | None:
    planning, path = request.state.part(Planning), path_in(request.typed)
    reading = decide.read(planning, path, request.files.get(path), request.pull)
    if reading.problem:
        raise Refusal(f"{reading.problem.message} {reading.problem.fix}")
    if reading.plan is None and planning.named == path:
        return [f"`{path}` is the plan already."]
    request.turn.record(events.PlanNamed(path=path, described=planning.described, by=request.login))
    request.turn.record(reading)
    if planning.run and reading.plan:
        return [f"`{planning.run.plan.path}` stays the plan until a person accepts this one."]
    return None


def _run(request: Request) -> Run:
    if run := request.state.part(Planning).run:
        return run
    raise Refusal(f"This pull request follows no plan. Name one with `{_PLAN}`.")


def _current(run: Run | None) -> int | None:
    return None if run is None else run.reached.cycle if run.reached else run.plan.cycles[0].n


def _cycle(request: Request, options: Options) -> Cycle:
    run = _run(request)
    number = options.given.get("cycle", str(_current(run)))
    if cycle := next((each for each in run.plan.cycles if str(each.n) == number), None):
        return cycle
    if "cycle" not in options.given:
        raise Refusal("Every cycle is done. Name one with `--cycle N`.")
    raise Refusal(f"The plan has no cycle “{number[:20]}”. `/tdd progress` lists them.")


def _target(request: Request) -> None:
    options = _options(request.typed.line, ["cycle"])
    cycle, run = _cycle(request, options), _run(request)
    if not cycle.targets:
        raise Refusal(f"Cycle {cycle.n} is a refactor cycle, and has no target.")
    seen = next((each for each in run.seen.evidence.cycles if each.n == cycle.n), None) if run.seen else None
    if seen and not seen.missing and not seen.adopted and run.seen_head == request.pull.head:
        raise Refusal(f"Cycle {cycle.n} has the test that its plan declares, and keeps it.")
    try:
        target = read_target(required(options.text, "the test's id", _TARGET), cycle, request.pull.config)
    except ValueError as error:
        raise Refusal(str(error)) from None
    request.turn.record(events.Targeted(by=request.login, cycle=cycle.n, target=target))


def _skip(request: Request) -> list[str]:
    options = _options(request.typed.text, ["reason", "cycle"])
    cycle, run = _cycle(request, options), _run(request)
    reason = required(options.given.get("reason") or options.text, "a reason", _SKIP)
    if reached := run.reached:
        is_green = reached.cycle == cycle.n and reached.phase == "AWAITING_REFACTOR" and cycle.targets
        if is_green or cycle.n in reached.closed:
            raise Refusal(f"Cycle {cycle.n} is green, so there is nothing left of it to skip.")
    request.turn.record(events.Skipped(by=request.login, cycle=cycle.n, reason=reason))
    return [f"Cycle {cycle.n} is skipped. A person must accept that before the check can pass."]


def _annotate(request: Request) -> None:
    options = _options(request.typed.text, ["key", "value", "cycle"])
    cycle, run = _cycle(request, options), _run(request)
    word, rest = first_word(options.given.get("key") or options.text)
    key = next((each for each in run.plan.annotation_keys if each.lower() == word), word)[:100]
    given = options.given.get("value") or (options.text if "key" in options.given else _options(rest).text)
    value = required(given, "a key and a value", _ANNOTATE)
    is_extra = key not in (*run.of(cycle.n).annotations, *run.plan.annotation_keys)
    if not key or (is_extra and len(run.of(cycle.n).annotations) >= MAX_ANNOTATIONS):
        raise Refusal(f"Write `{_ANNOTATE}`, with at most {MAX_ANNOTATIONS} keys of your own for a cycle.")
    request.turn.record(events.Annotated(by=request.login, cycle=cycle.n, key=key, value=value))


def _note(request: Request) -> None:
    text = required(_options(request.typed.text).text, "the note", _NOTE)
    cycle = _current(request.state.part(Planning).run)
    request.turn.record(events.Noted(by=request.login, cycle=cycle, text=text))


def _blocker(request: Request) -> None:
    options = _options(request.typed.text, ["kind", "detail"])
    kind, rest = first_word(options.given.get("kind") or options.text)
    if (kind := kind.replace("-", "_")) not in BLOCKER_KINDS:
        raise Refusal(f"Write `{_BLOCKER}`. {suggest(kind, BLOCKER_KINDS)}")
    given = options.given.get("detail") or (options.text if "kind" in options.given else _options(rest).text)
    detail, cycle = (
        required(given, "what is in the way", _BLOCKER),
        _current(request.state.part(Planning).run),
    )
    where = "" if cycle is None else f" in cycle {cycle}"
    number = ask(request, f"Blocked{where} (`{kind}`): {detail}")
    request.turn.record(
        events.Blocked(by=request.login, cycle=cycle, blocker=kind, detail=detail, question=number)
    )


def _pause(request: Request) -> None:
    if paused := request.state.part(Planning).paused:
        raise Refusal(f"{paused.by} has paused this already. A person comments `/tdd resume`.")
    options = _options(request.typed.text, ["reason"])
    request.turn.record(events.Paused(by=request.login, reason=options.given.get("reason") or options.text))
    trials.stop(request.turn)


def _resume(request: Request) -> None:
    options = _options(request.typed.text, ["note"], ["unblock", "accept-failures"])
    planning, note = request.state.part(Planning), options.given.get("note") or options.text
    questions = (request.state.questions[each.question] for each in planning.blockers)
    blocking = [each for each in questions if each.open and request.came_after(each.at)]
    is_excusing = "accept-failures" in options.given
    if is_excusing and not request.may_clear():
        raise Refusal("This is your own work. Ask another reviewer, or comment `/tdd override REASON`.")
    if not (planning.paused or blocking or is_excusing):
        raise Refusal("Nothing is paused or blocked. To answer a question, reply `/answer WORDS`.")
    for question in blocking:
        request.turn.record(Answered(number=question.asked.number, by=request.login, words=note or "Go on."))
    base = request.pull.merge_base if is_excusing else None
    request.turn.record(events.Resumed(by=request.login, note=note, excused_base=base))


def _sensitivity(request: Request) -> list[str] | None:
    reached = _run(request).reached
    if reached and reached.cycle is not None and reached.code == codes.ALREADY_GREEN.name:
        request.turn.record(events.Acknowledged(by=request.login, cycle=reached.cycle))
        return None
    if reached and reached.code == codes.TARGET_INSENSITIVE.name:
        return [f"tddbot has run the check, and the target did not fail. {codes.TARGET_INSENSITIVE.fix}"]
    return ["There is nothing to do: tddbot breaks the code itself for each target that was never red."]


def close_finished_cycle(request: Request) -> bool:
    """For `/tdd advance`. Only a cycle that was already seen to be green closes, once its sweep is clean."""
    run = request.state.part(Planning).run
    if run is None or run.reached is None or (cycle := run.reached.cycle) is None:
        return False
    if run.reached.code == codes.ALREADY_GREEN.name:
        request.turn.record(events.Acknowledged(by=request.login, cycle=cycle))
    elif run.reached.phase == "AWAITING_REFACTOR":
        request.turn.record(events.Advanced(by=request.login, cycle=cycle))
    return run.reached.code in (codes.ALREADY_GREEN.name, codes.AWAITING_REFACTOR.name)


def abandon(request: Request) -> list[str]:
    _run(request)
    options = _options(request.typed.text, ["reason", "run"])
    reason = required(options.given.get("reason") or options.text, "a reason", _ABANDON)
    request.turn.record(events.PlanAbandoned(by=request.login, reason=reason))
    return ["The plan is given up. A person must accept that before the check can pass."]


COMMANDS = (
    Command(
        "plan", _PLAN, "Freezes a plan, and follows it.", _plan, spellings=("run start", "plan register")
    ),
    Command("target", _TARGET, "Names the test that stands for a cycle's declared one.", _target),
    Command("skip", _SKIP, "Skips a cycle. A person must accept that.", _skip, spellings=("cycle skip",)),
    Command("annotate", _ANNOTATE, "Adds an annotation to a cycle.", _annotate),
    Command("note", _NOTE, "Adds a note to the log.", _note),
    Command("blocker", _BLOCKER, "Parks the pull request, and asks a person for help.", _blocker),
    Command(
        "sensitivity",
        "/tdd sensitivity",
        "Moves on from a target that was green already.",
        _sensitivity,
        options=("begin", "check", "end"),
    ),
    Command("pause", "/tdd pause [REASON]", "Stops judging until a person resumes.", _pause),
    Command(
        "resume",
        "/tdd resume [--accept-failures] [NOTE]",
        "Ends a pause, and answers every blocker.",
        _resume,
        needs_person=True,
    ),
    Command(
        "abandon",
        _ABANDON,
        "Stops the agent, or else gives up the plan. A person must accept that.",
        abandon,
        spellings=("run abandon",),
    ),
)
