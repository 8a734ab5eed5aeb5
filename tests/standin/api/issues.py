"""Opening and changing issues."""

from tests.standin import shapes
from tests.standin.api.routing import route
from tests.standin.web import Response


@route("issues/create", "POST ~/issues", "issues=write")
def create_issue(call):
    return Response(
        201,
        shapes.issue(call.repo.open_issue(call.body["title"], call.body.get("body"), call.github.app.login)),
    )


@route("issues/list-for-repo", "GET ~/issues", "issues=read")
def list_issues(call):
    creator, state = call.query.get("creator"), call.query.get("state", "open")
    every = [*call.repo.pulls, *call.repo.issues.values()]
    chosen = [each for each in every if creator in (None, each.author) and state in ("all", each.state)]
    return [shapes.issue(each) for each in call.page(chosen[::-1])]


@route("issues/update", "PATCH ~/issues/{issue_number}", "issues=write")
def update_issue(call, issue_number):
    issue, app = call.repo.issues[int(issue_number)], call.github.app.login
    if texts := {name: call.body[name] for name in ("title", "body") if name in call.body}:
        issue.edit(app, **texts)
    if call.body.get("state", issue.state) != issue.state:
        (issue.close if issue.state == "open" else issue.reopen)(app)
    return shapes.issue(issue)


@route("issues/add-assignees", "POST ~/issues/{issue_number}/assignees", "issues=write")
def add_assignees(call, issue_number):
    """GitHub leaves out, without a word, whoever cannot be assigned."""
    issue = call.repo.issues[int(issue_number)]
    able = (login for login in call.body["assignees"] if call.repo.role_of(login) not in ("none", "read"))
    issue.assignees = list(dict.fromkeys([*issue.assignees, *able]))
    return Response(201, shapes.issue(issue))
