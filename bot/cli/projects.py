"""What `tddbot init` finds in a clone, and the tdd.toml that declares it."""

import json
import re
import tempfile
from pathlib import Path, PurePosixPath

from bot.cli.asking import agrees
from bot.cli.checkout import git, local_config
from bot.cli.terminal import plain
from bot.rules.config import CONFIG_PATH
from bot.rules.findings import CannotJudge
from bot.runner.adapters.base import Suite
from bot.runner.clone import Clone
from bot.runner.suites import find_suites


def offer_projects(root: Path, flag: bool | None) -> str | None:
    """Says what there is. Returns the text of a tdd.toml to write, if one is wanted and none is there."""
    if not git("rev-parse", "--verify", "HEAD"):
        print("This clone has no commit yet, so no tests were looked for.")
        return None
    try:
        config = local_config(root)
        with tempfile.TemporaryDirectory() as scratch:
            clone = Clone(root, Path(scratch))
            head = clone.with_uncommitted_work(config.ignore)
            suites = find_suites(clone.repository, head, head, config)
    except CannotJudge as error:
        print(plain(f"No tests were looked for: {error} {error.finding.fix}"))
        return None
    places = dict.fromkeys(f"{each.project.adapter} in {each.root or './'}" for each in suites)
    if not places:
        print(f"Found no tests. If there are some, declare a [project.NAME] in {CONFIG_PATH}.")
        return None
    print(plain(f"{f'{CONFIG_PATH} declares' if config.project else 'Found'} {', '.join(places)}."))
    if config.project or flag is False or not (flag or len(suites) > 1):
        return None
    # Only a detected suite leaves out the folders of those inside it.
    if any(each.left_out or not each.root.isprintable() for each in suites):
        print(
            f"Declared in {CONFIG_PATH}, these would not run as they do now, so they are left to detection."
        )
        return None
    return _offer(root / CONFIG_PATH, _declared(suites), flag)


def _offer(path: Path, text: str, flag: bool | None) -> str | None:
    print(f"They need no settings. Declared, each can have its own commands, gates and artifacts:\n\n{text}")
    if path.exists() or path.is_symlink():
        print(f"{CONFIG_PATH} exists, and is left as it is. Add those lines to it if you want them.")
    elif agrees(flag, f"Write that to {CONFIG_PATH}? Later projects must then be added by hand."):
        return text
    else:
        print(f"`tddbot init --projects` writes that to {CONFIG_PATH}.")
    return None


def _declared(suites: list[Suite]) -> str:
    tables: dict[str, str] = {}
    for suite in suites:
        root, adapter = suite.project.root, suite.project.adapter
        name = (
            re.sub(r"[^\w-]+", "-", "-".join(PurePosixPath(root).parts), flags=re.ASCII).strip("-") or adapter
        )
        while name in tables:
            name += f"-{adapter}"
        quoted = json.dumps(root, ensure_ascii=False)
        tables[name] = f'[project.{name}]\nroot = {quoted}\nadapter = "{adapter}"\n'
    return "\n".join(tables.values())
