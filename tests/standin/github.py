"""The stand-in as a whole: its address, its App, its repositories, and waiting for something to happen."""

import contextlib
import re
import threading
import time
import traceback
from pathlib import Path

import yaml

from tests.standin import api, description, oidc, shapes
from tests.standin.access import App, Tokens, require, token_of
from tests.standin.records import Installation
from tests.standin.repository import ADMIN, Repository
from tests.standin.web import Refusal, Response, WebServer
from tests.standin.webhooks import DESCRIBED_EVENTS, Courier

MANIFEST = Path(__file__).parents[2] / "app.yml"
PATIENCE_SECONDS = 120
"""Only a test that is already failing waits this long."""
_GIT_PATH = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?(/info/refs|/git-upload-pack|/git-receive-pack)")


class GitHub:
    def __init__(self, folder, manifest=None):
        self.folder = folder
        self.app = App(manifest or yaml.safe_load(MANIFEST.read_text()))
        self.description = description.load(tuple(api.ROUTES), DESCRIBED_EVENTS)
        self.tokens = Tokens()
        self.repos, self.installations, self.calls = [], [], []
        self.mismatches = []
        """Everything said here that GitHub's description does not allow."""
        self.server = self.server_url = None
        self.patience = PATIENCE_SECONDS
        self._changed = threading.Condition()
        self.courier = Courier(self)
        self._web = WebServer(self._respond)
        self.origin = self._web.origin
        self.api_url = self.origin + api.PREFIX

    def connect(self, server_url):
        self.server_url = server_url
        self.courier.url = f"{server_url}/webhook"

    def close(self):
        for repo in self.repos:
            repo.quieten()
        self.courier.close()
        self._web.close()

    def create_repo(self, full_name, files, private=True, installed=True):
        with self.changing():
            assert self.find(full_name) is None, f"{full_name} exists"
            repo = Repository(self, full_name, private)
            repo.push(files, "Start the project")
            self.repos.append(repo)
            if installed:
                self.install(repo)
            return repo

    def install(self, repo, by=ADMIN):
        """An account has one installation, which its later repositories join."""
        with self.changing():
            existing = next((each for each in self.installations if each.account == repo.owner), None)
            repo.installation = existing or Installation(repo.owner, by, dict(self.app.permissions))
            payload = {"installation": shapes.installation(self, repo.installation)}
            names = [shapes.repository_name(repo)]
            if existing:
                added = {"repositories_added": names, "repositories_removed": []}
                repo.deliver("installation_repositories", by, payload | added | {"action": "added"})
            else:
                self.installations.append(repo.installation)
                repo.deliver("installation", by, payload | {"action": "created", "repositories": names})

    def uninstall(self, repo, by=ADMIN):
        """Remove the App from the repository's whole account."""
        with self.changing():
            installation = repo.installation
            covered = [each for each in self.repos if each.installation is installation]
            for each in covered:
                each.installation = None
            self.installations.remove(installation)
            self.tokens.revoke_installation(installation)
            payload = {"action": "deleted", "installation": shapes.installation(self, installation)}
            repo.deliver(
                "installation", by, payload | {"repositories": list(map(shapes.repository_name, covered))}
            )

    def find(self, full_name):
        """The repository that has this name, or else one that had it."""
        current = [repo for repo in self.repos if repo.full_name.lower() == full_name.lower()]
        former = [repo for repo in self.repos if full_name.lower() in repo.former_names]
        return next(iter(current + former), None)

    @contextlib.contextmanager
    def changing(self):
        """Hold the one lock on all state, and wake whoever waits for a change."""
        with self._changed:
            try:
                yield
            finally:
                self._changed.notify_all()

    def wait_until(self, condition, what="a condition", every=0.05):
        """Return the condition's value as soon as it is true."""
        __tracebackhide__ = True
        deadline = time.monotonic() + self.patience
        while not (value := condition()):
            self.verify()
            if time.monotonic() > deadline:
                raise AssertionError(f"Gave up waiting for {what}.")
            # The condition may be about something outside, which wakes nobody.
            with self._changed:
                self._changed.wait(every)
        # Let the change that made it true finish, so that the caller sees all of it.
        with self._changed:
            return value

    def wait_for_release(self, fault):
        with self._changed:
            while not fault.released:
                self._changed.wait(0.05)

    def verify(self):
        """Fail, once, for each mismatch so far."""
        __tracebackhide__ = True
        with self._changed:
            found, self.mismatches = self.mismatches, []
        if found:
            raise AssertionError("\n".join(["This is not how GitHub's API works:", *dict.fromkeys(found)]))

    def _respond(self, request):
        try:
            if request.path.startswith(f"{api.PREFIX}/"):
                return api.respond(self, request)
            if request.path.startswith(oidc.ISSUER_PATH):
                return oidc.respond(self, request)
            return self._serve_git(request)
        except Refusal as refusal:
            return refusal.response
        except Exception:
            self.mismatches.append(
                f"{request.method} {request.path} broke the stand-in:\n{traceback.format_exc()}"
            )
            return Response(500, {"message": "Server Error"})

    def _serve_git(self, request):
        found = _GIT_PATH.fullmatch(request.path)
        repo = found and self.find(found[1])
        grant = self.tokens.grant(token_of(request))
        if found and grant is None and (repo is None or repo.private):
            raise Refusal(401, "Requires authentication", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if not repo:
            raise Refusal
        require(grant, repo, "contents=read")
        if "git-receive-pack" in request.path + request.query_string:
            raise Refusal(403, "Write access to repository not granted")
        return repo.git.serve(request, found[2])
