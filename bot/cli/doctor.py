"""`tddbot doctor`: one row for each check, with its fix."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bot.cli.checkout import git, local_config
from bot.cli.terminal import plain
from bot.llm.catalog import Catalog
from bot.llm.settings import BadModelSettings
from bot.rules.config import CONFIG_PATH, Config, Probes
from bot.rules.findings import CannotJudge
from bot.rules.probes.decide import config_problem
from bot.rules.probes.families import UNKNOWN, first_shortage
from bot.server.probes.sources import roster


class Row(NamedTuple):
    check: str
    is_sound: bool
    says: str


def doctor() -> None:
    """Check this clone's tdd.toml, and that the model keys in the environment or .env are enough for it."""
    rows = list(_rows())
    for row in rows:
        print(plain(f"{'ok' if row.is_sound else 'FAIL':>4}  {row.check:<15} {row.says}"))
    sys.exit(not all(row.is_sound for row in rows))


def _rows() -> Iterator[Row]:
    root = Path(git("rev-parse", "--show-toplevel") or ".")
    try:
        config = local_config(root)
    except CannotJudge as error:
        yield Row("config", False, f"{error.finding.message} {error.finding.fix}")
        return
    yield Row("config", True, f"{CONFIG_PATH} is valid" if (root / CONFIG_PATH).exists() else "the defaults")
    if config.bot.probes is None:
        yield Row("model families", True, f"probes are off. [bot.probes] in {CONFIG_PATH} turns them on.")
    else:
        yield from _families(config, config.bot.probes)


def _families(config: Config, settings: Probes) -> Iterator[Row]:
    try:
        staff_for = partial(roster, Catalog.from_settings())
    except BadModelSettings as error:
        yield Row("model families", False, str(error))
        return
    staff = staff_for(settings)
    yield from (Row("model", False, fault) for fault in staff.faults)
    if short := config_problem(config, staff_for):
        fix = "Give the server a key for another family"
        is_unknown = not settings.families and all(staff.families.values())
        fix += ", or list each author in `families` under [bot.probes]." if is_unknown else "."
        yield Row("model families", False, f"{short.message} {fix}")
        return
    says = "; ".join(f"{role}: {', '.join(of)}" for role, of in staff.families.items())
    if first_shortage(staff, UNKNOWN):
        says += ". That is enough only for the logins in `families`."
    yield Row("model families", True, says)
