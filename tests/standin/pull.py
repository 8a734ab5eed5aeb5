"""A pull request, driven as people drive one."""

import re

from tests.standin import shapes
from tests.standin.conversation import Conversation
from tests.standin.records import Comment, new_id, timestamp

GATE = "tdd"


class Pull(Conversation):
    is_pull = True

    def __init__(self, repo, head_repo, branch, base, author, title, body, draft):
        super().__init__(repo, len(repo.pulls) + 1, author, title, body)
        self.head_repo, self.branch, self.base, self.draft = head_repo, branch, base, draft
        self.merge_commit, self.thread_comments = None, []
        self.lagging = False
        self._read_branches()

    def __repr__(self):
        return f"<{self.repo.full_name}#{self.number} at {self.head[:7]}>"

    @property
    def html_url(self):
        return f"{self.repo.html_url}/pull/{self.number}"

    @property
    def checks(self):
        """The check runs on the head, oldest first."""
        return self.repo.checks_on(self.head)

    def check(self, name, *states):
        """Wait for the head's newest check of this name to complete, or to have one of these states."""
        return self.repo.check(self.head, name, *states)

    def gate(self, *states):
        return self.check(GATE, *states)

    def push(self, files, message="Change things", by=None, onto=None):
        """Commit on the head, or force-push a commit whose parent is `onto`. Returns the new head."""
        return self.head_repo.push(files, message, by=by or self.author, branch=self.branch, onto=onto)

    def catch_up(self):
        with self.github.changing():
            self.lagging = False
            self.follow_branch(self.author)

    def review(self, author, body):
        review = {"id": new_id(), "body": body, "user": shapes.user(author), "submitted_at": timestamp()}
        self._announce_review("pull_request_review", author, action="submitted", review=review)

    def comment_in_thread(self, author, body):
        comment = Comment(self, author, body)
        self.thread_comments.append(comment)
        shaped = shapes.review_comment(comment)
        self._announce_review("pull_request_review_comment", author, action="created", comment=shaped)
        return comment

    def edit(self, by=None, **fields):
        """Change the `title` or the `body`."""
        with self.github.changing():
            changes = {name: {"from": getattr(self, name) or ""} for name in fields}
            self._change("edited", by, fields, changes=changes)

    def retarget(self, base, by=None):
        with self.github.changing():
            changes = {"base": {"ref": {"from": self.base}, "sha": {"from": self.base_sha}}}
            self.base = base
            self._read_branches()
            self.announce("edited", by, changes=changes)

    def convert_to_draft(self, by=None):
        self._change("converted_to_draft", by, {"draft": True})

    def mark_ready(self, by=None):
        self._change("ready_for_review", by, {"draft": False})

    def label(self, name, by=None):
        self._change("labeled", by, {"labels": [*self.labels, name]}, label=shapes.label(name))

    def assign(self, login, by=None):
        self._change("assigned", by, {"assignees": [*self.assignees, login]}, assignee=shapes.user(login))

    def close(self, by=None):
        self._change("closed", by, {"state": "closed", "closed_at": timestamp()})

    def reopen(self, by=None):
        with self.github.changing():
            self._read_branches()
            self._change("reopened", by, {"state": "open", "closed_at": None})

    def merge(self, by=None):
        with self.github.changing():
            self.merge_commit = self._merged(by or self.author)
            self.close(by)
            self.repo.move_branch(self.base, self.merge_commit, by or self.author)
            for number in re.findall(r"Closes #(\d+)", self.body or "") if self.base == "main" else ():
                self.repo.issues[int(number)].close(by)

    def enqueue(self, by=None):
        """Enter the merge queue. Returns the merge group's head."""
        with self.github.changing():
            base_sha, head_sha = self.repo.branches[self.base], self._merged(by or self.author)
            branch = f"gh-readonly-queue/{self.base}/pr-{self.number}-{base_sha}"
            self.repo.move_branch(branch, head_sha, "github-merge-queue[bot]")
            group = {
                "head_sha": head_sha,
                "head_ref": f"refs/heads/{branch}",
                "base_sha": base_sha,
                "base_ref": f"refs/heads/{self.base}",
                "head_commit": {"id": head_sha, "message": self._merge_message},
            }
            payload = {"action": "checks_requested", "merge_group": group}
            self.repo.announce("merge_group", by or self.author, payload)
            return head_sha

    def rerun_all_checks(self, by=None):
        with self.github.changing():
            self.repo.announce_suite("rerequested", self.head, by or self.author)

    def follow_branch(self, pusher):
        before = self.head
        self._read_branches()
        self.announce("synchronize", pusher, before=before, after=self.head)

    def announce(self, action, sender, **more):
        self.updated_at = timestamp()
        payload = {"action": action, "number": self.number, "pull_request": shapes.pull_request(self), **more}
        self.repo.announce("pull_request", sender or self.author, payload)

    @property
    def _merge_message(self):
        return f"Merge pull request #{self.number} from {self.head_repo.owner}/{self.branch}"

    def _announce_review(self, event, sender, **payload):
        with self.github.changing():
            self.repo.announce(event, sender, payload | {"pull_request": shapes.pull_request(self)})

    def _merged(self, login):
        return self.repo.git.merge(self.repo.branches[self.base], self.head, self._merge_message, login)

    def _change(self, action, by, fields, **more):
        with self.github.changing():
            vars(self).update(fields)
            self.announce(action, by, **more)

    def _read_branches(self):
        """As on GitHub, `base_sha` goes stale: a push to the base branch does not come through here."""
        git, ref = self.repo.git, f"refs/pull/{self.number}/head"
        self.head, self.base_sha = self.head_repo.branches[self.branch], self.repo.branches[self.base]
        if self.head_repo is self.repo:
            git.run("update-ref", ref, self.head)
        else:
            git.run("fetch", str(self.head_repo.git.folder), f"+refs/heads/{self.branch}:{ref}")
        self.commits = git.log(f"{self.base_sha}..{self.head}")
        self.files = git.changes(git.merge_base(self.base_sha, self.head) or self.base_sha, self.head)
