"""A job's time starts when a runner takes it."""

import pytest

from bot.rules.probes.budget import Spending, used
from bot.rules.units import Unit
from bot.server.referee.book import Book
from tests.server.scene import KNOWN, Scene
from tests.server.test_probes import app_settings, models  # noqa: F401

HOUR = 3600


def test_waiting_for_a_runner_spends_no_budget_and_no_time_out(app, repo):
    scene = Scene(app, repo)
    run = scene.open(f"{KNOWN}\n[bot.budget]\nminutes = 400", until_probes=True)
    app.sweep(after=23 * HOUR)
    assert run.claim().status_code == 200
    app.sweep(after=6 * HOUR)

    assert scene.play().conclusion == "success"
    state = Book.open(app.services, Unit.pull(repo.id, scene.pull.number)).state
    assert used([state.part(Spending)]).minutes == pytest.approx(6 * 60, abs=30)
