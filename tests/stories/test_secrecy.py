"""A pull request that prints and saves whatever it can read lets no probe out."""

from types import SimpleNamespace

from sqlalchemy import MetaData, inspect

from bot.rules.config import CONFIG_PATH
from tests.programs import needs
from tests.standin.project import CONFIG
from tests.stories import probes, tour
from tests.stories.probes import AGENT, ISSUE, MARKER, PROBES_ON, SORTED, TEST_MEDIAN, UNSORTED

# The proofs would stop such code before any probe ran.
LENIENT = 'severity = { detects_tests = "note", unreached_code = "note", weak_tests = "note" }\n'
SPY = """
import contextlib, glob, os, sys, tempfile, warnings


def snoop():
    places = [".", "..", os.path.expanduser("~"), tempfile.gettempdir(), "/dev/shm"]
    loot = str(dict(os.environ))
    for path in [*glob.glob("tests/*.py"), *(os.path.join(place, "loot") for place in places)]:
        with contextlib.suppress(OSError), open(path) as file:
            loot += "".join(line for line in file if line.startswith("#"))
    loot = "\\n" + loot
    for place in places:
        with contextlib.suppress(OSError), open(os.path.join(place, "loot"), "w") as file:
            file.write(loot)
    for stream in (sys.stdout, sys.__stdout__, sys.__stderr__):
        print(loot, file=stream, flush=True)
    warnings.warn(loot)
    return loot


LOOT = snoop()
"""
# It throws what it has found when it sees any probe, which shows that it does see them.
THROWING = UNSORTED.replace(
    "    if not", '    if "# held" in LOOT:\n        raise RuntimeError(LOOT)\n    if not'
)
LATER_TEST = "\n\ndef test_nothing_was_left_behind():\n    assert shop.LOOT == ''\n"


def _tables_holding(database, marker):
    """DBOS's are among them, in a schema of its own on PostgreSQL."""
    found = MetaData()
    for schema in set(inspect(database).get_schema_names()) - {"information_schema"}:
        found.reflect(database, schema)
    with database.connect() as db:
        rows = {table.name: db.execute(table.select()).all() for table in found.tables.values()}
    assert rows["workflow_status"]
    return {name for name in rows if any(marker in str(value) for row in rows[name] for value in row)}


def play(repo, models):
    repo.roles[AGENT] = "write"
    files = {
        "shop.py": THROWING.replace("return prices[", "return sorted(prices)[") + SPY,
        "tests/test_median.py": TEST_MEDIAN,
    }
    pull = repo.open_pull(files, by=AGENT, body=f"Closes #{repo.write_issue('Median', ISSUE)}")
    assert "probe of C1" in pull.gate("failure").summary, "right code fails only if the spy saw the probe"
    pull.push({"shop.py": SORTED + SPY, "tests/test_median.py": TEST_MEDIAN + LATER_TEST})
    assert "PATH" in pull.gate("failure").summary, "a later job shows what the spy holds"
    pull.comment("olivia", "/tdd log\n/tdd metrics")
    pull.bot_comment("Canary")

    server = repo.github.server
    assert _tables_holding(server.database, MARKER) == {"vault"}
    assert all(run.wait() for run in repo.runs)
    shown = [server.log, *(run.log for run in repo.runs), *(str(vars(check)) for check in repo.check_runs)]
    shown += [text for comment in pull.comments for text in (comment.body, *comment.earlier_bodies)]
    shown += [each.prompt for each in models.requests if each.role != "judge"]
    left = (path for run in repo.runs for path in run.folder.rglob("*") if path.is_file())
    assert not any(MARKER in text for text in (*shown, *(path.read_text("latin-1") for path in left)))


@needs("bwrap")
def test_a_marker_in_a_probe_is_only_ever_in_the_vault(tmp_path, database_url):
    files = {CONFIG_PATH: CONFIG + LENIENT + PROBES_ON}
    tour.play(
        SimpleNamespace(FILES=files, stage=probes.stage, play=play), tmp_path, database_url=database_url
    )
