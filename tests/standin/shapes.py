"""The stand-in's state as GitHub's JSON. The description adds the fields that have no meaning here."""

import zlib

from tests.standin.git import email_of
from tests.standin.records import timestamp


def stable_id(name):
    return zlib.crc32(name.lower().encode())


def user(login, kind="User"):
    return {"login": login, "id": stable_id(login), "type": "Bot" if login.endswith("[bot]") else kind}


def app(github, slug):
    ours = slug == github.app.slug
    return {
        "id": github.app.id if ours else stable_id(slug),
        "slug": slug,
        "name": slug,
        "owner": user(f"{slug}-makers", "Organization"),
        "html_url": f"{github.origin}/github-apps/{slug}",
        "permissions": github.app.permissions if ours else {},
        # Some webhooks' descriptions list too few event names to hold the App's own.
        "events": [],
    }


def installation(github, installed):
    return {
        "id": installed.id,
        "app_id": github.app.id,
        "app_slug": github.app.slug,
        "account": user(installed.account, "Organization"),
        "target_id": stable_id(installed.account),
        "target_type": "Organization",
        "repository_selection": "all",
        "permissions": installed.permissions,
        "events": github.app.events,
        "created_at": installed.created_at,
        "updated_at": installed.created_at,
        "suspended_at": None,
    }


def repository_name(repo):
    return {"id": repo.id, "name": repo.name, "full_name": repo.full_name, "private": repo.private}


def repository(repo):
    return repository_name(repo) | {
        "owner": user(repo.owner, "User" if repo.parent else "Organization"),
        "visibility": repo.visibility,
        "fork": repo.parent is not None,
        "archived": False,
        "has_issues": True,
        "default_branch": repo.default_branch,
        "url": repo.api_url,
        "html_url": repo.html_url,
        "clone_url": repo.clone_url,
    }


def full_repository(repo):
    return repository(repo) | ({"parent": repository(repo.parent)} if repo.parent else {})


def collaborator(login, role):
    ladder = {"read": "pull", "triage": "triage", "write": "push", "maintain": "maintain", "admin": "admin"}
    height = list(ladder).index(role) if role in ladder else -1
    permissions = {name: step <= height for step, name in enumerate(ladder.values())}
    return user(login) | {"role_name": role, "permissions": permissions}


def commit(repo, logged):
    person = {
        "name": logged["login"],
        "email": email_of(logged["login"]),
        "date": timestamp(int(logged["time"])),
    }
    details = {"author": person, "committer": person, "message": logged["message"].strip()}
    return {
        "sha": logged["sha"],
        "html_url": f"{repo.html_url}/commit/{logged['sha']}",
        "commit": details | {"tree": {"sha": logged["tree"]}},
        "author": user(logged["login"]),
        "committer": user(logged["login"]),
        "parents": [{"sha": parent} for parent in logged["parents"].split()],
    }


def _side(repo, branch, sha):
    described = repository(repo)
    return {
        "label": f"{repo.owner}:{branch}",
        "ref": branch,
        "sha": sha,
        "repo": described,
        "user": described["owner"],
    }


def _conversation(opened):
    return {
        "id": opened.id,
        "number": opened.number,
        "state": opened.state,
        "title": opened.title,
        "body": opened.body,
        "locked": False,
        "user": user(opened.author),
        "author_association": _association(opened.repo, opened.author),
        "labels": [label(name) for name in opened.labels],
        "assignee": user(opened.assignees[0]) if opened.assignees else None,
        "assignees": [user(login) for login in opened.assignees],
        "comments": len(opened.comments),
        "html_url": opened.html_url,
        "created_at": opened.created_at,
        "updated_at": opened.updated_at,
        "closed_at": opened.closed_at,
    }


def _association(repo, login):
    """Members are private here, so even an admin looks like a mere contributor."""
    return "CONTRIBUTOR" if login in repo.roles else "NONE"


def label(name):
    return {"id": stable_id(name), "name": name}


def pull_request(pull):
    return _conversation(pull) | {
        "url": f"{pull.repo.api_url}/pulls/{pull.number}",
        "draft": pull.draft,
        "head": _side(pull.head_repo, pull.branch, pull.head),
        "base": _side(pull.repo, pull.base, pull.base_sha),
        "merged": pull.merge_commit is not None,
        "merged_at": pull.closed_at if pull.merge_commit else None,
        "merge_commit_sha": pull.merge_commit,
        "commits": len(pull.commits),
        "changed_files": len(pull.files),
        "additions": sum(file["additions"] for file in pull.files),
        "deletions": sum(file["deletions"] for file in pull.files),
    }


def issue(opened):
    url, number = opened.repo.api_url, opened.number
    described = _conversation(opened) | {"url": f"{url}/issues/{number}"}
    if not opened.is_pull:
        return described
    links = {"url": f"{url}/pulls/{number}", "html_url": opened.html_url}
    return described | {"draft": opened.draft, "pull_request": links}


def comment(posted):
    opened = posted.conversation
    return {
        "id": posted.id,
        "body": posted.body,
        "user": user(posted.author),
        "author_association": _association(opened.repo, posted.author),
        "performed_via_github_app": app(opened.github, posted.via_app) if posted.via_app else None,
        "url": f"{opened.repo.api_url}/issues/comments/{posted.id}",
        "issue_url": f"{opened.repo.api_url}/issues/{opened.number}",
        "html_url": f"{opened.html_url}#issuecomment-{posted.id}",
        "created_at": posted.created_at,
        "updated_at": posted.updated_at,
    }


def review_comment(posted):
    shared = ("id", "body", "user", "author_association", "created_at", "updated_at")
    return {name: comment(posted)[name] for name in shared} | {"commit_id": posted.conversation.head}


def _pulls_at(repo, sha):
    """As on GitHub, a fork's pull request is left out."""
    where = {"id": repo.id, "name": repo.name, "url": repo.api_url}
    return [
        {
            "id": pull.id,
            "number": pull.number,
            "head": {"ref": pull.branch, "sha": sha, "repo": where},
            "base": {"ref": pull.base, "sha": pull.base_sha, "repo": where},
        }
        for pull in repo.open_pulls
        if pull.head == sha and pull.head_repo is repo
    ]


def check_suite(repo, sha):
    return {
        "id": stable_id(f"{repo.id} {sha}"),
        "head_sha": sha,
        "head_branch": next((name for name, tip in repo.branches.items() if tip == sha), None),
        "app": app(repo.github, repo.github.app.slug),
        "pull_requests": _pulls_at(repo, sha),
    }


def check_run(check):
    repo = check.repo
    same = ("id", "name", "head_sha", "status", "conclusion", "external_id", "started_at", "completed_at")
    output = {"title": check.title, "summary": check.summary, "text": check.text}
    return {name: getattr(check, name) for name in same} | {
        "url": f"{repo.api_url}/check-runs/{check.id}",
        "html_url": f"{repo.html_url}/runs/{check.id}",
        "details_url": check.details_url or f"{repo.github.origin}/github-apps/{check.app}",
        "output": output | {"annotations_count": len(check.annotations)},
        "app": app(repo.github, check.app),
        "check_suite": check_suite(repo, check.head_sha),
        "pull_requests": _pulls_at(repo, check.head_sha),
    }


def workflow(repo, file):
    return {
        "id": file.id,
        "name": file.name,
        "path": file.path,
        "state": "disabled_manually" if repo.workflows_disabled else "active",
    }


def workflow_run(run):
    same = ("id", "status", "conclusion", "display_title", "head_sha", "created_at", "updated_at", "html_url")
    return {name: getattr(run, name) for name in same} | {
        "url": run.api_url,
        "name": run.display_title,
        "path": run.workflow.path,
        "workflow_id": run.workflow.id,
        "event": "workflow_dispatch",
        "head_branch": run.branch,
        "run_number": run.number,
        "run_attempt": run.attempt,
        "run_started_at": run.created_at,
        "actor": user(run.actor),
        "triggering_actor": user(run.actor),
        "repository": repository(run.repo),
        "head_repository": repository(run.repo),
        "pull_requests": [],
    }
