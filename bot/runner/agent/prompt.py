"""The order's prompt, followed by what the repository adds to it."""

from bot.rules.agent.jobs import AgentOrder
from bot.rules.agent.problems import AGENT_RULES_TOO_LONG
from bot.rules.findings import CannotJudge
from bot.runner.git import SUBMODULE, SYMLINK, Repository

MAX_ADDED_BYTES = 200_000
_RULES = ("AGENTS.md", "CLAUDE.md", "constitution.md")


def full_prompt(order: AgentOrder, repository: Repository, trusted: str) -> str:
    """`trusted` is the default branch's commit. A pull request cannot write its own instructions."""
    files = repository.files(trusted)
    specs = [path for path in files if path.startswith("specs/") and path.rpartition("/")[2] in _RULES]
    paths: dict[str, str] = {}
    for path in (".tddbot/prompts/all.md", f".tddbot/prompts/{order.phase}.md", *_RULES, *specs):
        if path in files and files[path].mode not in (SYMLINK, SUBMODULE):
            paths.setdefault(files[path].blob, path)
    repository.load(paths)
    texts = {path: repository.blob(blob) for blob, path in paths.items()}
    if (size := sum(map(len, texts.values()))) > MAX_ADDED_BYTES:
        longest = max(texts, key=lambda path: len(texts[path]))
        message = (
            f"They come to {size:,} bytes, and the limit is {MAX_ADDED_BYTES:,}. The longest is {longest}."
        )
        raise CannotJudge(AGENT_RULES_TOO_LONG.finding(f"The agent's rules are too long. {message}"))
    added = (
        f"# From the repository's {path}\n\n{text.decode('utf-8-sig', 'replace').strip()}"
        for path, text in texts.items()
    )
    return "\n\n".join([order.prompt.rstrip(), *added]) + "\n"
