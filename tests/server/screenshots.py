"""Photograph every page, at two sizes, light and dark, after a month of made-up work on the stand-in."""

import random
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path

from starlette.testclient import TestClient

from bot.server.routes import application
from bot.server.settings import SiteSettings
from bot.server.setup.pages import Setup
from tests.server.conftest import SteppedApp
from tests.server.scene import FAILS, PASSES
from tests.server.test_roadmap import Road
from tests.server.visitors import CLIENT, DESKTOP, PHONE, Door, chromium
from tests.standin.github import GitHub
from tests.standin.models import GPT, Models, criteria_in, drafts, review, ruling
from tests.standin.project import shop_files
from tests.stories.jobs import edit, play

README_PICTURE = Path(__file__).parents[2] / "docs" / "images" / "dashboard.png"
MILESTONES = """\
- {id: totals, title: Totals in any currency, criteria: It adds}
- {id: rates, title: Daily exchange rates, criteria: It converts, depends_on: totals}
- {id: refunds, title: Refunds at the rate paid, criteria: It refunds, depends_on: rates}
"""
OPEN = (
    ("round-half-even", "bob", "feature"),
    ("faster-checkout", "claude[bot]", "skip"),
    ("cheapest-item", "alice", "feature"),
    ("gift-cards", "bob", None),
    ("drop-paper-receipts", "claude[bot]", "removal"),
)
DAY = 86400


def work_for_a_month(app):
    """Returns the paths of a pull request, a roadmap and a milestone."""
    chance, app.skipped = random.Random(8), -29 * DAY
    repo, till = (app.github.create_repo(f"acme/{name}", shop_files(app.url)) for name in ("shop", "till"))
    for each in (repo, till):
        each.hold_runs()
    road = Road(app, repo)
    while app.skipped < -DAY:
        road.open(code="fixed", change=chance.choice(["skip", "rote", "removal", "feature"]))
        for attempt in range(chance.randint(1, 3)):
            road.push(code=f"{chance.choice(['fixed', 'fixed', 'fixed', 'not yet'])} {attempt}")
        road.pull.close()
        app.work()
        app.skipped += chance.choice([0, 1, 2, 3]) * DAY
    app.skipped = -6 * 3600
    del road.issue  # a scene's linked issue hides the method
    road.home = repo.open_issue("Sell in euros and pounds", f"```milestones\n{MILESTONES}```", by="olivia")
    road.tell("/tdd start")
    road.merge("totals", code="fixed")
    for branch, author, change in OPEN:
        app.skipped += 3500
        pull = till.open_pull(edit(), branch=branch, by=author)
        app.work()
        run = till.next_run()
        if change:
            play(run, change)
        app.work()
    app.skipped = 0
    till.pulls[2].comment("alice", "/tdd ask Should an empty basket cost nothing, or be an error?")
    app.work()
    return f"/r/acme/till/{pull.number}", *(
        f"/r/acme/shop/{n.number}" for n in (road.home, road.issue("totals"))
    )


def fetched_pages(app):
    """Those of a server in another state."""
    setup, settings = Setup(SiteSettings(_env_file=None), print), app.services.settings
    link, site = f"/setup?token={setup.token}", TestClient(setup.application)
    unset = replace(app.services, settings=settings.model_copy(update={"client_id": None}))
    yield "setup-1", site.get(link)
    yield "setup-2", site.post(link, data={"public_url": "https://tddbot.example.com"})
    yield "unset", TestClient(application(unset)).get("/")


def photograph(app, paths, browser, folder):
    page, Door(app).flow.login = browser.new_page(), "olivia"

    def take(name):
        for (size, viewport), scheme in product(
            {"phone": PHONE, "desktop": DESKTOP}.items(), ("light", "dark")
        ):
            page.set_viewport_size(viewport)
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=folder / f"{name}-{size}-{scheme}.png", full_page=True)

    for name, reply in fetched_pages(app):
        page.set_content(reply.text)
        take(name)
    page.goto(app.url)
    take("welcome")
    page.get_by_role("link", name="Sign in with GitHub").click()
    for name, path in ({"questions": "/", "charts": "/charts", "absent": "/r/a/b/1"} | paths).items():
        page.goto(app.url + path)
        take(name)
    page.goto(f"{app.url}/fleet")
    take("fleet")
    page.emulate_media(color_scheme="light")
    page.screenshot(path=README_PICTURE, full_page=True)
    page.goto(app.url + paths["pull"])
    page.get_by_label("Your reason").fill("Receipts go by e-mail now.")
    page.get_by_role("button", name="Accept").click()
    page.get_by_role("status").wait_for()
    app.work()
    page.get_by_text("is recorded").wait_for()
    take("answered")


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, Models() as models:
        models.script("writer", lambda text: drafts(*zip(criteria_in(text), (PASSES, FAILS), strict=False)))
        models.script("judge", ruling("demanded"))
        models.script("reviewer", review())
        settings = CLIENT | models.settings("openai", writers=GPT, judges=GPT, reviewers=GPT)
        with (
            closing(GitHub(Path(scratch, "github"))) as github,
            closing(SteppedApp(github, Path(scratch, "data"), **settings)) as app,
        ):
            paths = dict(zip(("pull", "roadmap", "milestone"), work_for_a_month(app), strict=True))
            with chromium() as browser:
                photograph(app, paths, browser, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
