"""Pull requests through two nodes on PostgreSQL, while webhooks, GitHub, the nodes and the database fail.

Jobs are played from real evidence. The seed fixes the share of each fault, and threads decide where it lands.
"""

import math
import random
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass

from bot.ledger import events, upkeep
from bot.ledger.database import open_database
from bot.rules.jobs import JobOrder
from bot.rules.referee.events import Heard
from bot.rules.units import Unit
from tests.ledger.due import due_units
from tests.standin.api import ROUTES
from tests.standin.github import GitHub
from tests.standin.nodes import Nodes
from tests.standin.project import shop_files
from tests.standin.webhooks import again
from tests.stories.evidence import evidence
from tests.stories.jobs import edit, report_for

DROPPED = REPEATED = 0.2
FAILED_CALLS = 0.1
AT_ONCE = 20


@dataclass(frozen=True)
class Script:
    change: str
    stops_as: str | None
    command: str | None
    ends_as: str


SCRIPTS = (
    Script("feature", None, None, "success"),
    Script("skip", "failure", "/tdd waive test_silenced It hangs", "success"),
    Script("removal", "action_required", "/answer accept It is meant", "success"),
    Script("skip", None, None, "failure"),
)


class Case:
    def __init__(self, repo, script):
        self.pull, self.script, self.comment = repo.open_pull(edit()), script, None

    @property
    def conclusion(self):
        return next((each.conclusion for each in reversed(self.pull.checks) if each.name == "tdd"), None)

    @property
    def has_ended(self):
        return self.conclusion == self.script.ends_as and bool(self.comment) == bool(self.script.command)

    def go_on(self):
        is_asked = self.script.change != "removal" or any("**Q1:**" in c.body for c in self.pull.bot_comments)
        if self.script.command and not self.comment and self.conclusion == self.script.stops_as and is_asked:
            self.comment = self.pull.comment("bob", self.script.command)

    def faults(self, db):
        if not self.has_ended:
            yield f"its gate is {self.conclusion}, and should be {self.script.ends_as}"
        markers = Counter(each.body.rpartition("<!--")[2] for each in self.pull.bot_comments)
        yield from (f"{times} comments end with{marker}" for marker, times in markers.items() if times > 1)
        entries = events.read(db, Unit.pull(self.pull.repo.id, self.pull.number)).entries
        heard = [entry.event.refused for entry in entries if isinstance(entry.event, Heard)]
        if heard != [False] * bool(self.comment):
            yield f"its command was applied {heard.count(False)} times, and refused {heard.count(True)}"


class Drill:
    def __init__(self, github, nodes, cluster, seed):
        self.github, self.nodes, self.cluster, self.chance = github, nodes, cluster, random.Random(seed)
        self.repo = github.create_repo("acme/shop", shop_files(nodes.url))
        self.repo.hold_runs()
        self.repo.webhooks.hold()
        self.cases, self.met, self._orders, self._restarting = [], Counter(), {}, threading.Thread()
        for operation in ROUTES:
            for after in (False, True):
                self.repo.fail_next(operation, 502, after=after, times=math.inf, when=self._is_unlucky)

    def run(self, pulls, kills, is_quiet):
        blows = [self._kill] * kills
        blows.insert(kills // 2, self._crash_database)
        deadline, ended = time.monotonic() + self.github.patience, 0
        while time.monotonic() < deadline and (blows or ended < pulls or not is_quiet()):
            if len(self.cases) < min(pulls, ended + AT_ONCE):
                self.cases.append(Case(self.repo, SCRIPTS[len(self.cases) % len(SCRIPTS)]))
            is_due = ended >= pulls * (kills + 1 - len(blows)) / (kills + 2) and self._orders
            if blows and is_due and not self._restarting.is_alive():
                blows.pop(0)()
            self._deliver()
            for run in [run for run in self.repo.runs if run.status != "completed"]:
                self._play(run)
            for case in self.cases:
                case.go_on()
            if (now := sum(case.has_ended for case in self.cases)) > ended:
                deadline, ended = time.monotonic() + self.github.patience, now
            time.sleep(0.05)
        with suppress(RuntimeError):
            self._restarting.join()
        self.met["failed calls"] = sum(fault.hits for fault in self.repo.faults)

    def _is_unlucky(self, _):
        return self.chance.random() < FAILED_CALLS / 2

    def _kill(self):
        (node := self.chance.choice(self.nodes.all)).kill()
        self.met["kills"] += 1
        self._restarting = threading.Thread(target=node.start)
        self._restarting.start()

    def _crash_database(self):
        self.cluster.restart()
        self.met["database restarts"] += 1

    def _deliver(self):
        """About half of those that are held, so that they overtake each other."""
        held, courier = self.repo.webhooks.held, self.github.courier
        with self.github.changing():
            for delivery in self.chance.sample(held, (len(held) + 1) // 2):
                held.remove(delivery)
                if (luck := self.chance.random()) < DROPPED:
                    courier.record(delivery, 0)
                    self.met["dropped webhooks"] += 1
                    continue
                if luck < DROPPED + REPEATED:
                    held.append(again(delivery))
                    self.met["repeated webhooks"] += 1
                courier.send(delivery)

    def _play(self, run):
        """As a supervisor does, it tries again while the server fails."""
        if run.id not in self._orders:
            if (answer := run.claim()).is_success:
                self._orders[run.id] = JobOrder.model_validate_json(answer.content)
        else:
            case = next(each for each in self.cases if each.pull.head == self._orders[run.id].head)
            if (answer := run.report(report_for(self._orders[run.id], case.script.change))).is_success:
                run.finish()
        if answer.is_client_error:
            run.finish()


def drill(folder, cluster, pulls, kills, seed):
    """What went wrong, and how many of each fault were met."""
    for script in SCRIPTS:
        evidence(script.change)
    database = open_database(url := cluster.new_database())

    def is_quiet():
        with database.begin() as db:
            return not any(Unit.parse(key).kind == "pull" for key in due_units(db, math.inf))

    with closing(GitHub(folder / "github")) as github, closing(Nodes(github, folder, url)) as nodes:
        for node in nodes.all:
            node.start()
        (played := Drill(github, nodes, cluster, seed)).run(pulls, kills, is_quiet)
        with upkeep.snapshot(database) as db:
            faults = [f"{case.pull}: {fault}" for case in played.cases for fault in case.faults(db)]
            faults += upkeep.faults(db)
    database.dispose()
    return faults + [f"only {len(played.cases)} were opened"] * (len(played.cases) < pulls), played.met
