"""The rows about what a repository has chosen: its config, its required check and its models."""

from functools import partial

from bot.github import rulesets
from bot.github.gate import ACTIONS_APP
from bot.github.place import Requirement
from bot.rules.config import CONFIG_PATH, parse_config
from bot.rules.findings import UsageError
from bot.rules.probes.decide import config_problem
from bot.rules.probes.families import UNKNOWN, first_shortage
from bot.rules.referee.events import GATE
from bot.server.doctor.vantage import ASK_THE_APP, Outcome, Server, Vantage, need
from bot.server.probes.sources import roster

MAX_BRANCHES = 10
_WORST_FIRST = ("fail", "warn", "unchecked", "ok")


def config(seen: Vantage) -> Outcome:
    whose = "The default branch" if seen.draft is None else "This folder"
    try:
        parse_config(seen.raw_config)
    except UsageError as error:
        return Outcome("fail", error.finding.message, error.finding.fix)
    if not seen.raw_config:
        return Outcome("ok", f"{whose} sets nothing in {CONFIG_PATH}, so the defaults hold.")
    return Outcome("ok", f"{whose}'s {CONFIG_PATH} is valid.")


def required_check(seen: Vantage) -> Outcome:
    place = need(seen.place)
    if seen.config.bot.mode == "advise":
        fix = f'Take `mode = "advise"` out of {CONFIG_PATH} when the gate should hold.'
        return Outcome("warn", "The gate only advises, so it stops no merge.", fix)
    app = seen.server.app.id if isinstance(seen.server, Server) else None
    if seen.has_no_server:
        app = next((one for one, slug in place.apps_with_gates().items() if slug == ACTIONS_APP), None)
    branches = rulesets.to_require(place, seen.config.bot.branches)
    named = rulesets.readable(branches)[:MAX_BRANCHES]
    outcomes = [_required_on(branch, place.requirement(branch), app) for branch in named]
    if rest := [each for each in branches if each not in named]:
        fix = "Look under Rules in the repository's settings."
        outcomes.append(Outcome("unchecked", f"The rules of `{rest[0]}` were not read.", fix))
    if not outcomes:
        return Outcome("warn", "No branch to protect is named.", f"Add one to `branches` in {CONFIG_PATH}.")
    worst = min(outcomes, key=lambda each: _WORST_FIRST.index(each.status))
    return Outcome("ok", " ".join(each.says for each in outcomes)) if worst.status == "ok" else worst


def _required_on(branch: str, rules: Requirement, app: int | None) -> Outcome:
    fix = f"An admin runs `tddbot init --require{f' --app {app}' if app else ''}` in a clone."
    if not rules.is_required:
        return Outcome("fail", f"`{branch}` does not require `{GATE}`, so a failure stops no merge.", fix)
    if not rules.apps:
        return Outcome("fail", f"`{branch}` takes `{GATE}` from any source, so a writer can forge it.", fix)
    says = f"`{branch}` requires `{GATE}` from App {' and '.join(map(str, sorted(rules.apps)))}"
    if len(rules.apps) > 1 or (app and app not in rules.apps):
        fix = f"Make your App{f', {app},' if app else ''} its only source, under Rules in the settings."
        return Outcome("fail", f"{says}.", fix)
    if not rules.merge_queue and rules.up_to_date is False:
        return Outcome("warn", f"{says}, but lets a branch merge that is out of date.", fix)
    if app is None:
        return Outcome("unchecked", f"{says}. Only the server knows if that is yours.", ASK_THE_APP)
    if not rules.merge_queue and rules.up_to_date is None:
        fix = "Check under Branches in the repository's settings that it asks for up-to-date branches."
        return Outcome("unchecked", f"{says}, but its protection does not show the rest.", fix)
    return Outcome("ok", f"{says}, with {'a merge queue' if rules.merge_queue else 'up-to-date branches'}.")


def model_families(seen: Vantage) -> Outcome:
    if (settings := seen.config.bot.probes) is None:
        return Outcome(
            "ok", f"Probes are off, so none is needed. `[bot.probes]` in {CONFIG_PATH} turns them on."
        )
    staff_for = partial(roster, need(seen.models))
    staff = staff_for(settings)
    if short := config_problem(seen.config, staff_for):
        fix = "Give the server a key for another family"
        is_unknown = not settings.families and all(staff.families.values())
        fix += ", or list each author in `families` under `[bot.probes]`." if is_unknown else "."
        return Outcome("fail", " ".join(dict.fromkeys([short.message, *staff.faults])), fix)
    if staff.faults:
        return Outcome(
            "fail", " ".join(staff.faults), "`tddbot models`, on the server, lists those that work."
        )
    says = "; ".join(f"{role}: {', '.join(of)}" for role, of in staff.families.items())
    if first_shortage(staff, UNKNOWN):
        says += ". That is enough only for the logins in `families`"
    return Outcome("ok", f"{says}.")
