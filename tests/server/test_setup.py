"""The set-up pages, off the path that `script/tour setup` takes."""

from contextlib import closing

import pytest
from starlette.testclient import TestClient

from bot.server.settings import Settings, SiteSettings, read_settings
from bot.server.setup.pages import Setup
from tests.standin.access import App
from tests.standin.github import GitHub
from tests.stories.set_up import sent_to_github


@pytest.fixture
def github(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(GitHub(tmp_path / "github")) as github:
        yield github
    github.verify()


@pytest.fixture
def setup(github):
    return Setup(SiteSettings(github_api_url=github.api_url), lambda: None)


@pytest.fixture
def browser(setup):
    return TestClient(setup.application, follow_redirects=False)


def fill_in(browser, token, **form):
    return browser.post(
        "/setup", params={"token": token}, data={"public_url": "https://bot.example.com/"} | form
    )


def test_nothing_is_offered_without_the_token_or_saved_without_the_state(browser, setup, github, tmp_path):
    assert [fill_in(browser, token).status_code for token in ("", "界")] == [403, 403]
    _, manifest = sent_to_github(fill_in(browser, setup.token))
    back = {"code": github.app.register(manifest), "state": setup.token}
    assert browser.get("/setup/done", params=back).status_code == 403
    assert not (tmp_path / "data").exists()


def test_what_is_typed_stays_text_and_a_bad_address_is_explained(browser, setup):
    page = fill_in(browser, setup.token, public_url='"><b>bot')
    assert "Give the whole address" in page.text and "<b>" not in page.text
    address, manifest = sent_to_github(fill_in(browser, setup.token, organisation="a/../b?"))
    assert address.raw_path.startswith(b"/organizations/a%2F..%2Fb%3F/settings/apps/new")
    assert (manifest["public"], manifest["hook_attributes"]) == (
        False,
        {"url": "https://bot.example.com/webhook"},
    )


def test_a_failed_exchange_can_be_tried_again_and_a_finished_one_cannot(browser, setup, github):
    address, manifest = sent_to_github(fill_in(browser, setup.token))
    back = {"code": github.app.register(manifest), "state": address.params["state"]}
    assert "was not saved" in browser.get("/setup/done", params=back | {"code": "wrong"}).text
    assert [browser.get("/setup/done", params=back).status_code for _ in range(2)] == [303, 403]
    saved = read_settings(Settings)
    assert saved.private_key.get_secret_value() == github.app.private_key.strip()
    assert (saved.app_id, saved.public_url) == (github.app.id, "https://bot.example.com")
    assert (saved.client_id, saved.client_secret.get_secret_value()) == (App.client_id, App.client_secret)
    assert github.app.callback_urls == ["https://bot.example.com/sign-in/done"]


def test_an_address_that_no_workflow_could_name_is_refused_before_an_app_has_it(browser, setup):
    for url in ("http://bot.example.com", "https://bücher.example", "https://a.example/#/${HOME}"):
        assert fill_in(browser, setup.token, public_url=url).status_code == 400


def test_a_file_that_is_there_keeps_its_settings_and_becomes_private(browser, setup, github, tmp_path):
    (saved := tmp_path / "data/app.env").parent.mkdir()
    saved.write_text("TDDBOT_APP_ID=\nTDDBOT_SWEEP_SECONDS=7")
    saved.chmod(0o644)
    address, manifest = sent_to_github(fill_in(browser, setup.token))
    browser.get(
        "/setup/done", params={"code": github.app.register(manifest), "state": address.params["state"]}
    )
    read = read_settings(Settings)
    assert (saved.stat().st_mode & 0o777, read.sweep_seconds, read.app_id) == (0o600, 7, github.app.id)
