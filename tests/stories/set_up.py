"""From a server with no credentials to a first green gate."""

import html
import json
import re
import stat
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import httpx

from bot.rules.config import WORKFLOW_PATH
from tests.standin.project import ACTION_REF, shop_files
from tests.stories.first_pr import FEATURE
from tests.stories.narrator import Narrator

OWNER, FILES = "olivia", {}
NO_CREDENTIALS = dict.fromkeys(("app_id", "private_key", "webhook_secret", "public_url"), "")


def stage(folder):
    return nullcontext((NO_CREDENTIALS, [folder]))


def link_of(server):
    return re.search(r"http://\S+/setup\?token=\S+", server.log)[0]


def sent_to_github(page):
    """The address and the manifest of the page's form."""
    action, manifest = re.search(r'action="(.*?)".*?name="manifest" value="(.*?)"', page.text, re.S).groups()
    return httpx.URL(html.unescape(action)), json.loads(html.unescape(manifest))


def play(repo, folder):
    github, server = repo.github, repo.github.server
    till = github.create_repo("acme/till", shop_files(server.url) | {WORKFLOW_PATH: None}, installed=False)
    story = Narrator(till)

    story.chapter("The server has no credentials, so it offers to register an App")
    story.tell("server", server.log)
    page = server.http.post(link_of(server), data={"public_url": server.url, "organisation": "acme"})
    address, manifest = sent_to_github(page)
    story.tell(OWNER, f"opens the link, gives the server's address, and goes on to {address.path}")
    back = {"code": github.app.register(manifest), "state": address.params["state"]}
    done = server.http.get(manifest["redirect_url"], params=back)
    mode = stat.S_IMODE((server.settings["data_dir"] / "app.env").stat().st_mode)
    assert mode == 0o600 and done.headers["location"].endswith("/installations/new")
    story.tell("server", f"saves the App's key with mode {mode:o}, and sends her to install it")
    github.wait_until(lambda: '"listening"' in server.log, "the App to start")
    assert server.http.get(link_of(server)).status_code == 404, "the link works once"

    story.chapter("She installs it, and adds the workflow")
    github.install(till)
    subprocess.run(["git", "clone", "--quiet", till.git.folder, clone := folder / "clone"], check=True)
    init = [Path(sys.executable).with_name("tddbot"), "init", "--server", server.url, "--action", ACTION_REF]
    told = subprocess.run(init, cwd=clone, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    story.tell("tddbot init", told.stdout + told.stderr)
    till.push({WORKFLOW_PATH: (clone / WORKFLOW_PATH).read_text()})

    story.chapter("The first pull request passes")
    assert story.push("Add discounts", FEATURE).conclusion == "success"
