"""Files that a pull request may not change on its own say-so."""

from bot.rules.config import CONFIG_PATH
from bot.rules.evidence import Evidence
from bot.rules.findings import Code, Finding
from bot.rules.referee.proofs.report import about_code

CONFIG_CHANGED = Code(
    "config_changed",
    "ask",
    "The change edits `tdd.toml` or tddbot's workflow, which decide how later changes are judged.",
    "Have a maintainer accept it, or take it out of this change.",
)
CONFIG_BROKEN = Code(
    "config_broken", "fail", "The change leaves a `tdd.toml` that cannot be read.", "Correct the line named."
)
PROTECTED_PATH = Code(
    "protected_path",
    "ask",
    "The change touches a path listed in `protected` under `[bot]`.",
    "Have a maintainer accept it, or take it out of this change.",
)


def findings(evidence: Evidence) -> list[Finding]:
    files = evidence.files
    found = [about_code(CONFIG_CHANGED, file, f"This change edits {file.path}.") for file in files.policy]
    if error := files.config_error:
        found.append(CONFIG_BROKEN.finding(error, path=CONFIG_PATH, line=files.config_line, concerns=error))
    if protected := files.protected:
        message = f"This change touches {protected[0].path}, which is protected."
        others = "\n".join(file.path for file in protected[1:50]) or None
        concerns = "".join(file.path + file.content for file in protected)
        found.append(
            PROTECTED_PATH.finding(message, path=protected[0].path, detail=others, concerns=concerns)
        )
    return found
