"""Comments on pull requests and issues, and reactions to them."""

from tests.standin import shapes
from tests.standin.api.pulls import conversation_numbered
from tests.standin.api.routing import by_id, invalid, route
from tests.standin.records import new_id, seconds_of
from tests.standin.web import Response

MAX_CHARACTERS = 65_536
READ, WRITE = "issues=read pull_requests=read", "issues=write pull_requests=write"


def _all(repo):
    conversations = [*repo.pulls, *repo.issues.values()]
    return sorted((comment for each in conversations for comment in each.comments), key=lambda each: each.id)


def _listed(call, comments):
    since = seconds_of(call.query["since"]) if "since" in call.query else 0
    return [
        shapes.comment(each) for each in call.page([c for c in comments if seconds_of(c.updated_at) >= since])
    ]


def _text(call):
    text = call.body.get("body", "")
    if not text.strip():
        raise invalid("IssueComment", "body", "Body cannot be blank")
    if len(text) > MAX_CHARACTERS:
        raise invalid("IssueComment", "body", f"Body is too long (maximum is {MAX_CHARACTERS} characters)")
    return text


@route("issues/list-comments", "GET ~/issues/{issue_number}/comments", READ)
def list_comments(call, issue_number):
    return _listed(call, conversation_numbered(call.repo, issue_number).comments)


@route("issues/list-comments-for-repo", "GET ~/issues/comments", READ)
def list_all_comments(call):
    comments = _all(call.repo)
    if call.query.get("sort") == "updated":
        comments.sort(key=lambda comment: comment.updated_at)
    descending = "sort" in call.query and call.query.get("direction") == "desc"
    return _listed(call, comments[::-1] if descending else comments)


@route("issues/get-comment", "GET ~/issues/comments/{comment_id}", READ)
def get_comment(call, comment_id):
    return shapes.comment(by_id(_all(call.repo), comment_id))


@route("issues/create-comment", "POST ~/issues/{issue_number}/comments", WRITE)
def create_comment(call, issue_number):
    login, conversation = call.grant.login, conversation_numbered(call.repo, issue_number)
    comment = conversation.comment(login, _text(call), login.removesuffix("[bot]"))
    return Response(201, shapes.comment(comment))


@route("issues/update-comment", "PATCH ~/issues/comments/{comment_id}", WRITE)
def update_comment(call, comment_id):
    comment = by_id(_all(call.repo), comment_id)
    comment.edit(_text(call), call.grant.login)
    return shapes.comment(comment)


@route("reactions/create-for-issue-comment", "POST ~/issues/comments/{comment_id}/reactions", "issues=write")
def react(call, comment_id):
    return _react(call, by_id(_all(call.repo), comment_id))


@route(
    "reactions/create-for-pull-request-review-comment",
    "POST ~/pulls/comments/{comment_id}/reactions",
    "pull_requests=write",
)
def react_in_thread(call, comment_id):
    return _react(
        call, by_id([each for pull in call.repo.pulls for each in pull.thread_comments], comment_id)
    )


def _react(call, comment):
    ids, content = comment.reaction_ids, call.body["content"]
    status = 200 if content in ids else 201
    reaction = {
        "id": ids.setdefault(content, new_id()),
        "content": content,
        "user": shapes.user(call.grant.login),
    }
    return Response(status, reaction)
