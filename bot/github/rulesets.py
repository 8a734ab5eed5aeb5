"""The ruleset that requires the gate. Only an admin's own token can write it."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from glob import has_magic
from typing import Any

from bot.github.place import Place
from bot.rules.referee.events import GATE

NAME = "tddbot"
_ADMIN_ROLE = 5
_MERGE_METHODS = {
    "allow_merge_commit": "MERGE",
    "allow_squash_merge": "SQUASH",
    "allow_rebase_merge": "REBASE",
}

Ruleset = dict[str, Any]


def to_require(place: Place, patterns: Sequence[str]) -> list[str]:
    """Of `[bot] branches`. Requiring the gate on `*` would stop a push to any branch, so that is left out."""
    main, narrow = place.default_branch, [each for each in patterns if each.strip("*/")]
    is_gated = not patterns or any(fnmatchcase(main, each) for each in patterns)
    return list(dict.fromkeys([main] * is_gated + narrow))


def readable(branches: Sequence[str]) -> list[str]:
    """GitHub gives the rules of a branch, and not those of a pattern."""
    return [each for each in branches if not has_magic(each)]


def wanted(place: Place, app: int, branches: Sequence[str], merge_queue: bool) -> Ruleset:
    """`branches` are `[bot] branches`. The App writes the gate only there, so no other may require it."""
    checks = {
        "required_status_checks": [{"context": GATE, "integration_id": app}],
        "strict_required_status_checks_policy": not merge_queue,
    }
    # Or nobody could start the next release/* branch.
    checks |= {"do_not_enforce_on_create": True} if branches else {}
    include = (
        [f"refs/heads/{each}" for each in to_require(place, branches)] if branches else ["~DEFAULT_BRANCH"]
    )
    return {
        "name": NAME,
        "target": "branch",
        "enforcement": "active",
        # Not "always": an agent with an admin's token could then push past the gate.
        "bypass_actors": [
            {"actor_type": "RepositoryRole", "actor_id": _ADMIN_ROLE, "bypass_mode": "pull_request"}
        ],
        "conditions": {"ref_name": {"include": include, "exclude": []}},
        "rules": [{"type": "required_status_checks", "parameters": checks}, *[_queue(place)] * merge_queue],
    }


def _queue(place: Place) -> dict[str, Any]:
    allowed = (method for setting, method in _MERGE_METHODS.items() if place.described.get(setting))
    parameters = {
        # The most that GitHub allows, since it counts the wait for a runner too.
        "check_response_timeout_minutes": 360,
        "grouping_strategy": "ALLGREEN",
        "max_entries_to_build": 5,
        "max_entries_to_merge": 5,
        "merge_method": next(allowed, "MERGE"),
        "min_entries_to_merge": 1,
        "min_entries_to_merge_wait_minutes": 0,
    }
    return {"type": "merge_queue", "parameters": parameters}


def ours(place: Place) -> Ruleset | None:
    listed = place.api.each(f"{place.path}/rulesets", includes_parents="false")
    found = next((each for each in listed if each["name"] == NAME), None)
    return dict(place.api.get(f"{place.path}/rulesets/{found['id']}")) if found else None


def holds(present: Any, part: Any) -> bool:
    """GitHub adds fields of its own to a ruleset, and an admin may have added rules."""
    if isinstance(part, dict):
        return isinstance(present, dict) and all(holds(present.get(key), part[key]) for key in part)
    if part == []:
        return not present
    if isinstance(part, list):
        return all(any(holds(one, each) for one in present or ()) for each in part)
    return bool(present == part)


def save(place: Place, ruleset: Ruleset, replacing: Ruleset | None) -> None:
    if replacing:
        place.api.request("PUT", f"{place.path}/rulesets/{replacing['id']}", _laid_over(replacing, ruleset))
    else:
        place.api.request("POST", f"{place.path}/rulesets", ruleset)


def _laid_over(present: Ruleset, ruleset: Ruleset) -> Ruleset:
    """The rules, checks and bypasses that an admin added are kept."""
    rules = {rule["type"]: rule for rule in present.get("rules", ())}
    theirs = [check for check in _checks_in(present) if check["context"] != GATE]
    gate, *queue = ruleset["rules"]
    checks = gate["parameters"] | {"required_status_checks": [*_checks_in(ruleset), *theirs]}
    rules = {rule["type"]: rule for rule in queue} | rules | {gate["type"]: gate | {"parameters": checks}}
    bypasses = [*ruleset["bypass_actors"], *present.get("bypass_actors", ())]
    actors = {(each["actor_type"], each.get("actor_id")): each for each in reversed(bypasses)}
    return ruleset | {"rules": list(rules.values()), "bypass_actors": list(actors.values())}


def apps_in(ruleset: Ruleset) -> set[int]:
    return {check.get("integration_id", 0) for check in _checks_in(ruleset) if check["context"] == GATE}


def _checks_in(ruleset: Ruleset) -> list[dict[str, Any]]:
    rules = (rule.get("parameters", {}) for rule in ruleset.get("rules", ()))
    return [check for rule in rules for check in rule.get("required_status_checks", ())]
