import random
import re
from pathlib import Path
from textwrap import indent

import pytest

from bot.rules.agent.deviate import with_deviate_defaults
from bot.rules.agent.tasks_file import has_tasks, read_tasks
from bot.rules.config import Agent
from bot.rules.findings import UsageError

A, B, C = "TSK-007-01", "TSK-007-02", "TSK-007-03"
MEDIAN = f"""- [ ] {A}: Add `median()`
  - **Type**: Feature_Batch
  - **Mode**: TDD
  - **Verification**: `pytest tests/unit`
  - **Files**:
    - `shop.py`
  - **Dependency**: {B}
  - **Details**:
    - **Red**: Cover odd and even lists.
    - **Type**: a float
    - **Edge Cases**:
      - An empty list raises
        `ValueError`.
      - One price is its own median.
    - **Acceptance**: The list is not changed."""
SAMPLE = f"""# Tasks

## Phase 1

{MEDIAN}
  - **Judge Feedback**: It sorts in place.
    - TSK-007-09: is not a task
    - **Mode**: E2E
    ```
- [x] {B}: Add the price list
  - **Mode**: IMMEDIATE

## Phase 2

- {C}: Check it all
  - **Type**: Verification_Batch
  - **Mode**: TDD

---

## Order
- {B} -> {A}
"""


def read(text):
    return read_tasks("specs/tasks.md", text.encode() if isinstance(text, str) else text)


def task(name=A, *fields):
    return f"- {name}: Do it\n" + "".join(f"  - {field}\n" for field in fields)


def meaning(text):
    return [each.model_dump(exclude={"text"}) for each in read(text)]


def test_a_list_is_read_in_dependency_order():
    prices, median, check = read(SAMPLE)

    assert (prices.id, prices.mode, prices.is_done, prices.criteria) == (
        B,
        "direct",
        True,
        ("Add the price list",),
    )
    assert (median.title, median.mode, median.is_done, median.text) == (
        "Add `median()`",
        "tdd",
        False,
        MEDIAN,
    )
    assert (median.verification, median.depends_on) == ("pytest tests/unit", (B,))
    assert median.criteria == (
        "An empty list raises `ValueError`.",
        "One price is its own median.",
        "The list is not changed.",
    )
    assert check.mode == "direct" and check.text.endswith("**Mode**: TDD")


def test_the_manuals_example_is_read():
    page = (Path(__file__).parents[2] / "docs" / "task-files.md").read_text()
    assert not has_tasks(page)
    assert [each.mode for each in read(re.search(r"```markdown\n(.*?)```", page, re.S)[1])] == [
        "tdd",
        "direct",
    ]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "  \n").rstrip(),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("  ", "\t"),
        lambda text: text.replace("  ", "    "),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace("- ", "* ").replace("[x]", "[X]"),
        lambda text: text.replace("**:", ":**"),
        lambda text: text.replace("**", ""),
        lambda text: text.replace("Mode**: IMMEDIATE", "mode**: `immediate`"),
        lambda text: text.replace("\n  ", "\n"),
        lambda text: re.sub(r"(TSK-007-0\d):", r"**\1:**", text),
        lambda text: indent(text, "  "),
    ],
)
def test_a_list_means_the_same_however_it_is_saved(saved):
    assert meaning(saved(SAMPLE)) == meaning(SAMPLE)


@pytest.mark.parametrize(
    "wrap", ["```\n{}```\n", "~~~md\n```\n{}~~~\n", "<!--\n\n{}\n-->\n", "<!-- {} -->\n"]
)
def test_fences_and_comments_hold_no_tasks_or_fields(wrap):
    hidden = wrap.format(task(B, "**Mode**: E2E"))
    assert not has_tasks(hidden) and has_tasks(hidden + task())
    for text in (hidden + task(), task() + hidden, task() + indent(hidden, "  ")):
        assert [(each.id, each.mode) for each in read(text)] == [(A, "tdd")]


def test_a_comment_is_left_out_but_its_marks_in_code_are_text():
    first, second = read(
        f"- {A}: Strip `<!-- x -->` <!-- unseen -->\n- {B}: Keep <!-- and\n  - **Mode**: E2E -->"
    )
    assert (first.text, second.mode) == (f"- {A}: Strip `<!-- x -->`", "e2e")


@pytest.mark.parametrize(
    ("written", "command"),
    [
        (" make check", "make check"),
        (" Run `make check` (slow).", "make check"),
        (" `a` && `b || c`", "a && (b || c)"),
        ("\n    - `a`\n    - `b`", "a && b"),
        (" ``echo `date` ``", "echo `date`"),
        ("\n    ```sh\n    a\n    b\n    ```", "set -e\na\nb"),
        (" None", None),
    ],
)
def test_verification_is_one_command(written, command):
    assert read(task(A, f"**Verification**:{written}"))[0].verification == command


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (None, 1, "no such file"),
        ("# Tasks\n- Do it", 1, "no tasks"),
        (b"\n\xe9", 2, "not UTF-8"),
        (task() + task(), 2, "on line 1 too"),
        (task() + task(B, f"**Dependency**: {C}"), 2, f"{C}, which is not in the list"),
        (task(A, f"**Dependency**: {B}") + task(B, f"**Dependency**: {A}"), 1, f"{A} needs {B} needs {A}"),
        (task(A, f"**Dependency**: {A}"), 1, "cycle"),
        (task(A, "**Dependency**: the second"), 2, "List every id"),
        *[(task(A, f"**Dependency**: {B}{to}{C}"), 2, "List every id") for to in (" to ", "..", " - ")],
        (task(A, "**Mode**: IMEDIATE"), 2, "Did you mean IMMEDIATE?"),
        (task(A, "**Mode**: TDD", "**Mode**: E2E"), 3, "second Mode"),
        *[
            (task(A, f"**Verification**: {run}"), 2, "one command")
            for run in ("`a` or `b`", "`a` && b", "a (see `b`)")
        ],
        (task() + f"- [ ] {B} Do it", 2, "looks like a task"),
        (task() + "- TSK-2: Do it\n  - **Mode**: TDD", 2, "looks like a task"),
        (f"- {A}:", 1, "no title"),
        (task() + "x" * 200_000, 1, "200,000 bytes"),
        (task(A, "x" * 8000), 1, "8,000 characters"),
        ("".join(task(f"TSK-001-{number:02}") for number in range(51)), 51, "50 tasks"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_list_is_refused_with_its_line_and_fix(text, line, words):
    with pytest.raises(UsageError) as raised:
        read(text)
    found = raised.value.finding
    assert (found.code, found.path, found.line) == ("tasks_invalid", "specs/tasks.md", line)
    assert words in f"{found.message} {found.fix}"


@pytest.mark.parametrize("seed", range(25))
def test_each_task_comes_as_early_as_its_dependencies_and_the_file_allow(seed):
    chance = random.Random(seed)
    names = [f"TSK-001-{number:02}" for number in range(chance.randint(1, 50))]
    needs = {name: chance.sample(names[:at], min(at, chance.randint(0, 3))) for at, name in enumerate(names)}
    chance.shuffle(names)

    tasks = read("".join(task(name, f"**Dependency**: {', '.join(needs[name]) or 'None'}") for name in names))

    assert {each.id: list(each.depends_on) for each in tasks} == needs
    done = set()
    for each in tasks:
        assert each.id == next(name for name in names if name not in done and done >= set(needs[name]))
        done.add(each.id)


def test_a_damaged_list_is_read_or_refused_and_never_crashes():
    chance, outcomes = random.Random(1), set()
    for _ in range(300):
        text = SAMPLE
        for _ in range(chance.randint(1, 6)):
            at = chance.randrange(len(text))
            piece = chance.choice(
                ["", "\n", "\n```\n", "<!--", "-->", "`", "\0", "\x0c", "\u2028", "\t", task()]
            )
            text = text[:at] + piece + text[at + chance.randint(0, 9) :]
        try:
            outcomes.add(bool(read(text)) and has_tasks(text))
        except UsageError as error:
            outcomes.add(error.finding.code)
            assert 1 <= error.finding.line <= text.count("\n") + 1
    assert outcomes == {True, "tasks_invalid"}


CODEX = b"""profile = "default"
timeout_seconds = 5
[agent]
backend = "codex"
reasoning_effort = "high"
[models]
RED = "small"
Execute = "large"
green = ""
judge = "other"
"""


def test_deviatdds_config_fills_only_what_is_left_out():
    filled = with_deviate_defaults(Agent(attempts=5), b"\xef\xbb\xbf" + CODEX.replace(b"\n", b"\r\n"))
    models = {"default": ("codex",), "red": ("codex:small#high",), "direct": ("codex:large#high",)}
    assert filled == Agent(attempts=5, profile="full", models=models)

    partly = with_deviate_defaults(Agent(models={"red": "claude"}, profile="fast"), CODEX)
    assert (partly.models, partly.profile) == (models | {"red": ("claude",)}, "fast")
    assert with_deviate_defaults(Agent(), None) == Agent()


@pytest.mark.parametrize(
    ("settings", "raw", "default"),
    [
        (Agent(), b'[models]\ndefault = "maker/model"', "pi:maker/model"),
        (Agent(), CODEX.replace(b"codex", b"claude"), "claude"),
        (Agent(models={"default": "gemini"}), CODEX.replace(b"codex", b"droid"), "gemini"),
        (Agent(commands={"droid": "droid {prompt_file}"}), b'[agent]\nbackend = "droid"', "droid"),
    ],
)
def test_the_backend_is_deviatdds_unless_ours_is_set(settings, raw, default):
    assert with_deviate_defaults(settings, raw).models == {"default": (default,)}


@pytest.mark.parametrize(
    ("raw", "line", "words"),
    [
        (CODEX.replace(b"codex", b"droid"), 4, "[bot.agent.commands]"),
        (CODEX.replace(b"default", b"fats"), 1, "Did you mean fast?"),
        (CODEX.replace(b"small", b"a b"), 7, "model's name"),
        (CODEX.replace(b'"small"', b"3"), 7, "text in quotes"),
        (CODEX.replace(b'"small"', b"small"), 7, "not TOML"),
        (b"\xff", 1, "UTF-8"),
        (b"#" * 100_001, 1, "100,000 bytes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_deviatdd_config_is_refused_with_its_line_and_fix(raw, line, words):
    with pytest.raises(UsageError) as raised:
        with_deviate_defaults(Agent(), raw)
    found = raised.value.finding
    assert (found.path, found.line) == (".deviate/config.toml", line)
    assert words in f"{found.message} {found.fix}"
