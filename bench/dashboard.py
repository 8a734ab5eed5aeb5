"""Time the dashboard's pages over many open pull requests, one of which has a very long ledger.

    script/bench dashboard [--pulls N] [--pushes N]

Each ledger is a copy of a real one, of two pushes and a question. The target is a second for every page.
"""

import argparse
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from bot.ledger import directory, events
from bot.rules.questions import Asked
from bot.rules.referee.fold import fold
from bot.rules.units import Unit
from tests.server.conftest import SteppedApp
from tests.server.visitors import CLIENT, Door
from tests.standin.github import GitHub
from tests.standin.project import shop_files
from tests.stories.jobs import edit, play

PAGES = ("/", "/fleet", "/fleet?page=20", "/r/acme/shop/1", "/charts", "/r/acme/shop/2")


def fill(app, pulls, pushes):
    """Returns the lengths of a usual ledger and of the long one, which heads every list."""
    repo = app.github.create_repo("acme/shop", shop_files(app.url))
    repo.hold_runs()
    pull = repo.open_pull(edit())
    for change in ("feature", "removal"):
        pull.push(edit())
        app.work()
        play(repo.next_run(), change)
        app.work()
    with app.services.transaction() as db:
        entries = events.read(db, Unit.pull(repo.id, 1)).entries
        usual, summary = [entry.event for entry in entries], fold(entries).pull.summary
        long = usual[: list(map(type, usual)).index(Asked)] * (pushes // 2 - 1) + usual
        for number in range(pulls, 1, -1):
            unit = Unit.pull(repo.id, number)
            events.append(db, events.read(db, unit), long if number == 2 else usual, time.time())
            directory.file(db, unit, summary)
    return len(usual), len(long)


def milliseconds(visitor, path):
    reply = visitor.get(path).raise_for_status()
    return 1000 * reply.elapsed.total_seconds()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in (("--pulls", 1000), ("--pushes", 1000)):
        parser.add_argument(name, type=int, default=default)
    options, slowest = parser.parse_args(), 0
    with (
        tempfile.TemporaryDirectory(prefix="tddbot-bench-") as scratch,
        closing(GitHub(Path(scratch, "github"))) as github,
        closing(SteppedApp(github, Path(scratch, "data"), **CLIENT)) as app,
    ):
        usual, long = fill(app, **vars(options))
        print(f"{options.pulls:,} ledgers of {usual} events, but for #2, which has {long:,}")
        visitor = Door(app).sign_in("bob")
        for path in PAGES:
            times = [milliseconds(visitor, path) for _ in range(7)]
            print(f"{path:<16} first {times[0]:5.0f} ms, median {statistics.median(times):5.0f} ms")
            slowest = max(slowest, statistics.median(times))
    print(f"The slowest page takes {slowest:.0f} ms")
    sys.exit(slowest > 1000)


if __name__ == "__main__":
    main()
