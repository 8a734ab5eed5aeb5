"""The JSON Schema of `tdd.toml`, for editors. Its words are here, so that no command loads them."""

import json
from typing import Any

from bot.rules.catalog import adjustable
from bot.rules.config import CONFIG_PATH, Config

_RATIO = "A base of 10 or more tests on which a greater share fails is not judged."
_SUITE = {
    "test_command": "Runs the whole suite. {workers} becomes the number of cores.",
    "collect_command": "Lists the base's tests. Only pytest uses it.",
    "env": "Variables for the tests. ${NAME} is filled in.",
    "lease": "Checks on one machine that share this name take turns.",
    "timeout": "Seconds for one run of this suite.",
}
_ROLE = (
    "Models in order, as PROVIDER:MODEL or PROVIDER:MODEL#EFFORT, that {}. Empty leaves it to the operator."
)
_MEANINGS = {
    "Config": {
        "project": "Test suites by name. Declaring any turns detection off.",
        "artifact": "Files that are made from a project, by name.",
        "ignore": "Patterns, as in .gitignore, of untracked files to leave out of uncommitted work.",
        "bot": "tddbot's own settings.",
    },
    "Project": {
        **_SUITE,
        "root": 'Its folder, or ".". Commands run here.',
        "adapter": "pytest, node, vitest, jest, go, cargo, junit, gradle, exec, or a plugin's.",
        "test_paths": "Patterns, under the root, of further files that belong to the tests.",
        "reports": "Where the junit and gradle adapters look for JUnit XML.",
        "lint": "Commands that must succeed on the head.",
        "typecheck": "Commands that must succeed on the head.",
        "in_close_sweep": "False skips its gates, and runs its tests only when its own files change.",
        "health_command": "Must succeed before any test runs.",
        "override": "Files that run with a command of their own. The first match wins.",
        "baseline_max_failure_ratio": _RATIO,
    },
    "Override": {**_SUITE, "pattern": "The test files that this runs."},
    "Artifact": {
        "path": "A file or folder that is made from a project.",
        "produced_by": "A project, or artifact.OTHER.",
        "consumed_by": "The projects that use it.",
        "generated": "True if its code needs no tests of its own.",
        "check": "A command, run at the repository's root, that fails if it is stale.",
        "regenerate": "A command that makes it. Without check, it is stale if this changes path.",
    },
    "Bot": {
        "owners": "The people and teams whom questions mention.",
        "agents": "User accounts that are agents.",
        "branches": "Patterns of the gated base branches. The default branch if left out.",
        "mode": "advise reports, and blocks nothing.",
        "timeout": "Seconds for one run of a suite, a gate or the install step.",
        "mutation_seconds": "The most time spent on mutants.",
        "protected": "Patterns of paths. Touching one needs a person's decision.",
        "vendored": "Patterns of other people's code, which needs no tests.",
        "severity": "Another severity for a finding, by its code.",
        "install": 'The command that installs dependencies. It is detected if left out, and "" runs none.',
        "install_env": "Variables of the workflow that only the install step sees.",
        "env": "Variables of the workflow that tests see. A fork gets none.",
        "baseline_max_failure_ratio": f"{_RATIO} For suites that are detected.",
        "app": "The App's slug, for tddbot status.",
        "auto": "False judges a commit only on /tdd advance.",
        "wake": "The line that starts a comment which wakes an agent.",
        "wake_by": "person gives someone the words to paste, for an agent that ignores bots.",
        "max_wakes": "How many failures wake the agent before a person must answer something.",
        "remind_after_minutes": "How long a question waits before a reminder.",
        "probes": "Having this table turns blind probes and judges on.",
        "roadmap": "How roadmaps are run.",
        "agent": "How /tdd run drives an agent.",
        "budget": "What probes, judges and agents may spend on one pull request.",
    },
    "Probes": {
        "writers": _ROLE.format("write probes"),
        "judges": _ROLE.format("judge a probe that fails"),
        "reviewers": _ROLE.format("review a change"),
        "families": "The model family behind each login.",
        "attempts": "Blind failures before the pull request parks.",
        "replacements": "How often a criterion's probes are written again, by each family.",
        "ports": "TCP ports on the runner's loopback that a probe may reach.",
    },
    "Budget": {
        "minutes": "Those in which a model or its job is at work, and not waiting for a runner.",
        "tokens": "Tokens in and out.",
        "dollars": "What those tokens cost.",
    },
    "Agent": {
        "models": "For each phase, BACKEND or BACKEND:MODEL#EFFORT, or a list that is tried in order.",
        "profile": "full is red, green, judge and refactor. secure has no refactor, and fast no judge.",
        "attempts": "How often each model tries a phase.",
        "minutes": "The most time for one run of the agent.",
        "format": 'The formatter\'s command. It is detected if left out, and "" runs none.',
        "env": "Variables for the agent alone, beside its backend's usual key.",
        "commands": "Further backends, each a command line with {prompt_file}, {model} and {effort}.",
    },
    "Roadmaps": {
        "in_progress": "How many milestones may be under way at once.",
        "start": "Whether a milestone that is ready is assigned to someone, or given to an agent.",
        "tick_minutes": "Minutes between looks at the roadmap.",
        "sample": "Done milestones being checked at once. With 0, only /tdd sweep checks.",
        "stall_days": "Days after which /tdd progress calls work stalled.",
        "budget": "For all of a roadmap's pull requests together.",
    },
}


def schema() -> dict[str, Any]:
    """Raises KeyError for a setting that has no meaning above."""
    whole = Config.model_json_schema()
    tables = whole["$defs"]
    for name, table in (tables | {"Config": whole}).items():
        table.pop("description", None)
        # Outside [bot] an unknown key is ignored, and that is just what an editor should point out.
        table["additionalProperties"] = False
        table["properties"] = {
            key: {"description": _MEANINGS[name][key], **_in_toml(rules)}
            for key, rules in table["properties"].items()
        }
    tables["Bot"]["properties"]["severity"]["propertyNames"] = {"enum": sorted(c.name for c in adjustable())}
    models = tables["Agent"]["properties"]["models"]
    models["additionalProperties"] = {"anyOf": [{"type": "string"}, models["additionalProperties"]]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **whole, "title": CONFIG_PATH}


def _in_toml(rules: dict[str, Any]) -> dict[str, Any]:
    """TOML has no null."""
    kept = {word: value for word, value in rules.items() if word != "title" and value is not None}
    if "patternProperties" in kept:
        kept["additionalProperties"] = False
    if "anyOf" in kept:
        (only,) = (each for each in kept.pop("anyOf") if each != {"type": "null"})
        kept |= only
    return kept


if __name__ == "__main__":
    print(json.dumps(schema(), indent=2))
