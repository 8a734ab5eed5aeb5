"""The real supervisor doing an agent job, for a loopback server that speaks the job protocol."""

import base64
import json
from dataclasses import dataclass

from bot.rules.agent.jobs import AgentOrder, AgentReport
from bot.rules.config import parse_config
from bot.rules.model_names import AgentName
from tests.runner.job.clones import commit, git
from tests.runner.job.supervising import supervise

KEY = "sk-made-up-" + "4f9Qz7" * 14
SHOP = {
    "pytest.ini": "[pytest]\n",
    "shop.py": "def tax(cents):\n    return 0\n",
    "tests/test_shop.py": "from shop import tax\n\n\ndef test_free():\n    assert tax(0) == 0\n",
}


@dataclass
class Job:
    sent: bytes = b""
    log: str = ""
    exit_code: int | None = None

    @property
    def outcome(self):
        return AgentReport.model_validate_json(self.sent).outcome

    @property
    def files(self):
        assert getattr(self.outcome, "ending", None) == "finished", self.log
        return {
            e.path: None if e.content is None else base64.b64decode(e.content).decode()
            for e in self.outcome.edits
        }


def agent_job(folder, agent, toml, *, base=SHOP, head=None, variables=None, prompt="Add the tax."):
    """`base` is on the default branch, and `head` on a branch above it."""
    clone, job = folder / "github/acme/shop.git", Job()
    commits = {"base": commit(clone, base)}
    git(clone, "switch", "--quiet", "--create", "work")
    order = AgentOrder(
        pull=1,
        default_branch="main",
        config=parse_config(toml.encode()),
        phase="green",
        agent=AgentName.parse(agent),
        prompt=prompt,
        head=commit(clone, head or {}),
        **commits,
    )

    def answer(path, body):
        job.sent = body
        reply = order.model_dump_json() if path == "/jobs/agent-1/claim" else json.dumps({"value": "token"})
        return 200, reply.encode()

    done = supervise(folder, "agent-1", answer, variables)
    job.log, job.exit_code = done.stdout, done.returncode
    return job


def scripted(folder, script, *, bot='install = ""', settings="", base=SHOP, variables=None, **options):
    """A job whose agent is a shell script in the repository, with KEY as its variable OWN_KEY."""
    toml = f"""[bot]\n{bot}\n[bot.agent]\nenv = ["OWN_KEY"]\n{settings}
[bot.agent.commands]\nown = "sh -e agent.sh {{prompt_file}} {{model}} --effort={{effort}}"\n"""
    variables = {"OWN_KEY": KEY, **(variables or {})}
    return agent_job(
        folder, "own:m-1#high", toml, base=base | {"agent.sh": script}, variables=variables, **options
    )
