"""A change between two small commits."""

from bot.rules.config import parse_config
from bot.runner.change.files import Change
from bot.runner.git import Repository
from bot.runner.suites import find_suites
from tests.runner.job.clones import commit, write


def change_of(folder, base, head, toml=""):
    clone, config = folder / "clone", parse_config(toml.encode())
    commits = commit(clone, base), commit(clone, head)
    repository = Repository(clone / ".git", write(folder / "scratch", {}))
    return Change(repository, *commits, find_suites(repository, *commits, config), config)
