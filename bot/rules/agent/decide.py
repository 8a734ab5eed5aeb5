"""Taking a run one step on: start a phase, commit what came back, or act on the referee's word."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.rules.agent import events, rulings
from bot.rules.agent.fold import Attempt, Drive, Driving
from bot.rules.agent.jobs import JOB_PREFIX, Phase
from bot.rules.agent.rulings import Hearing
from bot.rules.agent.task import Task
from bot.rules.effects import Address, Dispatch
from bot.rules.findings import Finding
from bot.rules.plan import events as plan
from bot.rules.probes import codes as probe_codes
from bot.rules.probes.answers import Criterion
from bot.rules.probes.events import PLAN, TASKS, CriteriaFrozen, ImplementerNamed
from bot.rules.probes.fold import Probing
from bot.rules.probes.outlook import Outlook, over_budget
from bot.rules.problems import NO_TESTS
from bot.rules.questions import Asked
from bot.rules.referee import trials
from bot.rules.referee.events import Approved, Continued, Pull
from bot.rules.referee.fold import Turn

APP = "tddbot"
_FIRST: dict[str, Phase] = {"direct": "direct", "refactor": "refactor"}
_PREFIXES = {"red": "test", "green": "feat", "refactor": "refactor", "direct": "chore"}
_REVIEWED = (probe_codes.REVIEW_VIOLATION.name, probe_codes.CRITERION_UNSUPPORTED.name)


def park(turn: Turn, text: str, *, by: str = APP, renews: bool = True, job: str | None = None) -> None:
    number = len(turn.state.questions) + 1
    turn.record(
        Asked(number=number, text=text[:4000], by=by), events.Parked(question=number, renews=renews, job=job)
    )
    turn.effects.append(Address(question=number))


def criteria_so_far(drive: Drive) -> tuple[Criterion, ...]:
    """The diff holds the work of earlier tasks too."""
    tasks = (task for task in drive.started.tasks if task.id in drive.done or task is drive.task)
    texts = dict.fromkeys(text for task in tasks for text in task.criteria or [task.title])
    return tuple(Criterion(id=f"T{nth}", text=text) for nth, text in enumerate(texts, 1))


def landed(turn: Turn, commit: str) -> None:
    """The App vouches for a family only while no one else's code is on the branch."""
    driving = turn.state.part(Driving)
    if driving.drive and (pushing := driving.drive.pushing) and pushing.back_to:
        turn.record(plan.Retracted(commits=tuple(driving.own_since(pushing.back_to, pushing.parent))))
    turn.record(events.Landed(commit=commit), Approved(by=APP, head=commit))
    own = driving.own_since(None, commit)
    attempts = [each.begun for drive in driving.drives for each in drive.attempts if each.commit in own]
    is_sole = bool(attempts) and attempts[0].on_no_code and all(each.agent.family for each in attempts)
    for family in sorted({each.agent.family for each in attempts if each.agent.family}):
        turn.record(ImplementerNamed(by=APP, family=family, is_attested=is_sole, head=commit))


@dataclass(frozen=True)
class Driver:
    turn: Turn
    pull: Pull
    drive: Drive
    heard: Hearing | None
    """None until the head has been judged."""
    probes: Outlook | None
    new_job: Callable[[], str]

    def step(self) -> bool:
        """Whether it changed anything, so that there may be another."""
        turn, drive, before = self.turn, self.drive, len(self.turn.events)
        is_waiting = any(not question.keys for question in turn.state.open_questions)
        if drive.pushing or drive.outdated == self.pull.head or is_waiting or self.heard is None:
            return False
        if drive.missed and drive.missed.refusal:
            self._park(f"GitHub would not take a commit: {drive.missed.refusal} Mend that.")
        elif attempt := drive.open_attempt:
            self._follow(attempt, self.heard)
        elif self.heard.judgement.problem and self.heard.judgement.problem.code != NO_TESTS.name:
            self._stall(self.heard.judgement.problem)
        else:
            self._go_on(self.heard)
        return len(turn.events) > before

    def _park(self, text: str) -> None:
        if self.drive.open_attempt:
            self.turn.record(events.Ruled(ruling="void"))
        park(self.turn, f"{text} Any answer has the agent go on, and `/tdd abandon REASON` stops it.")

    def _stall(self, problem: Finding) -> None:
        job = self.turn.state.trial.job if self.turn.state.trial else ""
        if any(parked.job == job for parked in self.drive.questions.values()):
            trials.abandon(self.turn)
        else:
            text = f"The commit could not be judged. {problem.message} {problem.fix} Then answer, to go on."
            park(self.turn, text, job=job)

    def _go_on(self, heard: Hearing) -> None:
        stage, task = self.drive.stage, self.drive.task
        if stage is None and task:
            self._begin(task, heard)
        elif stage is None:
            self._freeze_criteria()
            self.turn.record(events.Staged(stage="blind"))
        elif stage == "blind":
            self._end_or_repair()
        elif stage == "judge":
            self._weigh_review()
        else:
            self._attempt(stage, heard)

    def _begin(self, task: Task, heard: Hearing) -> None:
        row, current = heard.row(task), heard.progress.current if heard.progress else None
        faults = heard.faults(self.turn.state.cleared, may_be_red=True)
        broken = [found for found in faults if found.severity == "fail" and found.code != NO_TESTS.name]
        if task.cycle is not None and (row is None or row.is_done):
            self.turn.record(events.TaskDone(task=task.id))
        elif row and current and current is not row and current.needs:
            self._park(f"{current.needs.message} {current.needs.fix}")
        elif broken:
            self._park(f"The branch fails before {task.id} has begun. {broken[0].message} {broken[0].fix}")
        else:
            is_red = row.phase == "AWAITING_IMPL" if row else bool(heard.failing)
            is_green = row is not None and row.seen.is_green
            stage = "refactor" if is_green else _FIRST.get(task.mode, "green" if is_red else "red")
            self._stage(
                stage
                if stage != "refactor" or task.mode == "refactor" or self.drive.started.refactor
                else None
            )

    def _stage(self, stage: events.Stage | None) -> None:
        """None ends the task."""
        task = self.drive.task
        if stage or task is None:
            self.turn.record(events.Staged(stage=stage))
            return
        if task.cycle is not None:
            self.turn.record(plan.Advanced(by=APP, cycle=task.cycle))
        self.turn.record(events.TaskDone(task=task.id))

    def _after(self, stage: events.Stage, is_red: bool = False) -> events.Stage | None:
        started, task = self.drive.started, self.drive.task
        if task is None or stage == "refactor":
            return None
        if stage == "red":
            return "green" if is_red else None
        if stage != "judge" and started.judge and self.pull.config.bot.probes:
            return "judge"
        return "refactor" if started.refactor and task.mode in ("tdd", "e2e") else None

    def _attempt(self, phase: Phase, heard: Hearing) -> None:
        drive, turn = self.drive, self.turn
        ladder, failures = drive.started.ladders[phase], drive.failures[phase]
        rung = failures // self.pull.config.bot.agent.attempts
        if rung >= len(ladder):
            name, tried = drive.task.id if drive.task else "The repair", ", ".join(map(str, ladder))
            last = "\n\n".join(each[:1000] for each in drive.feedback[-3:])
            summary = f"{name} failed {phase} {failures} times, with {tried}. The latest:"
            self._park(f"{summary}\n\n{last}\n\nSay what to try.")
        elif not over_budget(turn.state, self.pull) and not turn.state.running:
            job, doubts = JOB_PREFIX + self.new_job(), tuple(found.key for found in heard.doubts)
            begun = events.Attempted(
                job=job,
                phase=phase,
                agent=ladder[rung],
                parent=self.pull.head,
                doubts=doubts,
                on_no_code=heard.has_no_code,
            )
            turn.record(Continued(job=job), begun)
            turn.effects.append(Dispatch(job=job))

    def _follow(self, attempt: Attempt, heard: Hearing) -> None:
        job, returned = self.turn.state.trial_of(attempt.begun.job), attempt.returned
        if attempt.commit:
            self._rule(attempt, heard)
        elif job and job.judgement is None:
            return
        elif job and job.judgement and (problem := job.judgement.problem):
            self._park(f"The agent could not run. {problem.message} {problem.fix}")
        elif returned and returned.question:
            self.turn.record(events.Ruled(ruling="void"))
            park(self.turn, returned.question, by=f"The agent ({attempt.begun.agent})", renews=False)
        elif returned is None or self.drive.missed or self.pull.head != attempt.begun.parent:
            self.turn.record(events.Ruled(ruling="void"))
        elif returned.patch:
            self._push(
                events.Pushing(parent=self.pull.head, message=self._message(attempt), patch=returned.patch)
            )
        else:
            self._reject(attempt, returned.fault or "", None)

    def _message(self, attempt: Attempt) -> str:
        task, phase = self.drive.task, attempt.begun.phase
        prefix = "fix" if phase == "green" and (task is None or task.mode == "hotfix") else _PREFIXES[phase]
        title = " ".join(task.title.split())[:100] if task else "meet the criteria in general"
        trailers = {
            "TDD-Task": task.id if task else None,
            "TDD-Phase": phase,
            "TDD-Agent": attempt.begun.agent,
        }
        return f"{prefix}: {title}\n\n" + "\n".join(
            f"{name}: {value}" for name, value in trailers.items() if value
        )

    def _push(self, pushing: events.Pushing) -> None:
        self.turn.record(pushing)
        self.turn.effects.append(events.Push())

    def _rule(self, attempt: Attempt, heard: Hearing) -> None:
        phase, task, problem = attempt.begun.phase, self.drive.task, heard.judgement.problem
        if problem and problem.code not in rulings.CAUSED_BY_A_PATCH:
            self._stall(problem)
        elif faults := rulings.faults_of(phase, task, heard, self.drive.doubts | self.turn.state.cleared):
            self._take_back(attempt, faults)
        else:
            row = heard.row(task)
            self.turn.record(events.Ruled(ruling="accepted"))
            self._stage(self._after(phase, row.phase == "AWAITING_IMPL" if row else bool(heard.failing)))

    def _take_back(self, attempt: Attempt, faults: list[Finding] | str) -> None:
        red = (
            self.drive.accepted("red")
            if attempt.begun.phase == "green" and rulings.blames_the_test(faults)
            else None
        )
        self._reject(attempt, rulings.in_words(faults), red or attempt)

    def _reject(self, attempt: Attempt, why: str, first: Attempt | None) -> None:
        """The commits from `first` on are reverted, unless someone has pushed since: then theirs stand."""
        turn, phase = self.turn, attempt.begun.phase
        is_optional = phase == "refactor"
        feedback = f"{phase.capitalize()} by {attempt.begun.agent} was not accepted. {why}"
        turn.record(events.Ruled(ruling="dropped" if is_optional else "failed", feedback=feedback))
        driving = turn.state.part(Driving)
        own = driving.own_since(first.begun.parent, self.pull.head) if first else []
        if first and own and driving.parents[own[-1]] == first.begun.parent:
            what = "red and green" if first is not attempt else phase
            message = f"revert: {what}, which was not accepted\n\nTDD-Reverts: {first.commit}"
            self._push(events.Pushing(parent=self.pull.head, message=message, back_to=first.begun.parent))
            phase = first.begun.phase
        self._stage(None if is_optional else phase)

    def _weigh_review(self) -> None:
        review, cleared = self.probes, self.turn.state.cleared
        standing = [
            f for f in (review.findings if review else ()) if f.severity != "note" and f.key not in cleared
        ]
        if faults := [found for found in standing if found.code in _REVIEWED]:
            self._take_back(self.drive.attempts[-1], faults)
        elif not standing and not (review and review.work):
            self._stage(self._after("judge"))

    def _freeze_criteria(self) -> None:
        frozen = self.turn.state.part(Probing).criteria.frozen.get(TASKS, ())
        texts = tuple(
            dict.fromkeys((*frozen, *(text for task in self.drive.started.tasks for text in task.criteria)))
        )
        if self.pull.config.bot.probes and texts != frozen:
            self.turn.record(CriteriaFrozen(source=TASKS, texts=texts))

    def _end_or_repair(self) -> None:
        """Only the run's own criteria are told to the agent. An issue's may be an outsider's words."""
        found, started = self.probes, self.drive.started
        if found and found.holds:
            return
        stands = found and any(
            each.code == probe_codes.PROBE_FAILED.name
            and each.severity == "fail"
            and each.key not in self.turn.state.cleared
            for each in found.findings
        )
        frozen = self.turn.state.part(Probing).criteria.frozen
        own = (*frozen.get(TASKS, ()), *frozen.get(PLAN, ()))
        failed = (
            [found.probes.criteria[held.sealed.criterion] for held in found.probes.counted]
            if found and stands
            else []
        )
        if texts := list(dict.fromkeys(each.text for each in failed if each.text.startswith(own))):
            feedback = (
                "The visible tests pass, but hidden ones show that these are not met in general:\n"
                + "\n".join(texts)
            )
            self.turn.record(events.Staged(stage="green", feedback=feedback))
            return
        self.turn.record(events.RunEnded(reason="Its tasks are done"))
        if started.stacked:
            stack = events.Stack(
                by=started.by, task=started.stacked, command=started.then, parent=self.pull.head
            )
            self.turn.effects.append(stack)
