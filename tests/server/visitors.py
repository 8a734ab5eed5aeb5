"""People at the dashboard, over plain HTTP or in Chromium."""

import html
import re
import shutil
from contextlib import contextmanager

import httpx
from playwright.sync_api import sync_playwright

from tests.standin.access import App
from tests.standin.api.users import WebFlow

CLIENT = {"client_id": App.client_id, "client_secret": App.client_secret}
PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1100, "height": 760}


class Door:
    def __init__(self, app):
        self.app, self.flow, self._clients = app, WebFlow(app.github), []

    def stranger(self):
        self._clients.append(client := Visitor(self.app))
        return client

    def sign_in(self, login):
        self.flow.login, visitor = login, self.stranger()
        assert "Sign out" in visitor.get("/sign-in").text
        return visitor

    def close(self):
        for client in self._clients:
            client.close()


class Visitor(httpx.Client):
    def __init__(self, app):
        super().__init__(base_url=app.url, follow_redirects=True, trust_env=False, timeout=60)
        self.app = app

    def read(self, path):
        page = self.get(path)
        assert page.status_code == 200, words_of(page)
        return words_of(page)

    def form(self, path):
        """The hidden fields of the page's first question."""
        return dict(
            reversed(re.findall(r'<input type="hidden" name="(\w+)" value="(.*?)">', self.get(path).text))
        )

    def answer(self, path, form=None, **fields):
        """What the page says once the App has worked."""
        sent = self.post(f"{path}/answer", data=(form or self.form(path)) | fields)
        assert sent.status_code == 200, words_of(sent)
        self.app.work()
        return self.read(sent.url)


def words_of(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page.text.partition("<main>")[2])).split())


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        try:
            yield browser
        finally:
            browser.close()
