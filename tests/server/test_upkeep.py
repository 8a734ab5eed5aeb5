"""Uninstalling, retention and a store that fails, on both databases."""

import pytest
from dbos import DBOS
from sqlalchemy import select

from bot.ledger import inbox, tables, vault
from bot.rules.signals import Look, Mail
from bot.rules.units import Unit
from bot.server.sweep import KEEP_SECONDS
from bot.server.worker import working
from tests.server.test_settle import judged, opened
from tests.stories.jobs import edit, order_of, report_for


@pytest.fixture
def app_settings(database_url):
    return {"database_url": database_url}


def test_a_job_of_an_uninstalled_repository_is_turned_away(app, repo):
    (_, begun), (_, queued) = opened(app, repo), opened(app, repo)
    order = order_of(begun)
    app.github.uninstall(repo)
    app.work()
    assert [queued.claim().status_code, begun.report(report_for(order, "feature")).status_code] == [403, 403]


def test_retention_prunes_handled_webhooks_and_the_queues_history_and_no_more(app, repo):
    def kept():
        with app.services.transaction() as db:
            record = (tables.events, tables.vault, tables.runs, tables.outbox)
            return [set(db.execute(select(table))) for table in record]

    def has(key):
        with app.services.transaction() as db:
            return inbox.has(db, key)

    pull = judged(app, repo, "feature")
    pull.comment("bob", "/tdd status")
    app.work()
    command = repo.webhooks.named("issue_comment.created")[-2]
    with app.services.transaction() as db:
        vault.keep(db, repo.id, "A probe")
        inbox.post(db, [Mail(unit := Unit.pull(repo.id, 99), Look(), "waiting")], app.services.clock())
        inbox.put_off(db, inbox.waiting(db, unit), app.services.clock() + 2 * KEEP_SECONDS, failed=False)
    before, comments = kept(), len(pull.comments)
    assert has(command.guid)

    with working(app.services):
        (first, *_) = app.github.wait_until(lambda: DBOS.list_workflows(status="SUCCESS"))
        app.skipped += KEEP_SECONDS + 60
        app.github.wait_until(lambda: not has(command.guid))
        assert DBOS.get_workflow_status(first.workflow_id) is None
    assert has("waiting")

    repo.webhooks.deliver(command)
    app.work()
    assert (kept(), len(pull.comments)) == (before, comments), "the ledger knows a command that it has heard"


def test_a_webhook_that_cannot_be_stored_is_not_acknowledged_and_the_next_is(app, repo):
    def rename(old, new):
        with app.services.transaction() as db:
            db.exec_driver_sql(f"ALTER TABLE {old} RENAME TO {new}")

    repo.webhooks.hold()
    repo.open_pull(edit())
    opened = repo.webhooks.last("pull_request.opened")
    rename("inbox", "elsewhere")
    # SQLite reports a missing table as it would an outage.
    status = {"sqlite": 503, "postgresql": 500}[app.services.database.dialect.name]
    assert repo.webhooks.deliver(opened, opened) == [status, status]
    rename("elsewhere", "inbox")
    assert (repo.webhooks.deliver(opened), app.backlog) == ([202], 1)
