"""Probes' and reviewers' results, as findings. The author learns of a probe only which criterion it tests."""

import textwrap
from collections.abc import Iterator

from bot.rules.findings import Finding
from bot.rules.model import digest
from bot.rules.probes import codes
from bot.rules.probes.answers import Criterion, Review
from bot.rules.probes.events import DESCRIPTION, MAINTAINER, PLAN, TASKS, Disputed
from bot.rules.probes.fold import Held, Probing
from bot.rules.probes.probe_set import ProbeSet


def as_note(found: Finding, fix: str = "") -> Finding:
    fix = fix or found.fix.replace(codes.OR_WITHOUT, "").strip()
    return found.model_copy(update={"severity": "note", "verb": None, "fix": fix})


def as_advice(found: Finding) -> Finding:
    """Its own fix may be an answer or a dispute, which nobody can give for a note."""
    return as_note(found, "This blocks nothing, since the criteria are only the description's.")


def named(criterion: Criterion) -> str:
    return f"{criterion.id} “{textwrap.shorten(criterion.text[:1000], 200, placeholder=' …').rstrip('.')}”"


def quoted(held: Held, criterion: Criterion) -> str:
    """The words of the criterion that a judge pointed to."""
    spans = (ruling.span for ruling in reversed(held.rulings.values()) if ruling.span)
    return next((criterion.text[start:end][:500] for start, end in spans), "")


def changed_sources(probing: Probing) -> Iterator[tuple[str, tuple[str, ...], Finding]]:
    """Each issue whose criteria are no longer the frozen ones, with the new ones."""
    issues = probing.criteria.issues or {}
    for source, frozen in probing.criteria.frozen.items():
        texts = issues.get(source, ())
        if source not in (DESCRIPTION, MAINTAINER, PLAN, TASKS) and frozen and texts != frozen:
            lines = [f"- {text}" for text in frozen if text not in texts] + [
                f"+ {t}" for t in texts if t not in frozen
            ]
            message = (
                f"The criteria of {source} have changed."
                if texts
                else f"{source.capitalize()} is no longer linked."
            )
            concerns = digest(source, *frozen, "", *texts)
            yield (
                source,
                texts,
                codes.CRITERIA_CHANGED.finding(
                    message, detail="\n".join(lines)[:4000] or None, concerns=concerns
                ),
            )


def criteria_drift(probing: Probing) -> Iterator[Finding]:
    return (found for _, _, found in changed_sources(probing))


def failures(probes: ProbeSet, diff: str) -> Iterator[Finding]:
    for criterion in dict.fromkeys(held.sealed.criterion for held in probes.counted):
        message = f"A blind probe of {named(probes.criteria[criterion])} fails."
        yield codes.PROBE_FAILED.finding(message, concerns=criterion + diff)


def dispute(probes: ProbeSet, disputed: Disputed) -> Finding:
    criterion = probes.criteria.get(disputed.criterion) or Criterion(id=disputed.criterion, text="withdrawn")
    words = quoted(probes.probing.probes[disputed.probes[0]], criterion)
    lines = [f"The judge held that these words demand what it tests: {words}"] if words else []
    lines.append(f"`tddbot probes show` on the server retires and prints it: {', '.join(disputed.probes)}")
    message = f"{disputed.by} disputes the failing probe of {named(criterion)}: {disputed.reason}"
    return codes.PROBE_DISPUTED.finding(
        message, detail="\n".join(lines), concerns=digest(disputed.diff, *disputed.probes)
    )


def coverage(probes: ProbeSet, diff: str, round: str) -> Iterator[Finding]:
    outline = probes.probing.now.outline
    if not probes.probing.now.can_fail:
        yield codes.PROBES_CANNOT_FAIL.finding(codes.PROBES_CANNOT_FAIL.meaning, concerns=diff)
    if not probes.is_disjoint:
        if probes.writers:
            message = (
                f"Only {min(probes.writers)} has valid probes, and the implementer's family is not known."
            )
        elif (outline and outline.has_places) or probes.probing.probes:
            message = "No criterion is left with a valid probe."
        else:
            message = "No suite that the change affects can run a probe."
        yield codes.NOT_PROBED.finding(message, concerns=round if outline else diff)
    probed = {held.sealed.criterion for held in probes.live}
    for criterion in probes.criteria.values() if probed else ():
        if criterion.id not in probed:
            yield codes.CRITERION_UNPROBED.finding(f"{named(criterion)} is unprobed.", concerns=criterion.id)


def violations(review: Review) -> Iterator[Finding]:
    for each in review.violations:
        what = {
            "shortcut": "a shortcut",
            "scope": "work out of scope",
            "protected": "an edit to a protected module",
        }
        message, quotes = f"A reviewing model sees {what[each.kind]}: {each.feedback}", "\n".join(each.quotes)
        yield codes.REVIEW_VIOLATION.finding(message, path=each.path, detail=quotes, concerns=quotes)


def unsupported(probes: ProbeSet, review: Review, diff: str) -> Iterator[Finding]:
    for each in review.support:
        if not each.supported and (criterion := probes.criteria.get(each.criterion)):
            message = f"A reviewing model finds no evidence for {named(criterion)}: {each.reason}"
            yield codes.CRITERION_UNSUPPORTED.finding(message, concerns=criterion.id + diff)
