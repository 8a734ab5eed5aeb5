"""What the referee's word on an agent's commit means for its phase."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.rules.agent.jobs import Phase
from bot.rules.agent.task import Task
from bot.rules.findings import Finding
from bot.rules.job_problems import INSTALL_FAILED
from bot.rules.plan.progress import Progress, Row
from bot.rules.probes import codes as probes
from bot.rules.problems import NO_TESTS, OUTPUT_FLOOD, RUNNER_CRASHED, SUITE_TIMEOUT
from bot.rules.referee.proofs import fair, green, intact, policy, red, sensitive
from bot.rules.verdict import Judgement

MAX_FEEDBACK_CHARACTERS = 6000
CAUSED_BY_A_PATCH = {
    code.name for code in (SUITE_TIMEOUT, OUTPUT_FLOOD, RUNNER_CRASHED, INSTALL_FAILED, NO_TESTS)
}
_OF_THE_TEST = (
    sensitive.WEAK_TESTS,
    fair.TEST_CANNOT_FAIL,
    red.TEST_READS_SOURCE,
    probes.CRITERION_UNSUPPORTED,
)
_FAILING = (green.NEW_TEST_FAILS.name, green.AWAITING_CODE.name)
_DUE: dict[str, Phase] = {"AWAITING_TEST": "red", "AWAITING_PIN": "red", "AWAITING_IMPL": "green"}
_MALFORMED = ("SyntaxError", "IndentationError")


@dataclass(frozen=True)
class Hearing:
    """Of the head."""

    referee: Judgement
    """The six proofs alone."""
    progress: Progress | None

    @property
    def judgement(self) -> Judgement:
        return self.progress.judgement if self.progress else self.referee

    @property
    def has_no_code(self) -> bool:
        return any(
            (proof.proof, proof.status) == ("sensitive", "not needed") for proof in self.referee.proofs
        )

    @property
    def failing(self) -> list[Finding]:
        """The new tests that wait for their code."""
        found = filter(None, (*self.referee.findings, self.referee.unfinished))
        return [
            each for each in found if each.code in _FAILING and not (each.detail or "").startswith(_MALFORMED)
        ]

    @property
    def doubts(self) -> list[Finding]:
        """A plan puts the referee's off, but an agent must not build on them."""
        every = {
            found.key: found
            for found in (*self.judgement.findings, *self.referee.findings)
            if found.severity == "ask"
        }
        return list(every.values())

    def row(self, task: Task | None) -> Row | None:
        rows = self.progress.rows if self.progress and task else ()
        return next((row for row in rows if task and row.cycle.n == task.cycle), None)

    def phase_due(self, task: Task, awaited: Collection[str] = ()) -> Phase | None:
        """Red or green, by what the head shows. None if the task's tests are there, and pass."""
        if row := self.row(task):
            return _DUE.get(row.phase)
        if self.failing:
            return "green"
        proven = (test.test for each in self.referee.phases if each.phase == "green" for test in each.tests)
        return None if any(test in awaited for test in proven) else "red"

    def faults(self, excused: Collection[str], *, may_be_red: bool) -> list[Finding]:
        # Only a person can say whether a requirement was meant to change, and they are asked at the end.
        doubts = (found for found in self.doubts if found.code != intact.AGENT_CHANGED_REQUIREMENT.name)
        fails = (found for found in self.judgement.findings if found.severity == "fail")
        waiting = [] if self.progress else self.failing
        every = [*filter(None, [self.judgement.problem]), *fails, *doubts, *waiting]
        unique = {found.key: found for found in every if not (may_be_red and found in waiting)}
        return [found for found in unique.values() if found.key not in excused]


def faults_of(
    phase: Phase, task: Task | None, heard: Hearing, excused: Collection[str]
) -> list[Finding] | str:
    """Empty if the phase is proven. A text says what is missing, where no finding does."""
    faults = heard.faults(excused, may_be_red=phase == "red")
    if phase == "red" and task and task.mode == "e2e" and heard.failing:
        faults = without_gates(faults)
    if faults:
        return faults
    if row := heard.row(task):
        wanted = (
            ("AWAITING_IMPL",)
            if phase == "red" and row.cycle.kind != "pin"
            else ("AWAITING_REFACTOR", "CLOSED")
        )
        return [row.needs] if row.phase not in wanted and row.needs else []
    if phase == "red" and not heard.failing and not (task and task.mode == "e2e"):
        return "No new test fails, so nothing shows that the behaviour is missing."
    return []


def without_gates(faults: Sequence[Finding]) -> list[Finding]:
    """A task's verification is one of the gates, and fails until its code is there."""
    return [found for found in faults if found.code != policy.GATE_FAILED.name]


def blames_the_test(faults: Sequence[Finding] | str) -> bool:
    return not isinstance(faults, str) and any(
        found.code == code.name for found in faults for code in _OF_THE_TEST
    )


def in_words(faults: Sequence[Finding] | str) -> str:
    if isinstance(faults, str):
        return faults
    lines = (
        f"{found.code}: {found.message} {found.fix}\n{(found.detail or '')[:1000]}".strip()
        for found in faults[:10]
    )
    return "\n".join(lines)[:MAX_FEEDBACK_CHARACTERS]
