"""What a roadmap shows: its live comment, its reports, and its milestones' issues."""

from dataclasses import dataclass
from urllib.parse import quote

from bot.github.markdown import Safe, clip
from bot.github.rendering import render
from bot.rules.roadmap.fold import Step
from bot.rules.roadmap.members import claims_told
from bot.rules.roadmap.schedule import Schedule


def marker_of(roadmap: str, step: Step) -> str:
    return f"<!-- tddbot milestone {roadmap} {step.id.replace('--', '-.')} -->"


@dataclass(frozen=True)
class RoadmapView:
    schedule: Schedule
    repository_url: str

    def render(self, name: str, now: float = 0) -> str:
        roadmap = self.schedule.roadmap
        steps = list(roadmap.steps.values())
        return render(name, view=self, schedule=self.schedule, roadmap=roadmap, steps=steps, now=now)

    def link(self, step: Step) -> Safe:
        if step.issue is None or step.site.is_discreet:
            return Safe(f"`{step.id}`")
        host = self.repository_url.rsplit("/", 2)[0]
        return Safe(f"[`{step.id}`]({host}/{quote(step.milestone.repository)}/issues/{step.issue})")

    def issue_body(self, roadmap: str, step: Step) -> str:
        """Nothing of the roadmap's other repositories is in it."""
        text = render("milestone", step=step, claims=claims_told(self.schedule.roadmap, step))
        return f"{text.rstrip()}\n\n{marker_of(roadmap, step)}"

    def task_text(self, step: Step) -> str:
        """For an agent, which reads it as it was written."""
        claims = [f"- {clip(claim.statement, 300)}" for claim in claims_told(self.schedule.roadmap, step)]
        criteria = (f"- {' '.join(text.split())}" for text in step.milestone.criteria)
        return "\n".join(
            ["## Acceptance criteria", *criteria, *["", "## Lessons to keep"] * bool(claims), *claims]
        )
