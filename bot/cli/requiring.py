"""`tddbot init`'s last step: requiring the gate, with the user's own token."""

from dataclasses import dataclass

from bot.cli.asking import agrees
from bot.cli.checkout import origin
from bot.cli.hosts import token_for
from bot.cli.terminal import plain
from bot.github import rulesets
from bot.github.client import BadProxy, GitHubError, Refused, as_person
from bot.github.gate import ACTIONS_APP
from bot.github.place import Place, Requirement
from bot.github.workflow_file import Workflow
from bot.rules.config import WORKFLOW_PATH, Config
from bot.rules.findings import UsageError
from bot.rules.referee.events import GATE

_AGAIN = "run `tddbot init --require`"


@dataclass(frozen=True)
class Wish:
    require: bool | None
    app: int | None
    merge_queue: bool
    force: bool


def offer_ruleset(local: Workflow, wish: Wish) -> bool:
    """Whether the gate is now known to be required. What is in the way is an error only under `--require`."""
    try:
        return _require(local, wish)
    except UsageError as error:
        reason = f"{error} {error.finding.fix}"
    except Refused as refusal:
        reason = (
            f"GitHub refused {refusal}. It takes an admin, with a token that may write to the repository's"
            " administration. On github.com a private repository needs a paid plan, and a merge queue an"
            " organisation's."
        )
    except GitHubError as error:
        reason = f"GitHub did not answer, or did not take the token ({error}). It is safe to try again."
    except (ValueError, BadProxy) as error:
        reason = str(error)
    if wish.require:
        raise ValueError(plain(f"cannot require the gate. {reason}"))
    print(plain(f"The gate was not made required. {reason}"))
    return False


def _require(local: Workflow, wish: Wish) -> bool:
    if not (where := origin()):
        raise ValueError(f"This clone's origin is not on GitHub. Set it, and {_AGAIN}.")
    place = Place(as_person(token_for(where.host), where.api_url), where.repository)
    place = Place(place.api, place.described["full_name"])
    # Required any sooner, the gate would stop the very commit that lets it pass.
    there = Workflow(place.file(WORKFLOW_PATH) or b"")
    if (fault := local.fault()) or there.fault() or there.server != local.server:
        todo = f"It {fault}. Mend it" if fault else "Commit it there first"
        raise ValueError(
            f"The default branch lacks a working copy of {WORKFLOW_PATH}. {todo}, then {_AGAIN}."
        )
    config = place.config()
    app, called = (wish.app, f"App {wish.app}") if wish.app else _app(place, config, bool(local.server))
    if not (branches := rulesets.to_require(place, config.bot.branches)):
        raise ValueError(f"`[bot] branches` names no branch to protect. Add one, and {_AGAIN}.")
    wanted, present = rulesets.wanted(place, app, config.bot.branches, wish.merge_queue), rulesets.ours(place)
    rules = [place.requirement(each) for each in rulesets.readable(branches)]
    is_met = len(rules) == len(branches) and all(_meets(each, app, wish.merge_queue) for each in rules)
    scope = f"{', '.join(branches)} of {place.name}"
    if is_met or rulesets.holds(present, wanted):
        print(plain(f"`{GATE}` is already required from {called} on {scope}."))
        return True
    if present and not wish.force:
        raise ValueError(f"The ruleset {rulesets.NAME} exists and differs. `--require --force` mends it.")
    replaced = rulesets.apps_in(present) if present else set()
    if others := {one for each in rules for one in each.apps} - {app} - replaced:
        raise ValueError(f"Another rule requires `{GATE}` from App {min(others)}. Remove that one first.")
    how = "through a merge queue" if wish.merge_queue else "on a branch that is up to date"
    terms = (
        f"`{GATE}` from {called} on {scope}, {how}. Direct pushes stop, and admins can still merge past it"
    )
    if not agrees(wish.require, plain(f"Require {terms}. Go ahead?")):
        return False
    rulesets.save(place, wanted, present)
    print(plain(f"The ruleset {rulesets.NAME} now requires {terms}."))
    return True


def _meets(rules: Requirement, app: int, merge_queue: bool) -> bool:
    return rules.apps == {app} and (rules.merge_queue or (bool(rules.up_to_date) and not merge_queue))


def _app(place: Place, config: Config, has_server: bool) -> tuple[int, str]:
    """A private App cannot be looked up by its name, but its checks show its id."""
    named = (config.bot.app or "").strip().lower().removesuffix("[bot]") if has_server else ACTIONS_APP
    seen = place.apps_with_gates().items()
    # Any workflow can write a check as GitHub Actions.
    apps = [(app, slug) for app, slug in seen if (slug != ACTIONS_APP or not has_server)]
    apps = [(app, slug) for app, slug in apps if named in ("", slug, str(app))]
    if len(apps) == 1:
        return apps[0][0], f"App {apps[0][0]} ({apps[0][1]})"
    if apps:
        listed = ", ".join(f"{app} ({slug})" for app, slug in apps)
        raise ValueError(f"Several Apps write a check `{GATE}`: {listed}. Name yours with --app ID.")
    by_hand = ", or add --app ID, the number in the App's settings" * has_server
    raise ValueError(f"No recent pull request has the check `{GATE}`. Open one and {_AGAIN}{by_hand}.")
