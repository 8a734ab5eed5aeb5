"""A pull request with probes on, played against `decide` alone. Jobs and models are the test's to answer."""

import itertools

from bot.rules.config import parse_config
from bot.rules.effects import Dispatch, Reply
from bot.rules.job_problems import PROBES_CRASHED
from bot.rules.people import Actor
from bot.rules.probes import events
from bot.rules.probes.answers import Call, Review, Support, Triage
from bot.rules.probes.decide import Sources, record_runs
from bot.rules.probes.fold import Probing
from bot.rules.probes.jobs import JOB_PREFIX, ProbeRun, ProbeRuns
from bot.rules.pull.decide import Facts, decide, task_for_models
from bot.rules.pull.standing import standing
from bot.rules.referee.events import Judged, Pull, Shown
from bot.rules.referee.fold import State, Turn
from bot.rules.referee.proofs.red import UNTESTED_CHANGE
from bot.rules.signals import Said
from bot.rules.verdict import Judgement, ProofResult

AGENT = "coder[bot]"
ROLES = {AGENT: "write", "alice": "write", "bob": "write"}
FAMILIES = ("anthropic", "openai", "google")
KNOWN = f'families = {{ "{AGENT}" = "anthropic" }}'
ISSUE = {"issue 1": ("first", "second")}
VISIBLE = {
    "feature": Judgement(proofs=[ProofResult(proof="red", status="held", summary="")]),
    "docs": Judgement(proofs=[ProofResult(proof="red", status="not needed", summary="")]),
    "untested": Judgement(
        proofs=[ProofResult(proof="red", status="open", summary="")], findings=[UNTESTED_CHANGE.finding("")]
    ),
}


def config(probes=KNOWN, bot=""):
    return parse_config(f"[bot]\n{bot}\n[bot.probes]\n{probes}\n".encode())


class BoundedTurn(Turn):
    def record(self, *new):
        assert len(self.events) < 200, "decide does not end"
        super().record(*new)


class World:
    """A fair probe passes where the code meets its criterion. An unfair or a vague one never does."""

    def __init__(self, probes=KNOWN, *, bot="", families=FAMILIES, issues=ISSUE, author=AGENT, **push):
        names = {"base_branch": "main", "default_branch": "main", "author": author}
        self.pull = Pull(number=1, head="", merge_base="0" * 40, config=config(probes, bot), **names)
        self.state, self.clock = State(), itertools.count(1)
        self.families, self.issues, self.description = families, issues, "as described"
        self.kinds, self.dispatched, self.said, self.replies, self.asking = {}, set(), [], [], None
        self.push(**push)

    @property
    def now(self):
        return standing(self.state, self.pull)

    @property
    def probing(self):
        return self.state.part(Probing)

    @property
    def codes(self):
        return [found.code for found in self.now.raised]

    @property
    def task(self):
        return task_for_models(self.now, self.state)

    def settle(self, *said):
        staff = events.Staffed(families=dict.fromkeys(("writer", "judge", "reviewer"), self.families))
        facts = Facts(
            self.pull, said, ROLES, sources=Sources(lambda _: staff, self.issues, (self.description,))
        )
        turn = BoundedTurn(self.state, next(self.clock))
        decide(turn, facts, lambda: f"job {next(self.clock)}")
        self.dispatched |= {each.job for each in turn.effects if isinstance(each, Dispatch)}
        self.replies += [text for each in turn.effects if isinstance(each, Reply) for text in each.paragraphs]
        trial, keys = self.state.trial, {found.key for found in self.now.raised}
        if trial and trial.judgement and (trial.shown_at is None or keys - set(self.state.shown_at)):
            turn.record(Shown(job=trial.job, since=turn.now, keys=sorted(keys)))
        return turn

    def record(self, *new):
        Turn(self.state, next(self.clock)).record(*new)
        self.settle()

    def push(self, meets="C1 C2", visible="feature", trailers=(), diff=None):
        head = f"{next(self.clock):040}"
        self.meets, self.visible, self.trailers, self.diff = meets.split(), visible, trailers, diff or head
        return self.change(head=head)

    def change(self, **fields):
        self.pull = self.pull.model_copy(update=fields)
        self.settle()
        return self

    def link(self, issues):
        self.issues = issues
        return self.change()

    def say(self, login, text):
        at = next(self.clock)
        self.said.append(Said(id=str(at), actor=Actor(login=login), text=text, at=at, comment=at))
        self.settle(self.said[-1])
        return self

    def report(self, how="whole"):
        """The job that is running ends. Returns the results of its probes."""
        if (running := self.state.running) is None:
            return []
        job, runs = running.job, []
        if how == "crash":
            self.record(Judged(job=job, judgement=Judgement(problem=PROBES_CRASHED.finding("It crashed."))))
        elif job.startswith(JOB_PREFIX):
            runs = [self._run(self.probing.probes[each]) for each in self.probing.now.sent.probes]
            told = ProbeRuns(base="0" * 40, head=running.pull.head, runs=runs, can_fail=how == "whole")
            record_runs(Turn(self.state, next(self.clock)), job, told)
            self.record(Judged(job=job, judgement=Judgement()))
        else:
            outline = events.Outlined(
                job=job, brief="", diff=self.diff, has_places=True, families=self.trailers
            )
            self.record(
                *[outline] * (not running.pull.draft), Judged(job=job, judgement=VISIBLE[self.visible])
            )
        return runs

    def _run(self, held):
        kind = self.kinds[held.sealed.id]
        is_met = kind == "idle" or (kind == "fair" and held.sealed.criterion in self.meets)
        head = "unloadable" if kind == "broken" else "passed" if is_met else "failed"
        return ProbeRun(
            id=held.sealed.id, base=["passed" if kind == "idle" else "failed"] * 2, head=[head] * 2
        )

    def begin(self):
        """A model is asked. Anything may happen before it answers."""
        self.asking = self.asking or self.task

    def answer(self, how="fair", **by_criterion):
        task, self.asking = self.asking or self.task, None
        if task is None:
            return
        call = Call(model="m", family=task.families[0], role=task.role, outcome="answered", input_tokens=100)
        self.record(events.Spent(call=call), self._answer(task, task.families[0], how, by_criterion))

    def _answer(self, task, family, how, by_criterion):
        ids = [criterion.id for criterion in task.criteria]
        if how in ("refusal", "outage"):
            return events.Stalled(task=task.key, reason="No answer.", retry_at=1 if how == "outage" else None)
        if task.role == "judge":
            ruling = {"unfair": "over_specified", "vague": "ambiguous"}.get(
                self.kinds[task.subject], "demanded"
            )
            return events.Triaged(probe=task.subject, family=family, triage=Triage(ruling=ruling))
        if task.role == "reviewer":
            support = [Support(criterion=each, supported=how != "unfair", reason="So.") for each in ids]
            return events.Reviewed(subject=task.subject, family=family, review=Review(support=support))
        sealed = [
            events.Sealed(id=f"{next(self.clock):08}", criterion=each, path="", hash="") for each in ids
        ]
        self.kinds |= {each.id: by_criterion.get(each.criterion, how) for each in sealed}
        return events.Written(model=family, family=family, criteria=ids, probes=sealed)

    def play(self, how="fair", **by_criterion):
        """Until nothing is under way. Returns the status."""
        for _ in range(60):
            if self.state.running:
                self.report()
            elif self.asking or self.task:
                self.answer(how, **by_criterion)
            else:
                return self.now.status
        raise AssertionError("models are asked without end")
