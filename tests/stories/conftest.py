"""One stand-in and one server for each worker and database, and a fresh repository for each test."""

import itertools
from contextlib import closing

import pytest

from tests.databases import DATABASES
from tests.standin.github import GitHub
from tests.standin.project import NO_SANDBOX, sandbox_works, shop_files
from tests.standin.server import Server

_accounts = (f"acme-{number}" for number in itertools.count(1))


def pytest_generate_tests(metafunc):
    if "shared_server" in metafunc.fixturenames:
        databases = DATABASES[:1] if metafunc.definition.get_closest_marker("one_database") else DATABASES
        metafunc.parametrize("shared_server", databases, indirect=True, scope="package")


@pytest.fixture(scope="package")
def github(tmp_path_factory):
    with closing(GitHub(tmp_path_factory.mktemp("github"))) as github:
        yield github


@pytest.fixture(scope="package")
def shared_server(request, github, tmp_path_factory):
    is_sqlite = request.param == "sqlite"
    where = {} if is_sqlite else {"database_url": request.getfixturevalue("cluster").new_database()}
    with closing(Server(github, tmp_path_factory.mktemp("server"), **where)) as server:
        yield server


@pytest.fixture
def server(shared_server):
    """Running, even if the last test left it killed."""
    if not shared_server.running:
        shared_server.start()
    earlier = len(shared_server.log)
    yield shared_server
    print(shared_server.log[earlier:])


@pytest.fixture
def make_repo(github, server):
    """Makes the shop project, with these files changed (None leaves one out). Its runs are held."""
    made = []

    def make(files=None, **options):
        # An account of its own keeps one test's rate limits and tokens from the next.
        repo = github.create_repo(
            f"{next(_accounts)}/shop", shop_files(server.url) | (files or {}), **options
        )
        repo.hold_runs()
        made.append(repo)
        return repo

    yield make
    for repo in made:
        print(_describe(repo))
        repo.webhooks.drop(logged=False)
        repo.quieten()
        repo.webhooks.held.clear()
        repo.webhooks.release()
        if repo.installation:
            github.uninstall(repo)
    github.verify()


@pytest.fixture
def repo(make_repo):
    """Runs stay queued, so the test plays each job itself."""
    return make_repo()


@pytest.fixture
def live_repo(make_repo):
    """Runs execute the real supervisor."""
    if not sandbox_works():
        pytest.skip(NO_SANDBOX)
    repo = make_repo()
    repo.runs_held = False
    return repo


def _describe(repo):
    """pytest shows this only for a test that fails."""
    lines = [f"{call.status} {call.operation} {call.path}" for call in repo.calls()[-40:]]
    lines += [
        f"{check.name} on {check.head_sha[:7]}: {check.history} {check.title}" for check in repo.check_runs
    ]
    lines += [f"{each.author}: {each.body[:600]}" for pull in repo.pulls for each in pull.comments[-10:]]
    lines += [f"{run}\n{run.log[-3000:]}" for run in repo.runs]
    return "\n".join(lines)
