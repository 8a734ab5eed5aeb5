"""Playing a job's part, and waiting for the App to have nothing left to do."""

import tempfile
from pathlib import Path

from sqlalchemy import text

from bot.rules.config import CONFIG_PATH
from bot.rules.findings import CannotJudge
from bot.rules.jobs import JobOrder, JobReport
from bot.rules.probes.jobs import JOB_PREFIX, Bundle, ProbeOrder, ProbeReport
from bot.runner.change.files import Change
from bot.runner.examine import examine
from bot.runner.git import Repository
from bot.runner.host import Installed, LocalHost
from bot.runner.probes.run import run_bundle
from bot.runner.suites import find_suites
from tests.standin.project import CONFIG
from tests.stories.evidence import evidence

_edits = iter(range(1_000_000))


def edit():
    """Files for a commit unlike any other."""
    return {"notes.txt": f"Edit {next(_edits)}\n"}


def settings(lines):
    """Files that add these lines to [bot] in tdd.toml."""
    return {CONFIG_PATH: CONFIG + lines + "\n"}


def order_of(run):
    claimed = run.claim()
    assert claimed.status_code == 200, claimed.text
    return JobOrder.model_validate_json(claimed.content)


def report_for(order, change):
    return JobReport(outcome=evidence(change).model_copy(update={"base": order.base, "head": order.head}))


def play(run, change):
    """Claim the job, and report what the runner saw of this change. Returns the job's order."""
    order = order_of(run)
    reported = run.report(report_for(order, change))
    assert reported.status_code == 200, reported.text
    run.finish()
    return order


def carry_out(run):
    """Claim the job, and run the real runner on its commits, here and with no sandbox. Returns its order."""
    is_probe = run.job.startswith(JOB_PREFIX)
    order = ProbeOrder.model_validate_json(run.claim().content) if is_probe else order_of(run)
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as installed:
        repository = Repository(run.repo.git.folder, Path(scratch))
        host = LocalHost(Installed(Path(installed), ()))
        try:
            report = (
                _probe(run, repository, order, host) if is_probe else examine(repository, order, host, print)
            )
        except CannotJudge as error:
            report = JobReport(outcome=error.finding)
    reported = run.report(report)
    assert reported.status_code == 200, reported.text
    run.finish()
    return order


def _probe(run, repository, order, host):
    suites = find_suites(repository, order.base, order.head, order.config)
    change = Change(repository, order.base, order.head, suites, order.config)
    return ProbeReport(outcome=run_bundle(change, host, Bundle.model_validate_json(run.probes().content)))


def judged(repo, change, **options):
    """A new pull request whose verdict is showing."""
    pull = repo.open_pull(edit(), **options)
    play(repo.next_run(), change)
    settled(repo)
    return pull


def rejudged(pull, change, by=None):
    pull.push(edit(), by=by)
    play(pull.repo.next_run(), change)
    settled(pull.repo)


def say(pull, login, words, **options):
    """Comment, let the App finish, and return its reply or None."""
    comment = pull.comment(login, words, **options)
    settled(pull.repo)
    return next(
        (each.body for each in pull.bot_comments if each.id > comment.id and "tddbot reply" in each.body),
        None,
    )


def status_of(pull):
    (comment,) = [each for each in pull.bot_comments if each.body.endswith("<!-- tddbot status -->")]
    return comment


def questions_of(pull):
    return [each.body for each in pull.bot_comments if "<!-- tddbot Q" in each.body]


def stored(server, query, **values):
    with server.database.connect() as db:
        return db.execute(text(query), values).all()


def settled(repo):
    """A signal leaves the inbox only when all that follows from it is done."""
    query = "SELECT 1 FROM inbox WHERE offer_at IS NOT NULL AND unit LIKE :ours"
    repo.webhooks.flush()
    repo.github.wait_until(
        lambda: not stored(repo.github.server, query, ours=f"{repo.id}/%"), "the inbox to empty", every=0.015
    )
