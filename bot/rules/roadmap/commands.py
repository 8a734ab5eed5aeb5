"""The commands of a roadmap's issue."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from bot.rules.commands import Typed, first_word
from bot.rules.config import suggest
from bot.rules.effects import Present, Report
from bot.rules.model import digest
from bot.rules.people import among, why_not_a_person
from bot.rules.plan.reading import plan_path
from bot.rules.probes.commands import budget_reply, budget_wanted
from bot.rules.probes.criteria import MAX_CRITERIA
from bot.rules.probes.events import BudgetSet
from bot.rules.pull import clearing
from bot.rules.referee.request import Command, Refusal, Request, ask, bounded, required
from bot.rules.roadmap import declared, events
from bot.rules.roadmap.declared import Milestone, Unfit
from bot.rules.roadmap.fold import Roadmap, Step
from bot.rules.roadmap.schedule import Schedule

MAX_CLAIMS = 100
_SCOPE = re.compile(r"(?:^|\s)(?:--|[\u2013\u2014])scope-change\b[= ]*(.*)", re.I)
_CRITERION = "/tdd criterion add MILESTONE TEXT"
_QUOTES = '"“”„'


@dataclass(frozen=True)
class Desk:
    """What commands may ask of GitHub. Each answer is remembered, so deciding twice asks once."""

    home: str
    title: str
    body: str
    site: Callable[[str, str], events.Site | str]
    """Of a repository for a login, or why it cannot be used."""
    file: Callable[[str], bytes | None]
    tip: Callable[[int], str | None]
    ticks: list[bool] = field(default_factory=list)
    """One for each tick that was asked for: whether it is a sweep."""

    @property
    def outcome(self) -> str:
        return digest(*f"{self.title} \0 {self.body}".split())


def commands(desk: Desk) -> tuple[Command, ...]:
    def with_desk(run: Callable[[Request, Desk], list[str] | None]) -> Callable[[Request], list[str] | None]:
        def carry_out(request: Request) -> list[str] | None:
            if (request.state.part(Roadmap).begun is None) != (run is _start):
                raise Refusal(
                    "This roadmap has started already." if run is _start else "Comment `/tdd start` first."
                )
            try:
                return run(request, desk)
            except Unfit as unfit:
                raise Refusal("Nothing was changed. Mend these, and comment again.", *unfit.faults) from None

        return carry_out

    return (
        Command(
            "start",
            "/tdd start [FILE]",
            "Freezes the outcome, and opens the milestones.",
            with_desk(_start),
            True,
        ),
        Command("milestone", "/tdd milestone add YAML", "Adds milestones.", with_desk(_milestone)),
        Command(
            "criterion",
            _CRITERION,
            "Adds a criterion. `reword MILESTONE N TEXT` changes one.",
            with_desk(_criterion),
        ),
        Command(
            "schedule",
            "/tdd schedule",
            "Explains what comes next.",
            with_desk(_present("schedule")),
            options=(),
        ),
        Command(
            "progress",
            "/tdd progress",
            "Gives the burn-down and any stalls.",
            with_desk(_present("burndown")),
            options=(),
        ),
        Command(
            "tick", "/tdd tick", "Starts what is next, and checks a sample.", with_desk(_tick), options=()
        ),
        Command(
            "sweep", "/tdd sweep", "Checks every done milestone that is stale.", with_desk(_tick), options=()
        ),
        Command(
            "claim",
            "/tdd claim declare FILE",
            "Freezes a claim. Also `list`, and `expire ID WHY`.",
            with_desk(_claim),
        ),
        Command(
            "pause",
            "/tdd pause [MILESTONE]",
            "Stops work on the roadmap, or on one milestone.",
            with_desk(_hold),
        ),
        Command("resume", "/tdd resume [MILESTONE]", "Ends a pause.", with_desk(_hold), True),
        Command("ask", "/tdd ask [MILESTONE] QUESTION", "Parks until a person answers.", with_desk(_ask)),
        Command("answer", "/answer [Q2] WORDS", "Answers a question.", with_desk(_answer), True),
        Command(
            "budget", "/tdd budget [AMOUNT]", "Shows or sets the roadmap's budget.", with_desk(_budget), True
        ),
    )


def _text_of(desk: Desk, typed_path: str) -> str:
    try:
        path = plan_path(typed_path)
        raw = desk.file(path)
        if raw is None:
            raise Unfit([f"The default branch has no file `{path}`."])
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Unfit(["The file is not UTF-8. Save it as that."]) from None
    except ValueError:
        raise Unfit(["Give the path of a file on the default branch, as in `docs/roadmap.yml`."]) from None


def _start(request: Request, desk: Desk) -> None:
    text = _text_of(desk, request.typed.line) if request.typed.line else desk.body
    block = declared.block_in(text, "milestones") or (text if request.typed.line else None)
    if block is None:
        raise Unfit(
            ["The issue has no code block labelled `milestones`. Add one, or name a file: `/tdd start FILE`."]
        )
    added = _admitted(request, desk, block, None)
    request.turn.record(events.Begun(by=request.said.actor, outcome=desk.outcome, title=desk.title), *added)


def _admitted(request: Request, desk: Desk, text: str, reason: str | None) -> list[events.MilestoneAdded]:
    new, faults = declared.read_milestones(text, desk.home)
    known = [step.milestone for step in request.state.part(Roadmap).steps.values()]
    sites = {name: desk.site(name, request.login) for name in dict.fromkeys(each.repository for each in new)}
    unread = [fault.split()[1].rstrip(":") for fault in faults]
    faults += [
        f
        for f in declared.faults_of_order([*known, *new])
        if not any(f" on {name}, " in f for name in unread)
    ]
    if faults := [*faults, *(site for site in sites.values() if isinstance(site, str))]:
        raise Unfit(faults)
    return list(_added(request.login, new, sites, reason))


def _added(
    by: str, new: Sequence[Milestone], sites: Mapping[str, events.Site | str], reason: str | None
) -> Iterator[events.MilestoneAdded]:
    for each in new:
        if isinstance(site := sites[each.repository], events.Site):
            yield events.MilestoneAdded(by=by, milestone=each, site=site, scope_change=reason)


def _scoped(request: Request, text: str) -> tuple[str, str | None]:
    """The text without `--scope-change REASON`, which runs to the end of its line, and that reason."""
    found = _SCOPE.search(bounded(text))
    reason = found[1].strip().strip(_QUOTES) if found else None
    why = why_not_a_person(request.said.actor, request.pull.config.bot.agents)
    if why and request.pull.config.bot.roadmap.start == "agent":
        raise Refusal(f"An agent is given this text, so only a person can add to it, and {why}.")
    if not request.state.part(Roadmap).has_closed_any:
        return _SCOPE.sub("", text, count=1), None
    if not reason or reason == "REASON":
        raise Refusal(
            "Criteria have begun to close, so the count only falls. A person can add `--scope-change REASON`."
        )
    if why:
        raise Refusal(f"Only a person can change the scope, and {why}.")
    return _SCOPE.sub("", text, count=1), reason


def _milestone(request: Request, desk: Desk) -> None:
    word, rest = first_word(request.typed.text)
    if word != "add" or not rest:
        raise Refusal(
            "Write `/tdd milestone add`, and under it the milestone's id, title and criteria in YAML."
        )
    text, reason = _scoped(request, request.typed.text[len(request.typed.text.split()[0]) :])
    request.turn.record(*_admitted(request, desk, re.sub(r"(?m)^ *(```|~~~).*$", "", text), reason))


def _step(request: Request, name: str) -> Step:
    steps = request.state.part(Roadmap).steps
    if step := next((each for each in steps.values() if each.id.lower() == name), None):
        return step
    raise Refusal(f"There is no milestone “{name[:40]}”. {suggest(name, list(steps)[:20])}")


def _criterion(request: Request, desk: Desk) -> None:
    verb, rest = first_word(request.typed.text)
    if verb not in ("add", "reword"):
        raise Refusal(f"Write `{_CRITERION}`, or `/tdd criterion reword MILESTONE N TEXT`.")
    rest, reason = _scoped(request, rest)
    name, text = first_word(rest)
    step = _step(request, name)
    index = len(step.milestone.criteria)
    if verb == "reword":
        number, text = first_word(text)
        if number not in map(str, range(1, index + 1)):
            raise Refusal(f"Say which of the {index} criteria of {step.id}, by its number.")
        index = int(number) - 1
    text = " ".join(required(text, "its words", _CRITERION).split())
    text = text[1:-1] if re.fullmatch(f"[{_QUOTES}][^{_QUOTES}]+[{_QUOTES}]", text) else text
    if step.is_done or step.unweighed:
        raise Refusal(f"{step.id} has been merged. Add a milestone instead: `/tdd milestone add`.")
    if index >= MAX_CRITERIA or len(text) > 1000 or text in step.milestone.criteria:
        raise Refusal(
            f"A milestone has at most {MAX_CRITERIA} criteria, all different, of up to 1,000 characters."
        )
    _require_access(request, desk, step.milestone.repository)
    request.turn.record(
        events.CriterionSet(by=request.login, milestone=step.id, index=index, text=text, scope_change=reason)
    )


def _require_access(request: Request, desk: Desk, repository: str) -> events.Site:
    if isinstance(site := desk.site(repository, request.login), str):
        raise Refusal(site)
    return site


def _present(report: Report) -> Callable[[Request, Desk], None]:
    return lambda request, _: request.turn.effects.append(Present(said=request.said.id, report=report))


def _tick(request: Request, desk: Desk) -> None:
    desk.ticks.append(request.typed.name == "sweep")


def _claim(request: Request, desk: Desk) -> None:
    (verb, rest), claims = first_word(request.typed.text), request.state.part(Roadmap).claims
    if verb == "list":
        _present("claims")(request, desk)
    elif verb == "declare" and rest:
        _declare(request, desk, _text_of(desk, rest.partition("\n")[0]))
    elif verb == "expire":
        name, reason = first_word(rest)
        live = [each for each, lesson in claims.items() if not lesson.expired]
        if why := why_not_a_person(request.said.actor, request.pull.config.bot.agents):
            raise Refusal(f"Only a person can end a claim, and {why}.")
        if (claim := next((each for each in live if each.lower() == name), None)) is None:
            raise Refusal(f"No claim “{name[:40]}” is in force. `/tdd claim list` gives them.")
        reason = required(reason, "a reason", "/tdd claim expire ID WHY")
        request.turn.record(events.ClaimExpired(claim=claim, reason=f"{request.login} ended it: {reason}"))
    else:
        raise Refusal("Write `/tdd claim declare FILE`, `/tdd claim list` or `/tdd claim expire ID WHY`.")


def _declare(request: Request, desk: Desk, text: str) -> None:
    claim, claims = declared.read_claim(text, desk.home), request.state.part(Roadmap).claims
    if claim.id in claims and not claims[claim.id].expired:
        raise Refusal(
            f"The claim {claim.id} is frozen. To change it, first comment `/tdd claim expire {claim.id} WHY`."
        )
    if sum(not lesson.expired for lesson in claims.values()) >= MAX_CLAIMS:
        raise Refusal(f"{MAX_CLAIMS} claims are in force already. Let one expire.")
    site = _require_access(request, desk, claim.repository)
    frozen = {"commit": desk.tip(site.id) or "", "hash": digest(claim.model_dump_json())}
    request.turn.record(events.ClaimDeclared(by=request.login, claim=claim, site=site.id, **frozen))


def _hold(request: Request, desk: Desk) -> None:
    words, is_paused = request.typed.words, request.typed.name == "pause"
    step = _step(request, words[0]) if words else None
    if (step or request.state.part(Roadmap)).is_paused == is_paused:
        raise Refusal(
            f"{step.id if step else 'The roadmap'} is {'paused already' if is_paused else 'not paused'}."
        )
    request.turn.record(
        events.Held(by=request.login, milestone=step.id if step else None, is_paused=is_paused)
    )


def _ask(request: Request, desk: Desk) -> None:
    name, rest = first_word(request.typed.text)
    step = next(
        (each for each in request.state.part(Roadmap).steps.values() if each.id.lower() == name), None
    )
    text = required(rest if step else request.typed.text, "your question", "/tdd ask QUESTION")
    number = ask(request, f"{step.id}: {text}" if step else text)
    request.turn.record(events.Raised(question=number, milestone=step.id if step else None, about="words"))


def _answer(request: Request, desk: Desk) -> None:
    """Nobody declares their own milestone done, and only those who can write there have a say."""
    question, words = clearing.question_and_words(request)
    roadmap = request.state.part(Roadmap)
    step = roadmap.steps.get(roadmap.raised[question.asked.number].milestone or "")
    if step and question.keys:
        _require_access(request, desk, step.milestone.repository)
        own = [login for report in step.unweighed[:1] for login in report.involved]
        if first_word(words)[0].startswith("accept") and among(request.login, own):
            raise Refusal(
                "You opened or pushed to that pull request, so you cannot accept it. Ask another reviewer."
            )
    clearing.answer(request)


def _budget(request: Request, desk: Desk) -> list[str]:
    schedule = Schedule(request.state, request.pull.config)
    if (budget := budget_wanted(request.typed.line, schedule.budget)) != schedule.budget:
        request.turn.record(BudgetSet(by=request.login, budget=budget))
    return [budget_reply(schedule.roadmap.spent, budget)]


def for_roadmap(typed: Typed, milestone: str) -> str | None:
    """A command given on a milestone's own issue, as the roadmap takes it."""
    if typed.name in ("pause", "resume"):
        return f"/tdd {typed.name} {milestone}"
    return {"ask": f"/tdd ask {milestone} {typed.text}", "answer": f"/answer {typed.text}"}.get(typed.name)
