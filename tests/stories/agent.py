"""An agent takes two tasks to a green gate, through a cheat that is reverted and a question."""

from contextlib import nullcontext
from pathlib import Path

from bot.cli.workflow import agent_workflow_text
from bot.rules.config import AGENT_WORKFLOW_PATH, CONFIG_PATH
from tests.standin.project import ACTION_REF, CONFIG
from tests.stories.narrator import Narrator

OWNER = "olivia"
SETTINGS = """
[bot.agent]
models = { default = "scripted" }
commands = { scripted = "python3 scripts/agent.py {prompt_file}" }
"""
FILES = {
    CONFIG_PATH: CONFIG + SETTINGS,
    "scripts/agent.py": Path(__file__).with_name("scripted_agent.py").read_text(),
}
TASKS = """\
- [ ] TSK-001-02: Halve the gross price in a sale
  - **Dependency**: TSK-001-01
- [ ] TSK-001-01: Add VAT of 20% to a price
  - **Verification**: `python3 -c "import shop; shop.gross(150)"`
"""


def stage(folder):
    return nullcontext(({}, ()))


def play(repo):
    repo.push({AGENT_WORKFLOW_PATH: agent_workflow_text(repo.github.server.url, ACTION_REF, "claude")})
    story, issue = Narrator(repo), repo.open_issue("Prices with VAT", TASKS, by=OWNER)
    story.chapter("An issue lists two tasks, and its owner starts an agent")
    story.tell(OWNER, f"opens issue {issue.number}, Prices with VAT\n{TASKS}")
    story.show(issue.comment(OWNER, "/tdd run --profile fast"))
    story.show(issue.bot_comment("The agent works in pull request"))
    (story.pr,) = repo.pulls

    story.chapter("The first task's test is red. Its first green is by rote, and is reverted")
    question = story.pr.bot_comment("**Q1:**")
    subjects = _show_commits(story, 0)
    assert [each.partition(":")[0] for each in subjects] == ["chore", "test", "feat", "revert", "feat"], (
        subjects
    )
    status = story.pr.bot_comment("<!-- tddbot status").body
    assert "special_cased" in status, "the referee must have caught the cheat"
    story.tell(
        "ledger", next(line for line in status.splitlines() if "was not accepted." in line).partition("· ")[2]
    )

    story.chapter("The second task is unclear, so the agent asks")
    story.show(question)
    assert story.gate().conclusion == "action_required", "a question must park the pull request"
    assert "special_cased" not in question.body, "nobody must have been asked about the cheat"
    story.comment(OWNER, "/answer Down")

    story.chapter("With the answer, it finishes")
    status = story.pr.bot_comment("✅ Passed")
    _show_commits(story, len(subjects))
    assert story.gate().conclusion == "success" and "2 of 2 tasks done" in status.body
    story.show(status)


def _show_commits(story, known):
    subjects = story.pr.repo.git.text(
        "log", "--reverse", "--format=%s", f"{story.pr.base_sha}..{story.pr.head}"
    ).splitlines()
    story.tell("commits", "\n".join(subjects[known:]))
    return subjects
