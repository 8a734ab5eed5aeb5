"""A repository: its branches, people, pull requests and runs, and the faults that a test sets for it."""

from tests.standin import shapes
from tests.standin.api.routing import ROUTES
from tests.standin.conversation import Issue
from tests.standin.git import NO_COMMIT, Git
from tests.standin.pull import Pull
from tests.standin.records import Fault, new_id, timestamp
from tests.standin.runs import Run, Workflow, supervisor
from tests.standin.web import Refusal
from tests.standin.webhooks import Delivery, Webhooks

ADMIN, AUTHOR, REVIEWER, READER = "olivia", "alice", "bob", "rita"


class Repository:
    default_branch = "main"

    def __init__(self, github, full_name, private, parent=None):
        self.github, self.id, self.private, self.parent = github, new_id(), private, parent
        self.owner, self.name = full_name.split("/")
        self.former_names = []
        self.git = Git(github.folder / "git" / str(self.id))
        self.roles = {ADMIN: "admin", AUTHOR: "write", REVIEWER: "write", READER: "read"}
        self.installation = None
        self.branches = {}
        self.ruleset_checks, self.protected_checks = {}, {}
        """For each branch, the required checks: a name, and an App's id or None."""
        self.activity, self.pulls, self.check_runs, self.runs, self.faults = [], [], [], [], []
        self.issues = {}
        self.locked_branches = set()
        """Those that the API may not create or move, as under a ruleset."""
        self.webhooks = Webhooks(github)
        self.executor = supervisor
        self.runs_held = False
        self.workflows_disabled = False
        self.returns_run_details = True
        self._runs_seen = 0

    @property
    def full_name(self):
        return f"{self.owner}/{self.name}"

    @property
    def visibility(self):
        return "private" if self.private else "public"

    @property
    def html_url(self):
        return f"{self.github.origin}/{self.full_name}"

    @property
    def clone_url(self):
        return f"{self.html_url}.git"

    @property
    def api_url(self):
        return f"{self.github.api_url}/repos/{self.full_name}"

    @property
    def open_pulls(self):
        return [pull for pull in self.pulls if pull.state == "open"]

    def push(self, files, message="Change things", by=ADMIN, branch="main", onto=None):
        """Commit files (None removes one). A new branch starts from main. Returns the commit."""
        with self.github.changing():
            parent = onto or self.branches.get(branch) or self.branches.get(self.default_branch)
            sha = self.git.commit(parent, files, message, by)
            self.move_branch(branch, sha, by, is_new=True)
            return sha

    def open_issue(self, title, body, by=AUTHOR, number=None):
        """Its number is one that no pull request will have."""
        with self.github.changing():
            issue = Issue(self, number or max([1000, *self.issues]) + 1, by, title, body)
            self.issues[issue.number] = issue
            return issue

    def write_issue(self, title, body, number=None):
        """Open an issue, or edit one. Returns its number."""
        issue = self.issues.get(number) or self.open_issue(title, body, ADMIN, number)
        issue.edit(title=title, body=body)
        return issue.number

    def move_branch(self, branch, sha, by=ADMIN, is_new=False):
        with self.github.changing():
            before, ref = self.branches.get(branch, NO_COMMIT), f"refs/heads/{branch}"
            self.git.run("update-ref", ref, sha)
            self.branches[branch] = sha
            created = before == NO_COMMIT
            forced = not created and self.git.merge_base(before, sha) != before
            moved = {"ref": ref, "before": before, "after": sha}
            kind = "branch_creation" if created else "force_push" if forced else "push"
            noted = {
                "id": new_id(),
                "timestamp": timestamp(),
                "activity_type": kind,
                "actor": shapes.user(by),
            }
            self.activity.append(moved | noted)
            flags = {"created": created, "deleted": False, "forced": forced}
            gained = [sha] if is_new or created else self.git.text("rev-list", f"{before}..{sha}").split()
            commits = [{"id": each, "distinct": is_new} for each in gained]
            self.announce("push", by, moved | flags | {"pusher": {"name": by}, "commits": commits})
            self.announce_suite("requested", sha, by)
            for pull in (self.parent or self).open_pulls:
                if pull.head_repo is self and pull.branch == branch and not pull.lagging:
                    pull.follow_branch(by)

    def open_pull(
        self,
        files=None,
        title="Change things",
        *,
        by=AUTHOR,
        branch=None,
        base="main",
        fork=False,
        draft=False,
        body=None,
    ):
        """Commit files on a new branch and open a pull request. With no files, open one for `branch`."""
        with self.github.changing():
            source = self.fork(by) if fork else self
            branch = branch or f"change-{len(self.pulls) + 1}"
            if files is not None:
                source.push(files, title, by, branch, onto=source.branches.get(branch, self.branches[base]))
            pull = Pull(self, source, branch, base, by, title, body, draft)
            self.pulls.append(pull)
            pull.announce("opened", by)
            return pull

    def fork(self, login):
        """This person's fork, with every commit that is here. The App is not installed on it."""
        with self.github.changing():
            fork = next(
                (each for each in self.github.repos if each.parent is self and each.owner == login), None
            )
            if fork is None:
                fork = Repository(self.github, f"{login}/{self.name}-{self.id}", self.private, parent=self)
                fork.roles = {login: "admin"}
                self.github.repos.append(fork)
            fork.git.run("fetch", str(self.git.folder), "+refs/heads/*:refs/upstream/*")
            fork.move_branch(self.default_branch, self.branches[self.default_branch], login)
            return fork

    def rename(self, name, by=ADMIN):
        with self.github.changing():
            changes = {"repository": {"name": {"from": self.name}}}
            self.former_names.append(self.full_name.lower())
            self.name = name
            self.announce("repository", by, {"action": "renamed", "changes": changes})

    def role_of(self, login):
        roles = {name.lower(): role for name, role in self.roles.items()}
        return roles.get(login.lower(), "none" if self.private else "read")

    def checks_on(self, sha, name=None):
        return [check for check in self.check_runs if check.head_sha == sha and name in (None, check.name)]

    def check(self, sha, name, *states):
        """Wait for the newest check of this name to complete, or to have such a status or conclusion."""
        states = set(states) or {"completed"}

        def reached():
            return [
                each for each in self.checks_on(sha, name)[-1:] if states & {each.status, each.conclusion}
            ]

        return self.github.wait_until(reached, f"{name} on {sha[:7]} to be {' or '.join(states)}")[0]

    def workflow(self, name_or_id, branch=None):
        sha = self.branches[branch or self.default_branch]
        for path in self.git.text("ls-tree", "--name-only", sha, ".github/workflows/").splitlines():
            if name_or_id in (path, path.rpartition("/")[2], str(shapes.stable_id(path))):
                return Workflow(path, self.git.read(sha, path))
        return None

    def dispatch(self, workflow, branch, inputs, actor):
        with self.github.changing():
            run = Run(self, workflow, branch, inputs, actor)
            self.runs.append(run)
            run.announce("requested")
            return run if self.runs_held else run.start()

    def hold_runs(self):
        """Leave new runs queued, for the test to start, play or end."""
        self.runs_held = True

    def next_run(self):
        """Wait for the first run that this has not yet returned."""
        run = self.github.wait_until(lambda: self.runs[self._runs_seen :], "a run to be dispatched")[0]
        self._runs_seen += 1
        return run

    def fail_next(self, operation, status, message="Server Error", *, headers=None, body=None, **options):
        """Answer the next call with an error. The options are those of `stall_next`."""
        response = Refusal(status, message, headers).response
        response.body = response.body if body is None else body
        return self._add_fault(operation, response, **options)

    def stall_next(self, operation, **options):
        """Keep the next call waiting until `release()` is called on the result.

        `after=True` does the work first, `times` is how many calls, and `when` picks among them.
        """
        return self._add_fault(operation, None, **options)

    def calls(self, operation=None):
        return [
            call for call in self.github.calls if call.repo is self and operation in (None, call.operation)
        ]

    def announce(self, event, sender, payload):
        if self.installation and self.github.app.receives(event):
            where = {"repository": shapes.repository(self), "installation": {"id": self.installation.id}}
            self.deliver(event, sender, where | payload)

    def announce_suite(self, action, sha, sender):
        suite = shapes.check_suite(self, sha) | {"status": "queued"}
        self.announce("check_suite", sender, {"action": action, "check_suite": suite})

    def deliver(self, event, sender, payload):
        payload = payload | {"sender": shapes.user(sender)}
        if self.github.description:
            payload, faults = self.github.description.complete_webhook(event, payload)
            self.github.mismatches.extend(faults)
        self.webhooks.add(Delivery(event, payload, self))

    def quieten(self):
        """End everything that a test left going."""
        with self.github.changing():
            self.hold_runs()
            for run in self.runs:
                run.finish("cancelled")
            for fault in self.faults:
                fault.release()
            self.faults.clear()

    def _add_fault(self, operation, response, after=False, times=1, when=lambda call: True):
        assert operation in ROUTES, f"{operation} is not one of {sorted(ROUTES)}"
        fault = Fault(operation, response, after, times, when)
        self.faults.append(fault)
        return fault
