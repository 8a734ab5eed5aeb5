"""A real PostgreSQL for each worker that needs one, and a fresh database in it for each test."""

import itertools
import os
import shutil
import subprocess
from contextlib import contextmanager

import psycopg
import pytest

from tests.standin.server import free_port

DATABASES = ("sqlite", "postgresql")
_names = (f"test_{number}" for number in itertools.count())


class Cluster:
    def __init__(self, shell):
        self._shell = shell
        self.url = self._run("echo postgresql://$PGUSER:$PGPASSWORD@$PGHOST:$PGPORT/")

    def new_database(self):
        with psycopg.connect(f"{self.url}postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {(name := next(_names))}")
        return self.url + name

    def restart(self):
        """As after a crash."""
        self._run("pg_ctlcluster --mode immediate $PGVERSION regress restart; echo postgresql://")

    def _run(self, command):
        print(command, file=self._shell.stdin, flush=True)
        return next(line.strip() for line in self._shell.stdout if line.startswith("postgresql://"))


@contextmanager
def running_cluster():
    """On a loopback port."""
    argv = ["pg_virtualenv", "-t", "sh"]
    env = os.environ | {"PGPORT": str(free_port())}  # or two workers would choose the same
    with subprocess.Popen(argv, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as shell:
        try:
            yield Cluster(shell)
        finally:
            shell.communicate()


@pytest.fixture(scope="session")
def cluster():
    if not shutil.which("pg_virtualenv"):
        pytest.skip("needs pg_virtualenv on PATH")
    with running_cluster() as cluster:
        yield cluster


@pytest.fixture
def postgresql(cluster):
    return cluster.new_database()


@pytest.fixture(params=DATABASES)
def database_url(request, tmp_path):
    is_sqlite = request.param == "sqlite"
    return f"sqlite:///{tmp_path}/ledger.db" if is_sqlite else request.getfixturevalue("postgresql")
