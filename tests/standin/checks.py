"""Check runs, and what people can do with them."""

from dataclasses import dataclass, field

from tests.standin import shapes
from tests.standin.records import new_id, timestamp


@dataclass(eq=False)
class CheckRun:
    repo: object = field(repr=False)
    name: str
    head_sha: str
    app: str
    status: str = "queued"
    conclusion: str | None = None
    title: str | None = None
    summary: str | None = None
    text: str | None = None
    annotations: list = field(default_factory=list)
    actions: list = field(default_factory=list)
    external_id: str = ""
    details_url: str | None = None
    id: int = field(default_factory=new_id)
    started_at: str = field(default_factory=timestamp)
    completed_at: str | None = None
    history: list = field(default_factory=list)
    """The conclusion, or else the status, after each write."""

    @property
    def buttons(self):
        return [action["label"] for action in self.actions] if self.status == "completed" else []

    def click(self, login, label):
        with self.repo.github.changing():
            assert label in self.buttons, f"{self.name} shows the buttons {self.buttons}, not {label!r}"
            identifier = self.actions[self.buttons.index(label)]["identifier"]
            self.announce("requested_action", login, requested_action={"identifier": identifier})

    def rerun(self, login):
        with self.repo.github.changing():
            self.announce("rerequested", login)

    def announce(self, action, sender, **more):
        payload = {"action": action, "check_run": shapes.check_run(self), **more}
        self.repo.announce("check_run", sender, payload)
