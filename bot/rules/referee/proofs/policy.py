"""What `tdd.toml` demands beside the proofs, and the files that a change may not edit on its own say-so."""

from bot.rules.config import CONFIG_PATH
from bot.rules.evidence import Evidence, FailedGate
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
GATE_FAILED = Code(
    "gate_failed", "fail", "A `lint` or `typecheck` command fails.", "Correct what it reports."
)
STALE_ARTIFACT = Code(
    "stale_artifact",
    "fail",
    "An artifact does not match what it is made from.",
    "Regenerate it and commit it.",
)


def _gate(gate: FailedGate) -> Finding:
    if gate.kind == "check":
        return GATE_FAILED.finding(
            f"In {gate.name}, this fails: {gate.command}",
            detail=gate.output,
            concerns=gate.command + gate.output,
        )
    fix = f"Run this and commit the result: {gate.command}" if gate.command else None
    return STALE_ARTIFACT.finding(
        f"The artifact {gate.name} is out of date.",
        fix=fix,
        path=gate.path,
        detail=gate.output,
        concerns=gate.output,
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
    return [*found, *map(_gate, evidence.gates)]
