"""An agent job: one backend works on one phase, and its patch is all that leaves."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bot.rules.agent.jobs import (
    MAX_FILES,
    MAX_SAID_CHARACTERS,
    QUESTION_FILE,
    AgentOrder,
    AgentReport,
    Outcome,
)
from bot.rules.agent.problems import AGENT_NOT_INSTALLED
from bot.rules.config import AGENT_WORKFLOW_PATH
from bot.rules.findings import CannotJudge, Finding
from bot.rules.jobs import JobOrder
from bot.runner.agent.backends import backend_named
from bot.runner.agent.backends.base import Backend
from bot.runner.agent.bench import Bench, Session
from bot.runner.agent.keys import Keys
from bot.runner.agent.patch import Patch, Refused, edits_of, take
from bot.runner.agent.prompt import full_prompt
from bot.runner.agent.worktree import WorkTree
from bot.runner.job.fetch import Remote
from bot.runner.job.log import log
from bot.runner.job.prepare import prepare, problem_of
from bot.runner.job.variables import Variables

# Far more than is kept, so that the cut to size cannot leave half of a key showing.
_MASKED_CHARACTERS = 200_000


def run_agent(environment: Mapping[str, str], remote: Remote, order: AgentOrder) -> AgentReport:
    """Whatever goes wrong comes back as a finding."""
    job = JobOrder(
        pull=order.pull, base=order.base, head=order.head, config=order.config, fork=False, draft=False
    )
    keys, variables = Keys(), Variables()
    try:
        backend = backend_named(order.agent.backend, order.config.bot.agent.commands)
        keys = Keys.granted(order, backend, environment)
        variables = keys.withheld_from(Variables.granted(job, environment))
        # A command's program may be one that the project holds or installs.
        program = _find(backend, environment.get("PATH", ""), Path()) if backend.install else None
        host = prepare(environment, remote, job, variables, [backend.program])
        prompt = full_prompt(order, host.repository, *remote.fetch(f"refs/heads/{order.default_branch}"))
        bench = Bench(host, order)
        program = program or _find(backend, bench.path(), bench.folder)
        work = WorkTree(host.repository, order.head, bench.folder, backend.droppings)
        log(f"Running {order.agent} for the phase {order.phase}")
        session = bench.run_agent(backend, program, prompt, keys.variables)
        outcome = _Ending(order, bench, work, session, keys, variables).outcome()
    except Exception as error:
        return AgentReport(outcome=_without_keys(problem_of(error, variables), keys))
    log(f"The agent's ending: {outcome.ending}\n{outcome.said}")
    return AgentReport(outcome=outcome)


def _find(backend: Backend, path: str, folder: Path) -> str:
    name = str(folder / backend.program) if "/" in backend.program else backend.program
    if found := shutil.which(name, path=path):
        return found
    step = f"Add the step `run: {backend.install}` to {AGENT_WORKFLOW_PATH}, before the action's."
    message = f"{backend.program} is not installed on the runner."
    raise CannotJudge(AGENT_NOT_INSTALLED.finding(message, fix=step if backend.install else None))


def _without_keys(problem: Finding, keys: Keys) -> Finding:
    detail = problem.detail and keys.mask(problem.detail)
    return problem.model_copy(update={"message": keys.mask(problem.message), "detail": detail})


@dataclass
class _Ending:
    """What has come of a session."""

    order: AgentOrder
    bench: Bench
    work: WorkTree
    session: Session
    keys: Keys
    variables: Variables

    def outcome(self) -> Outcome:
        question, touched, patch = "", list[str](), None
        refusal = Refused("unfit", "")
        try:
            self.work.look_again()
            if self.work.is_written(QUESTION_FILE):
                question = self.work.read(QUESTION_FILE, _MASKED_CHARACTERS).decode(errors="replace").strip()
            touched = [path for path in self.work.written() if path != QUESTION_FILE]
            patch = take(self.work, touched, self.keys)
            touched = list(patch.files)
        except Refused as error:
            refusal = error
        except (OSError, RecursionError, CannotJudge) as error:
            refusal = Refused("unfit", f"The work tree cannot be read: {error}")

        finished, reading = self.session.finished, self.session.reading
        if question:
            return self._outcome("asked", self._masked(question)[:MAX_SAID_CHARACTERS], touched)
        if finished.stopped == "timeout":
            return self._outcome("timed_out", reading.said.strip() or self.session.errors, touched)
        if finished.exit_code != 0 or reading.has_failed:
            cause = "It printed more than the limit." if finished.stopped else ""
            parts = (self.session.errors.strip(), reading.said.strip(), cause)
            said = "\n".join(filter(None, parts)) or f"It exited with {finished.exit_code}, and said nothing."
            return self._outcome("crashed", said, touched)
        if patch is None:
            return self._outcome(refusal.ending, str(refusal), touched)
        edits = edits_of(self._formatted(patch), self.work.repository, self.order.head, self.order.config)
        return self._outcome("finished", reading.said, touched).model_copy(update={"edits": edits})

    def _formatted(self, patch: Patch) -> Patch:
        """If the formatter fails or does harm, the patch stays as the agent left it."""
        kept = [path for path, content in patch.files.items() if content is not None]
        if self.bench.format(kept):
            with suppress(Refused, OSError, RecursionError, CannotJudge):
                self.work.look_again()
                if self.work.now.keys() & patch.files.keys() == set(kept):
                    return take(self.work, patch.files, self.keys)
        return patch

    def _outcome(self, ending: str, said: str, touched: list[str]) -> Outcome:
        reading = self.session.reading
        return Outcome.model_validate(
            {
                "ending": ending,
                "said": self._masked(said.strip()[-_MASKED_CHARACTERS:])[-MAX_SAID_CHARACTERS:],
                "touched": [self._masked(path) for path in touched[:MAX_FILES]],
                "input_tokens": reading.input_tokens,
                "output_tokens": reading.output_tokens,
                "dollars": reading.dollars,
                "seconds": self.session.seconds,
            }
        )

    def _masked(self, text: str) -> str:
        """Also without what a database refuses: NUL, and the lone surrogates of bytes that are not UTF-8."""
        return self.variables.mask(self.keys.mask(text.replace("\0", ""))).encode(errors="replace").decode()
