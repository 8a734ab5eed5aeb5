"""Reading milestones, and folding a roadmap, on seeded random inputs."""

import random
from contextlib import suppress

import pytest

from bot.rules.config import Config
from bot.rules.people import Actor
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import State, Turn
from bot.rules.roadmap import decide, events
from bot.rules.roadmap.declared import Milestone, Unfit, block_in, faults_of_order, read_milestones
from bot.rules.roadmap.fold import Roadmap
from bot.rules.roadmap.schedule import Schedule

HOME = "acme/shop"
TEXT = """\
- id: 1.10
  title: Café
  criteria:
    - no
    - It adds
- id: b
  title: Second
  criteria: It halves
  depends_on: 1.10
  size: 2
"""


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n"),
        "\ufeff" + TEXT,
        TEXT.replace("é", "e\u0301"),
        TEXT.replace("\n", "  \n"),
        "milestones:\n" + TEXT,
        block_in(f"Why.\n\n```yaml\nmilestones:\n{TEXT}```\n", "milestones"),
    ],
)
def test_milestones_read_the_same_however_they_are_saved(saved):
    read, faults = read_milestones(saved, HOME)
    assert (read, faults) == (read_milestones(TEXT, HOME)[0], [])
    assert (read[0].id, read[0].criteria) == ("1.10", ("no", "It adds"))


def test_a_mangled_block_is_read_or_refused_in_words():
    chance, refused = random.Random(7), 0
    for _ in range(1000):
        letters = list(TEXT)
        for _ in range(chance.randint(1, 4)):
            letters[chance.randrange(len(letters))] = chance.choice([*":-[]{}&*!|>'\"#\t\n ?\0", ""])
        with suppress(Unfit):
            read, faults = read_milestones("".join(letters), HOME)
            assert read or faults
            refused += bool([*faults, *faults_of_order(read)])
    assert refused


@pytest.mark.parametrize("seed", range(30))
def test_the_count_only_falls_and_work_starts_in_order_within_its_limit(seed):
    chance = random.Random(seed)
    limit = chance.randint(1, 3)
    config = Config.model_validate({"bot": {"roadmap": {"in_progress": limit}}})
    stage = Pull(number=1, head="", base_branch="main", default_branch="main", author="", config=config)
    turn = Turn(State(), 0)
    turn.record(events.Begun(by=Actor(login="olivia"), outcome="0", title="Sums"))
    for n in range(8):
        needs = [f"m{each}" for each in range(n) if chance.random() < 0.3]
        given = {"criteria": ["x", "y"][: chance.randint(1, 2)], "size": chance.randint(1, 5)}
        milestone = Milestone(id=f"m{n}", title="M", depends_on=needs, repository=HOME, **given)
        turn.record(events.MilestoneAdded(by="olivia", milestone=milestone, site=events.Site(id=1)))
        turn.record(events.IssueOpened(milestone=milestone.id, number=n + 2))
    roadmap = turn.state.part(Roadmap)
    for pull in range(100, 300):
        before = roadmap.open_criteria
        decide.converge(turn, stage)
        flying = Schedule(turn.state, config).in_flight
        assert roadmap.open_criteria <= before and len(flying) <= limit
        assert all(roadmap.steps[name].is_done for step in flying for name in step.milestone.depends_on)
        if not flying:
            break
        step = chance.choice(flying)
        told = {"milestone": step.id, "pull": pull, "head": "h", "is_parked": False, "involved": ()}
        opened = events.Report(phase="execute", open=True, criteria=("x", "y"), **told)
        ended = opened.model_copy(update={"open": False, "merged": chance.choice(["c", None])})
        told = [events.Tracked(report=each, at=at) for at, each in enumerate((opened, ended), 1)]
        decide.take_news(turn, told)
        decide.converge(turn, stage)
        length = len(turn.state.entries)
        decide.take_news(turn, told)
        assert len(turn.state.entries) == length, "news that comes again changes nothing"
    assert roadmap.open_criteria == 0
