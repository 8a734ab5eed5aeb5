"""Turning a command on an issue into a pull request, and the command to give there."""

from dataclasses import dataclass, field

from bot.rules.agent.commands import MARGIN, TASKS_FILE, options_of
from bot.rules.agent.tasks_file import has_tasks, read_tasks
from bot.rules.commands import MAX_TEXT_CHARACTERS, Typed
from bot.rules.referee.request import Refusal

_ROOM_FOR_OPTIONS = 300


@dataclass(frozen=True)
class Source:
    number: int
    title: str
    body: str
    is_trusted: bool
    """Its author has write access."""


@dataclass(frozen=True)
class Errand:
    title: str
    body: str
    command: str
    titles: tuple[str, ...]
    is_dry: bool
    files: dict[str, str] = field(default_factory=dict)


def errand_for(typed: Typed, issue: Source) -> Errand:
    """Raises Refusal or UsageError. An outsider's words reach neither the prompt nor the criteria."""
    if typed.name not in ("run", "hotfix") or typed.under_quote:
        raise Refusal(
            "On an issue there are only `/tdd run`, `hotfix` and `start`, each on a line of its own."
        )
    options = options_of(typed)
    given, files = dict(options.given), {}
    words = given.pop("task", "") or (options.text if typed.name == "hotfix" else "")
    if not (words or "tasks" in given or issue.is_trusted):
        raise Refusal(
            "This issue's author has no write access, so its text is not given to an agent."
            f" Say what is wanted in your own words: `/tdd {typed.name} --task WORDS`."
        )
    titles = [words.partition("\n")[0] if words else given.get("tasks") or issue.title]
    if not words and "tasks" not in given:
        if typed.name == "run" and has_tasks(issue.body):
            given["tasks"] = path = f"specs/issue-{issue.number}/{TASKS_FILE}"
            files[path] = issue.body.rstrip() + "\n"
            titles = [f"{task.id} {task.title}" for task in read_tasks("The issue", issue.body.encode())]
            given |= {} if options.text else {"all": ""}
        else:
            words = f"{issue.title}\n{issue.body}".strip()
    words = f"\n{MARGIN}".join(words.splitlines())
    if len(words) > MAX_TEXT_CHARACTERS - _ROOM_FOR_OPTIONS:
        raise Refusal(
            f"That is too long for one task. List several, or use `/tdd {typed.name} --task WORDS`."
        )
    chosen = "" if words else f" {options.text}"
    is_whole = issue.is_trusted and "stack" not in given and not chosen.strip()
    kept = "".join(f' --{name} "{value}"' if value else f" --{name}" for name, value in given.items())
    return Errand(
        title=issue.title if issue.is_trusted else titles[0],
        body=f"{'Closes' if is_whole else 'For'} #{issue.number}.",
        command=f"/tdd {typed.name}{chosen}{kept}" + (f" --task {words}" if words else ""),
        titles=tuple(titles),
        is_dry="dry-run" in given,
        files=files,
    )
