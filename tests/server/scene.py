"""A pull request at the second gate. Jobs are played: a probe fails where its text says so."""

import re

from bot.rules.config import CONFIG_PATH
from bot.rules.jobs import JobReport
from bot.rules.probes.jobs import JOB_PREFIX, Bundle, ProbeOrder, ProbeReport, ProbeRun, ProbeRuns
from bot.rules.probes.outline import Brief, Outline, Place, SymbolDiff
from tests.standin.project import CONFIG
from tests.stories.evidence import evidence
from tests.stories.jobs import edit, order_of, status_of

AGENT = "coder[bot]"
KNOWN = f'families = {{ "{AGENT}" = "anthropic" }}'
ISSUE = "## Acceptance criteria\n- The cheapest price is found.\n- An empty basket has none.\n"
PASSES, FAILS, UNFAIR = "head=passed", "head=failed unless fixed", "head=failed and unfair"
BRIEF = Brief(places=[Place(suite="pytest", adapter="pytest", template="tests/test_{id}.py")])


class Scene:
    def __init__(self, app, repo):
        repo.github.patience = 5  # all work is done by the time that anything is looked for
        self.app, self.repo, self.pull, self._played = app, repo, None, 0
        repo.roles[AGENT] = "write"

    def open(self, probes=KNOWN, body=None, by=AGENT, **job):
        if probes is not None:
            self.repo.push({CONFIG_PATH: f"{CONFIG}\n[bot.probes]\n{probes}\n"})
        self.issue = self.repo.write_issue("Cheapest", ISSUE)
        self.pull = self.repo.open_pull(edit(), by=by, body=f"Fixes #{self.issue}" if body is None else body)
        return self.play(**job)

    def push(self, **job):
        self.pull.push(edit())
        return self.play(**job)

    def say(self, login, text):
        self.pull.comment(login, text)
        return self.play(**self._job)

    def play(self, until_probes=False, **job):
        """Work until nothing is left to do. Returns the newest gate."""
        self._job = job
        self.app.work()
        while self._played < len(self.repo.runs):
            run = self.repo.runs[self._played]
            if until_probes and run.job.startswith(JOB_PREFIX):
                return run
            self._played += 1
            report = self._probed(run, **job) if run.job.startswith(JOB_PREFIX) else self._checked(run, **job)
            assert run.report(report).status_code == 200
            run.finish()
            self.app.work()
        return next(check for check in reversed(self.pull.checks) if check.name == "tdd")

    def _checked(self, run, change="feature", code="+    return min(prices)", coauthors=(), **_):
        order = order_of(run)
        outline = Outline(
            brief=BRIEF, diff=[SymbolDiff(path="shop.py", symbol="cheapest", diff=code)], coauthors=coauthors
        )
        seen = evidence(change).model_copy(update={"base": order.base, "head": order.head})
        return JobReport(outcome=seen, outline=outline if order.outline else None)

    def _probed(self, run, code="", can_fail=True, **_):
        order, runs = ProbeOrder.model_validate_json(run.claim().content), []
        for probe in Bundle.model_validate_json(run.probes().content).probes:
            given = {"base": "failed"} | dict(re.findall(r"(\w+)=([\w,]+)", probe.text))
            head = (
                ["passed"] if "unless fixed" in probe.text and "fixed" in code else given["head"].split(",")
            )
            runs.append(ProbeRun(id=probe.id, base=[given["base"]] * 2, head=(head * 2)[:2]))
        return ProbeReport(outcome=ProbeRuns(base=order.base, head=order.head, runs=runs, can_fail=can_fail))

    @property
    def status(self):
        return status_of(self.pull).body

    def reply(self):
        return self.pull.bot_comment("tddbot reply").body
