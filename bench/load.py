"""The server with ten times the ledger events, open pull requests and milestones.

    script/bench load

Two real servers are given a usual and a tenfold history, and take turns at the same steps. Time and memory
may grow tenfold with the work. A push among ten times the other pull requests may not grow, beyond noise.
"""

import sys
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from uuid import uuid4

import structlog
from measure import Cost, meets, side_by_side
from serving import peak_megabytes, push, serving, shop, stand_in

from bot.server.pacing import BULK_SECONDS, BULK_WRITES
from tests.server.conftest import SteppedApp
from tests.stories.jobs import edit, play, settings, settled, stored

ROUNDS, TIMES, NOISE = 7, 10, 1.25
PUSHES, PULLS, MILESTONES = 3, 5, 10


class Site:
    def __init__(self, stack, times):
        github = stack.enter_context(stand_in())
        # Its clock can be moved, so the history takes seconds to make.
        with closing(SteppedApp(github, github.folder / "server/data")) as app:
            self._begin_roadmap(app, shop(github, "acme/road", settings("[bot.probes]")), times * MILESTONES)
            self.crowd = shop(github, "acme/crowd")
            self.one_of_many, *_ = [self.crowd.open_pull(edit()) for _ in range(times * PULLS)]
            self.old = shop(github, "acme/old").open_pull(edit())
            for _ in range(times * PUSHES):
                self.old.push(edit())
                app.work()
                play(self.old.repo.runs[-1], "feature")
                app.work()
        self.server = stack.enter_context(serving(github))
        github.wait_until(
            lambda: stored(self.server, "SELECT 1 FROM notes WHERE key LIKE 'Cursor comments%'")
        )
        github.wait_until(lambda: not stored(self.server, "SELECT 1 FROM inbox WHERE offer_at IS NOT NULL"))
        ((self.events,),) = stored(
            self.server, "SELECT count(*) FROM events WHERE unit LIKE :ours", ours=f"{self.old.repo.id}/%"
        )

    def _begin_roadmap(self, app, repo, milestones):
        rows = "".join(f"- {{id: m{n}, title: Step {n}, criteria: Works}}\n" for n in range(milestones))
        self.roadmap = repo.open_issue("Sums", f"Sums work.\n\n```milestones\n{rows}```", by="olivia")
        app.skipped = -milestones // BULK_WRITES * BULK_SECONDS
        self.roadmap.comment("olivia", "/tdd start")
        app.work()
        while app.skipped < 0:
            app.work(after=BULK_SECONDS)
        assert len(repo.issues) == milestones + 1, self.roadmap.bot_comments[-1].body

    def push_onto_the_long_ledger(self):
        return sum(leg.seconds for leg in push(self.old))

    def push_among_the_others(self):
        return sum(leg.seconds for leg in push(self.one_of_many))

    def look_at_every_pull_request(self):
        started = time.perf_counter()
        for delivery in self.crowd.webhooks.named("pull_request.opened"):
            self.crowd.github.courier.send(replace(delivery, guid=str(uuid4())))
        settled(self.crowd)
        return time.perf_counter() - started

    def tick_the_roadmap(self):
        started = time.perf_counter()
        command = self.roadmap.comment("olivia", "/tdd tick")
        settled(self.roadmap.repo)
        assert command.reactions == ["+1"]
        return time.perf_counter() - started


def main():
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("warning"))
    with ExitStack() as stack:
        sites = Site(stack, 1), Site(stack, TIMES)

        def compare(what, step, most, rounds=ROUNDS):
            usual, large = side_by_side(
                rounds,
                *(lambda site=site: Cost(step(site), peak_megabytes(site.server.process)) for site in sites),
            )
            return meets(f"{what}: {usual}; {large}", large.seconds / usual.seconds, most)

        met = [
            compare(
                f"A push after {sites[0].events} and {sites[1].events} events",
                Site.push_onto_the_long_ledger,
                TIMES,
                3,
            ),
            compare(
                f"A tick of {MILESTONES} and {TIMES * MILESTONES} milestones", Site.tick_the_roadmap, TIMES
            ),
            compare(
                f"A webhook for each of {PULLS} and {TIMES * PULLS} pull requests",
                Site.look_at_every_pull_request,
                TIMES * NOISE,
                3,
            ),
        ]
        usual, large = (peak_megabytes(site.server.process) for site in sites)
        met.append(meets("Peak memory", large / usual, TIMES))
        met.append(
            compare(
                f"A push among {PULLS} and {TIMES * PULLS} pull requests", Site.push_among_the_others, NOISE
            )
        )
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
