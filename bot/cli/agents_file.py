"""The section of AGENTS.md that teaches coding agents the loop."""

import re
from pathlib import Path

AGENTS_PATH = "AGENTS.md"

_START, _END = b"<!-- tddbot:start -->", b"<!-- tddbot:end -->"
_LOCAL = """
## Test-driven changes (tddbot)

tddbot proves that each pull request's tests failed before the change, pass after it and are intact.
Write the test first. Never weaken, skip or delete a test to get a pass.

Before each push, run `tddbot check --json`, with `--plan FILE` if you follow a plan. Branch on
`next_action.verb`. `next_action.detail` and the `fix` of each of `result.findings` say what to do.
"""
_WITH_THE_APP = """
Push, run `tddbot status --wait --json`, and branch on `next_action.verb` again:

| Verb | Do |
|---|---|
| `write_test`, `create_stub`, `write_implementation`, `fix_regression` | That, then check and push |
| `refactor_or_advance` | Refactor and push, or comment `/tdd advance` to close the cycle |
| `name_target_test` | Comment `/tdd target ID` |
| `annotate_cycle` | Comment `/tdd annotate KEY VALUE` |
| `run_sensitivity_check` | Comment `/tdd sensitivity` |
| `resolve_blocker`, `confirm_cycle_applicable` | What `detail` says |
| `await_baseline` | Run `tddbot status --wait --json` again |
| `blocked` | Run `tddbot status --wait-for-answer --json`, or stop |
| `complete` | Stop |

Comment on the pull request, as with `gh pr comment --body '/tdd advance'`. Let tddbot react or reply
before you read the status again. If you are stuck, or a test seems wrong, comment `/tdd ask QUESTION` or
`/tdd blocker KIND DETAIL`, with a kind such as `plan_defect`, `bad_red` or `tooling`. People's answers arrive
in `run.answers`. Never write `/answer` yourself.
"""


def with_section(root: Path, has_server: bool) -> bytes:
    """The file's new bytes. All outside the markers is kept. Raises ValueError with the fix."""
    path = root / AGENTS_PATH
    if not path.resolve().is_relative_to(root.resolve()):
        raise ValueError(f"{AGENTS_PATH} is a link to a file outside the clone. Replace it with a file.")
    present = path.read_bytes() if path.exists() else b""
    if b"\0" in present:
        raise ValueError(f"{AGENTS_PATH} is not UTF-8. Save it as UTF-8.")
    newline = found[0] if (found := re.search(rb"\r\n?|\n", present)) else b"\n"
    section = _START + (_LOCAL + _WITH_THE_APP * has_server).encode().replace(b"\n", newline) + _END
    markers = re.findall(_START + b"|" + _END, present)
    if markers == [_START, _END]:
        return present.partition(_START)[0] + section + present.partition(_END)[2]
    if markers:
        pair = f"one {_START.decode()} and then one {_END.decode()}"
        raise ValueError(f"the markers in {AGENTS_PATH} do not pair up. Leave {pair}, or neither.")
    gap = 0 if not present or present.endswith(newline * 2) else 1 if present.endswith(newline) else 2
    return present + newline * gap + section + newline
