"""A webhook needs only the fields that say which unit to look at, and what was said."""

import json

import pytest

from bot.github.webhooks import Delivery, payload_of, read

WHERE = {"repository": {"id": 1, "full_name": "acme/shop"}, "installation": {"id": 2}}
COMMENT = {"id": 3, "body": "/tdd status", "user": {"login": "bob"}}


@pytest.mark.parametrize(
    ("event", "payload", "mail"),
    [
        ("pull_request", {"action": "opened", "number": 7}, ["1/pull/7 Look"]),
        ("pull_request", {"action": "opened", "pull_request": {"number": 7}}, ["1/pull/7 Look"]),
        (
            "issue_comment",
            {"action": "created", "issue": {"number": 7, "pull_request": {}}, "comment": COMMENT},
            ["1/pull/7 Said"],
        ),
        (
            "issue_comment",
            {"action": "created", "issue": {"number": 7}, "comment": COMMENT},
            ["1/issue/7 Said"],
        ),
        ("push", {"ref": "refs/heads/main"}, ["1/repository/ BranchMoved"]),
        ("meta", {"action": "deleted", "repository": None}, []),
        (
            "installation",
            {"action": "created", "repository": None, "sender": {}},
            ["0/installation/2 Installed"],
        ),
        ("push", {"ref": "refs/tags/main"}, []),
        ("workflow_run", {"action": "completed", "workflow_run": {"id": 4}}, []),
    ],
)
def test_a_minimal_payload_is_understood(event, payload, mail):
    news = read(Delivery("guid", event, payload_of(json.dumps(WHERE | payload).encode()), at=0, app_id=5))
    assert [f"{each.unit} {each.signal.kind}" for each in news.mail] == mail
