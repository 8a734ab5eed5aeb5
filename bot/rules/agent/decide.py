"""Taking a run one step on: start a phase, commit what came back, or act on the referee's word."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.rules.agent import blind, commits, events, rulings
from bot.rules.agent.commits import APP
from bot.rules.agent.fold import Attempt, Drive, Driving
from bot.rules.agent.jobs import JOB_PREFIX, Phase
from bot.rules.agent.rulings import Hearing
from bot.rules.agent.task import Task
from bot.rules.effects import Address, Dispatch
from bot.rules.findings import Finding
from bot.rules.plan import events as plan
from bot.rules.probes import codes as probe_codes
from bot.rules.probes.answers import Criterion
from bot.rules.probes.outlook import Outlook, over_budget
from bot.rules.problems import NO_TESTS
from bot.rules.questions import Asked
from bot.rules.referee import trials
from bot.rules.referee.events import Continued, Pull
from bot.rules.referee.fold import Turn

_FIRST: dict[str, Phase] = {"direct": "direct", "refactor": "refactor"}
_REVIEWED = (probe_codes.REVIEW_VIOLATION.name, probe_codes.CRITERION_UNSUPPORTED.name)


def park(turn: Turn, text: str, *, by: str = APP, renews: bool = True, job: str | None = None) -> None:
    number = len(turn.state.questions) + 1
    turn.record(
        Asked(number=number, text=text[:4000], by=by), events.Parked(question=number, renews=renews, job=job)
    )
    turn.effects.append(Address(question=number))


def criteria_so_far(drive: Drive) -> tuple[Criterion, ...]:
    """The diff holds the work of earlier tasks too."""
    texts = dict.fromkeys(text for task in drive.tasks_so_far for text in task.criteria or [task.title])
    return tuple(Criterion(id=f"T{nth}", text=text) for nth, text in enumerate(texts, 1))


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
        if drive.pushing or turn.now < (drive.lag_ends_at or 0) or is_waiting or self.heard is None:
            return False
        if drive.refusal:
            self._park(f"GitHub would not take a commit: {drive.refusal} Mend that.")
        elif reason := commits.why_not_on(self.pull):
            turn.record(events.RunEnded(reason=reason.rstrip(".")))
            trials.stop(turn)
        elif drive.owed and drive.owed.parent == self.pull.head:
            self._push(drive.owed)
        elif attempt := drive.open_attempt:
            self._follow(attempt, self.heard)
        elif self.heard.judgement.problem and self.heard.judgement.problem.code != NO_TESTS.name:
            self._stall(self.heard.judgement.problem)
        else:
            self._go_on(self.heard)
        return len(turn.events) > before

    @property
    def _excused(self) -> set[str]:
        return self.drive.doubts | self.turn.state.cleared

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
            blind.freeze_criteria(self.turn, self.pull, self.drive)
            self.turn.record(events.Staged(stage="blind"))
        elif stage == "blind":
            self._end_or_repair()
        elif task and (row := heard.row(task)) and row.phase == "SKIPPED":
            self.turn.record(events.TaskDone(task=task.id))
        elif task and self.pull.head != self.drive.known_head:
            self._take_up(stage, task, heard)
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
            due = heard.phase_due(task) or "red"
            stage = "refactor" if row and row.seen.is_green else _FIRST.get(task.mode, due)
            is_wanted = stage != "refactor" or task.mode == "refactor" or self.drive.started.refactor
            self._stage(stage if is_wanted else None)

    def _take_up(self, stage: events.Stage, task: Task, heard: Hearing) -> None:
        """Someone has pushed. They may have done the phase themselves, or dropped an earlier one."""
        faults, due = heard.faults(self._excused, may_be_red=True), heard.phase_due(task, self.drive.awaited)
        if task.mode in _FIRST or rulings.without_gates(faults):
            self._stage(stage)
        elif due is None and stage in ("red", "green") and not faults:
            self._stage(self._after("red" if task.mode == "pin" else "green"))
        else:
            self._stage(due or stage)

    def _stage(self, stage: events.Stage | None) -> None:
        """None ends the task."""
        task = self.drive.task
        if stage or task is None:
            failing = self.heard.failing if self.heard and stage == "green" else ()
            awaited = tuple(found.test for found in failing if found.test)
            self.turn.record(events.Staged(stage=stage, awaited=awaited))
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
        elif returned is None or self.pull.head != attempt.begun.parent:
            self.turn.record(events.Ruled(ruling="void"))
        elif returned.patch:
            message = commits.message_for(attempt, self.drive.task)
            self._push(events.Pushing(parent=self.pull.head, message=message, patch=returned.patch))
        elif returned.is_idle and attempt.begun.phase == "refactor":
            self._accept(attempt, heard)
        else:
            self._reject(attempt, returned.fault or "")

    def _push(self, pushing: events.Pushing) -> None:
        self.turn.record(pushing)
        self.turn.effects.append(events.Push())

    def _rule(self, attempt: Attempt, heard: Hearing) -> None:
        phase, task, problem = attempt.begun.phase, self.drive.task, heard.judgement.problem
        if problem and problem.code not in rulings.CAUSED_BY_A_PATCH:
            self._stall(problem)
        elif self._was_dropped(attempt, heard):
            self.turn.record(events.Ruled(ruling="void"))
        elif faults := rulings.faults_of(phase, task, heard, self._excused):
            self._take_back(attempt, faults)
        else:
            self._accept(attempt, heard)

    def _was_dropped(self, attempt: Attempt, heard: Hearing) -> bool:
        """By a force-push. A head without the work has no faults either."""
        head, task = self.pull.head, self.drive.task
        if head in (attempt.commit, attempt.begun.parent) or not task or attempt.begun.phase != "green":
            return head == attempt.begun.parent
        is_sound = not rulings.without_gates(heard.faults(self._excused, may_be_red=True))
        return is_sound and heard.phase_due(task, self.drive.awaited) == "red"

    def _accept(self, attempt: Attempt, heard: Hearing) -> None:
        task = self.drive.task
        self.turn.record(events.Ruled(ruling="accepted"))
        self._stage(self._after(attempt.begun.phase, bool(task and heard.phase_due(task) == "green")))

    def _take_back(self, attempt: Attempt, faults: list[Finding] | str) -> None:
        blames_red = attempt.begun.phase == "green" and rulings.blames_the_test(faults)
        red = self.drive.accepted("red") if blames_red else None
        self._reject(attempt, rulings.in_words(faults), *filter(None, [red, attempt]))

    def _reject(self, attempt: Attempt, why: str, *firsts: Attempt) -> None:
        """Reverts from the first of `firsts` that nobody has pushed on top of."""
        phase, task, driving = attempt.begun.phase, self.drive.task, self.turn.state.part(Driving)
        is_optional = phase == "refactor" and not (task and task.mode == "refactor")
        feedback = f"{phase.capitalize()} by {attempt.begun.agent} was not accepted. {why}"
        self.turn.record(events.Ruled(ruling="dropped" if is_optional else "failed", feedback=feedback))
        for first in firsts:
            if revert := commits.revert_of(first, attempt, self.pull.head, driving):
                self._push(revert)
                phase = first.begun.phase
                break
        self._stage(None if is_optional else phase)

    def _weigh_review(self) -> None:
        review, cleared, task = self.probes, self.turn.state.cleared, self.drive.task
        found = review.findings if review else ()
        standing = [each for each in found if each.severity != "note" and each.key not in cleared]
        if faults := [each for each in standing if each.code in _REVIEWED]:
            phase: Phase = "direct" if task and task.mode == "direct" else "green"
            if (attempt := self.drive.accepted(phase)) and attempt is self.drive.attempts[-1]:
                self._take_back(attempt, faults)
            else:  # a person wrote the code
                self.turn.record(events.Staged(stage=phase, feedback=rulings.in_words(faults)))
        elif not standing and not (review and review.work):
            self._stage(self._after("judge"))

    def _end_or_repair(self) -> None:
        found, started = self.probes, self.drive.started
        if found and found.holds:
            return
        if found and (feedback := blind.repair_for(found, self.turn.state.cleared)):
            self.turn.record(events.Staged(stage="green", feedback=feedback))
            return
        self.turn.record(events.RunEnded(reason="Its tasks are done"))
        if task := started.stacked:
            stack = events.Stack(by=started.by, task=task, command=started.then, parent=self.pull.head)
            self.turn.effects.append(stack)
