"""The real supervisor and the real server, when a job does not go smoothly."""

from bot.rules.config import WORKFLOW_PATH
from bot.rules.job_problems import INSTALL_FAILED
from bot.rules.jobs import MAX_REPORT_BYTES, JobReport
from bot.runner.job.client import Client
from bot.runner.job.settings import Dispatch
from bot.runner.job.supervisor import deliver
from tests.programs import needs
from tests.standin.project import shop_files
from tests.standin.runs import supervisor
from tests.stories.first_pr import FEATURE


@needs("bwrap")
def test_a_job_waits_for_a_server_that_is_down(repo, server, github):
    pr = repo.open_pull(FEATURE)
    run = repo.next_run()
    server.kill()

    run.start()
    github.wait_until(lambda: "Trying again" in run.log, "the job to find the server down")
    server.start()

    assert run.wait() == "success"
    assert pr.gate().conclusion == "success"


@needs("bwrap")
def test_a_failed_install_reaches_the_pull_request_with_its_output(make_repo):
    repo = make_repo({"tdd.toml": "[bot]\ninstall = 'echo missing $((6 * 7)); false'"})
    pr = repo.open_pull(FEATURE)

    assert repo.next_run().start().wait() == "failure"

    assert pr.gate().conclusion == "action_required"
    assert "missing 42" in pr.bot_comment("install_failed").body


def test_a_duplicate_run_just_exits(repo):
    repo.open_pull(FEATURE)
    first = repo.next_run()
    assert first.claim().is_success

    duplicate = repo.dispatch(first.workflow, first.branch, first.inputs, first.actor).start()

    assert duplicate.wait() == "success"
    assert "Another run holds this job" in duplicate.log


def test_a_workflow_that_gives_no_identity_is_told_so(make_repo, server):
    workflow = shop_files(server.url)[WORKFLOW_PATH].replace("id-token: write", "id-token: none")
    repo = make_repo({WORKFLOW_PATH: workflow})
    pr = repo.open_pull(FEATURE)
    run = repo.next_run().start()

    assert run.wait() == "failure"
    assert "Add `id-token: write`" in run.log
    assert pr.gate().conclusion == "action_required"


def test_a_report_that_is_too_large_is_replaced_by_the_reason(repo):
    pr = repo.open_pull(FEATURE)
    _, environment = supervisor(repo.next_run().begin())
    client = Client(Dispatch.read(environment))
    client.claim()

    deliver(JobReport(outcome=INSTALL_FAILED.finding("x" * MAX_REPORT_BYTES)), client)

    assert pr.gate().conclusion == "action_required"
    assert "Split the pull request" in pr.bot_comment("report_too_large").body
