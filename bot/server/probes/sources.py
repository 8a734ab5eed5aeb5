"""Reading what the second gate starts from: criteria, and the models within reach."""

from functools import partial

from bot.github.payloads import PullRequest
from bot.github.repository import Repo
from bot.llm.catalog import Catalog
from bot.rules.config import Probes
from bot.rules.probes.criteria import MAX_ISSUES, criteria_in, issues_closed_by
from bot.rules.probes.decide import Sources, wanted_models
from bot.rules.probes.events import Staffed
from bot.rules.probes.fold import Probing
from bot.rules.referee.events import Pull
from bot.server.referee.book import Book


def roster(catalog: Catalog, settings: Probes) -> Staffed:
    wanted = wanted_models(settings).items()
    return Staffed(
        families={
            role: tuple(dict.fromkeys(c.family for c in catalog.choices(role, names)))
            for role, names in wanted
        },
        faults=tuple(
            dict.fromkeys(fault for role, names in wanted for fault in catalog.unusable(role, names))
        ),
    )


def sources_of(book: Book, repo: Repo, found: PullRequest, pull: Pull, thorough: bool) -> Sources:
    staff = partial(roster, book.services.models)
    if pull.config.bot.probes is None or not pull.open:
        return Sources(staff)
    criteria, issues = book.state.part(Probing).criteria, None
    numbers = issues_closed_by(found.body or "", repo.home.name)
    # Those that are frozen come first, so that further links cannot crowd one out.
    numbers = sorted(numbers, key=lambda number: f"issue {number}" not in criteria.frozen)[:MAX_ISSUES]
    members = {f"issue {each.issue}": each for each in pull.milestones}
    numbers = list(dict.fromkeys([*(each.issue for each in pull.milestones), *numbers]))
    if (
        thorough
        or pull != book.state.pull
        or {f"issue {n}" for n in numbers} != set(criteria.issues or ())
        or criteria.issues is None
    ):
        read = ((number, repo.issue(number)) for number in numbers if f"issue {number}" not in members)
        issues = {
            f"issue {number}": criteria_in(issue.title, issue.body or "") if issue else ()
            for number, issue in read
        }
        # A milestone's are the roadmap's, whatever its issue says.
        for source, each in members.items():
            issues[source] = (*each.criteria, *filter(None, (demand.criterion for demand in each.demands)))
    return Sources(staff, issues, criteria_in(found.title, found.body or ""))
