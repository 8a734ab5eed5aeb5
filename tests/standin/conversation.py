"""A plain issue, and the conversation that it has in common with a pull request."""

from tests.standin import shapes
from tests.standin.records import Comment, new_id, timestamp


class Conversation:
    def __init__(self, repo, number, author, title, body):
        self.repo, self.github, self.id, self.number = repo, repo.github, new_id(), number
        self.author, self.title, self.body = author, title, body
        self.state, self.closed_at = "open", None
        self.created_at = self.updated_at = timestamp()
        self.labels, self.assignees, self.comments = [], [], []

    @property
    def bot_comments(self):
        return [comment for comment in self.comments if comment.author == self.github.app.login]

    def bot_comment(self, containing=""):
        """Wait for a comment by the App that holds this text, and return the newest."""

        def found():
            return [comment for comment in self.bot_comments if containing in comment.body]

        return self.github.wait_until(found, f"a comment by the App with {containing!r}")[-1]

    def comment(self, author, body, via_app=None):
        with self.github.changing():
            comment = Comment(self, author, body, via_app)
            self.comments.append(comment)
            self.announce_comment("created", comment, author)
            return comment

    def announce_comment(self, action, comment, sender, **more):
        self.updated_at = timestamp()
        payload = {"action": action, "issue": shapes.issue(self), "comment": shapes.comment(comment), **more}
        self.repo.announce("issue_comment", sender, payload)


class Issue(Conversation):
    is_pull = False

    def __repr__(self):
        return f"<issue {self.repo.full_name}#{self.number}>"

    @property
    def html_url(self):
        return f"{self.repo.html_url}/issues/{self.number}"

    def edit(self, by=None, **fields):
        """Change the `title` or the `body`."""
        changes = {name: {"from": getattr(self, name) or ""} for name in fields}
        self._change("edited", by, fields, changes=changes)

    def close(self, by=None):
        self._change("closed", by, {"state": "closed", "closed_at": timestamp()})

    def reopen(self, by=None):
        self._change("reopened", by, {"state": "open", "closed_at": None})

    def _change(self, action, by, fields, **more):
        with self.github.changing():
            vars(self).update(fields, updated_at=timestamp())
            self.repo.announce(
                "issues", by or self.author, {"action": action, "issue": shapes.issue(self), **more}
            )
