"""deviatdd's `tasks.md`, read as tasks in the order in which they can be done."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from textwrap import dedent

from bot.rules.agent.task import Mode, Task
from bot.rules.agent.tasks_outline import BULLET, Entry, Line, fields_in, lines_of, under
from bot.rules.config import suggest
from bot.rules.findings import Code, UsageError

TASKS_INVALID = Code("tasks_invalid", "fail", "The task list cannot be read.", "Correct the line named.")
MAX_BYTES, MAX_TASKS, MAX_TASK_CHARACTERS = 200_000, 50, 8000

_ID = r"TSK-[0-9]{1,6}-[0-9]{1,6}\b"
_TICK = r"\[(?P<tick>[ x]?)\] *"
_HEAD = re.compile(rf"{BULLET}(?:{_TICK})?[*`]*(?P<id>{_ID})[*`]* *:(?:\*\*(?= ))?(?P<title>.*)", re.I)
_NEARLY_HEAD = re.compile(rf"{BULLET}(?P<box>\[.?\] *)?[*`]*TSK", re.I)
_CODE = re.compile(r"(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)")
_BESIDE_CODE = re.compile(r"(?:[\s,.:&]|run|and|then|\([^()]*\))*", re.I)
"""Other words outside the backticks may be part of the command."""
_MODES: dict[str, Mode] = {
    "TDD": "tdd",
    "IMMEDIATE": "direct",
    "DIRECT": "direct",
    "EXECUTE": "direct",
    "E2E": "e2e",
}
_NOTHING = {"", "-", "\N{EN DASH}", "\N{EM DASH}", "none", "n/a"}
_FORM = "Write each task as `- [ ] TSK-001-01: Its title`, outside code fences and comments."


class _Fault(Exception):
    """Its arguments are the line, the cause and the fix."""


def has_tasks(text: str) -> bool:
    return any(_HEAD.match(line.shown) for line in lines_of(text[:MAX_BYTES]))


def read_tasks(path: str, raw: bytes | None) -> tuple[Task, ...]:
    """Read the file's bytes, or None where there is no file. Raises UsageError with the line and the fix."""
    try:
        return _in_order(_by_line(lines_of(_decoded(raw))))
    except _Fault as fault:
        line, cause, fix = fault.args
        finding = TASKS_INVALID.finding(f"{path} line {line}: {cause}.", fix=fix, path=path, line=line)
        raise UsageError(finding) from None


def _decoded(raw: bytes | None) -> str:
    if raw is None:
        raise _Fault(1, "there is no such file", "Commit the task list, or correct its path.")
    if len(raw) > MAX_BYTES:
        raise _Fault(1, f"the file is over {MAX_BYTES:,} bytes", "Split it into several lists.")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise _Fault(line, "the text is not UTF-8", "Save the file as UTF-8.") from None


def _by_line(lines: list[Line]) -> dict[int, Task]:
    tasks: dict[int, Task] = {}
    for head, block in _blocks(lines):
        task, line = _task(head, block), block[0].number
        if first := next((number for number, other in tasks.items() if other.id == task.id), None):
            raise _Fault(line, f"{task.id} is on line {first} too", "Give each task an id of its own.")
        if len(tasks) == MAX_TASKS:
            raise _Fault(line, f"there are over {MAX_TASKS} tasks", "Split them into several lists.")
        tasks[line] = task
    if not tasks:
        raise _Fault(1, "there are no tasks", _FORM)
    return tasks


def _blocks(lines: list[Line]) -> Iterator[tuple[re.Match[str], list[Line]]]:
    lines = list(_without_feedback(lines))
    for line, following in pairwise([*(line for line in lines if line.text), Line(0, "")]):
        # A bare id may be a mention. With a tick box or fields it was meant as a task.
        nearly = None if _HEAD.match(line.shown) else _NEARLY_HEAD.match(line.shown)
        if nearly and (nearly["box"] or (following.field and following.indent > line.indent)):
            raise _Fault(line.number, "this looks like a task, but is not in a task's form", _FORM)
    heads = {at: head for at, line in enumerate(lines) if (head := _HEAD.match(line.shown))}
    for start, end in pairwise([*heads, len(lines)]):
        yield heads[start], [lines[start], *under(lines, start, end, with_fields=True)]


def _without_feedback(lines: list[Line]) -> Iterator[Line]:
    at = 0
    while at < len(lines):
        if lines[at].field == "judge feedback":
            at += len(under(lines, at, len(lines)))
        else:
            yield lines[at]
        at += 1


def _task(head: re.Match[str], block: list[Line]) -> Task:
    name, title, line = head["id"].upper(), " ".join(head["title"].split()), block[0].number
    text = dedent("\n".join(each.text for each in block)).strip()
    if len(text) > MAX_TASK_CHARACTERS:
        raise _Fault(line, f"{name} is over {MAX_TASK_CHARACTERS:,} characters", "Split or shorten it.")
    if not title:
        raise _Fault(line, f"{name} has no title", _FORM)
    fields = fields_in(block[1:])
    details = [inner for field in fields if field.name == "details" for inner in fields_in(field.body)]
    criteria = [
        item
        for field in details + fields
        if field.name in ("acceptance", "edge cases")
        for item in field.items
        if not _is_nothing(item)
    ]
    needs = [
        need for field in fields if field.name in ("dependency", "dependencies") for need in _ids_in(field)
    ]
    return Task(
        id=name,
        title=title,
        mode=_mode(_one(fields, "mode"), _one(fields, "type")),
        text=text,
        criteria=tuple(criteria or [title]),
        verification=_command(_one(fields, "verification")),
        depends_on=tuple(dict.fromkeys(needs)),
        is_done=head["tick"] in ("x", "X"),
    )


def _one(fields: list[Entry], name: str) -> Entry | None:
    found = [field for field in fields if field.name == name]
    if found[1:]:
        raise _Fault(found[1].line, f"this task has a second {name.capitalize()}", "Keep one of them.")
    return found[0] if found else None


def _is_nothing(text: str) -> bool:
    return text.strip(" .`*_").lower() in _NOTHING


def _word(field: Entry) -> str:
    return " ".join(field.items).partition(" ")[0].strip(".,`*").upper()


def _mode(mode: Entry | None, kind: Entry | None) -> Mode:
    if mode and _word(mode) not in _MODES:
        raise _Fault(mode.line, f"there is no Mode {_word(mode)[:60]!r}", suggest(_word(mode), _MODES))
    if kind and _word(kind) == "VERIFICATION_BATCH":
        return "direct"
    return _MODES[_word(mode)] if mode else "tdd"


def _command(field: Entry | None) -> str | None:
    if field is None:
        return None
    if fenced := [line.text for line in field.body if line.is_code]:
        script = dedent("\n".join(fenced[1:-1])).strip()
        # A shell would report only the last line's status.
        commands = [f"set -e\n{script}" if "\n" in script else script]
        is_clear = script and not re.search(r"^ *(```|~~~)", script, re.M)
    else:
        text = "\n".join(field.items)
        if _is_nothing(text):
            return None
        parts = _CODE.split(text)
        commands = [span.strip() for span in parts[2::3]] or [text]
        is_clear = all(map(_BESIDE_CODE.fullmatch, parts[::3])) if parts[1:] else len(field.items) == 1
    if not is_clear:
        fix = "Write one command in backticks, as in `pytest tests/unit && ruff check`."
        raise _Fault(field.line, "it is not clear which command Verification runs", fix)
    if commands[1:]:
        return " && ".join(f"({each})" if re.search(r"[;|&]", each) else each for each in commands)
    return commands[0]


def _ids_in(field: Entry) -> list[str]:
    text = re.sub(r"\([^()]*\)", "", " ".join(field.items))
    if not _is_nothing(re.sub(rf"{_ID}|\band\b|[,;&`*]", "", text, flags=re.I)) or re.search(
        r"\d[ `]*[-.\u2013]+[ `]*T", text
    ):
        fix = "List every id, as in `TSK-001-01, TSK-001-02`, and put remarks in brackets."
        raise _Fault(field.line, f"Dependency cannot be {text.strip()[:60]!r}", fix)
    return re.findall(_ID, text.upper())


def _in_order(by_line: dict[int, Task]) -> tuple[Task, ...]:
    lines = {task.id: line for line, task in by_line.items()}
    for line, task in by_line.items():
        if unknown := next((need for need in task.depends_on if need not in lines), None):
            fix = f"Add {unknown} to this list, or take it out of the Dependency of {task.id}."
            raise _Fault(line, f"{task.id} depends on {unknown}, which is not in the list", fix)
    try:
        TopologicalSorter({task.id: task.depends_on for task in by_line.values()}).prepare()
    except CycleError as error:
        ring = error.args[1][::-1]
        cause = f"the dependencies form a cycle: {' needs '.join(ring)}"
        raise _Fault(lines[ring[0]], cause, "Remove one of those dependencies.") from None
    ordered: dict[str, Task] = {}
    while waiting := [task for task in by_line.values() if task.id not in ordered]:
        ready = next(task for task in waiting if all(need in ordered for need in task.depends_on))
        ordered[ready.id] = ready
    return tuple(ordered.values())
