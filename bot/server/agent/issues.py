"""`/tdd run` and `/tdd hotfix` on an issue: the App opens a pull request, and the run goes on there."""

from collections.abc import Sequence
from contextlib import suppress

from bot.github import comments, writing
from bot.github.client import Refused
from bot.github.payloads import User
from bot.github.rendering import render
from bot.github.repository import Repo
from bot.rules.agent.from_issue import Source, errand_for
from bot.rules.commands import Typed, commands_in
from bot.rules.config import CONFIG_PATH, parse_config
from bot.rules.effects import React, Reply
from bot.rules.findings import CannotJudge
from bot.rules.people import WRITERS, why_not_a_person
from bot.rules.records import Signal
from bot.rules.referee.request import Refusal
from bot.rules.signals import Said
from bot.rules.units import Unit
from bot.server.agent.branches import Opening
from bot.server.services import Services


def attend(
    services: Services, unit: Unit, signals: Sequence[Signal], milestone: Source | None = None, nth: int = 1
) -> None:
    """Bots and outsiders get no reply here, since nothing counts how many they have had."""
    repo, number = services.repo(unit.repository), int(unit.name)
    for said in (signal for signal in signals if isinstance(signal, Said)):
        typed = next((each for each in commands_in(said.text) if each.name != "answer"), None)
        if repo is None or typed is None or said.actor.bot or repo.role(said.actor.login) not in WRITERS:
            continue
        try:
            reply, understood = (
                _start(services, repo, said, typed, milestone or _source(repo, number), nth),
                True,
            )
        except Refusal as refusal:
            reply, understood = str(refusal), False
        except CannotJudge as error:
            reply, understood = f"{error.finding.message} {error.finding.fix}", False
        except Refused as refusal:
            reply, understood = (
                f"GitHub refused: {refusal.reason} Check that the App may write contents, and delete any"
                " branch that is left from an earlier run on this issue.",
                False,
            )
        with suppress(Refused):
            if said.comment:
                comments.react(repo, React(comment=said.comment, understood=understood))
            name, text = (
                f"reply to {said.id}",
                render("reply", reply=Reply(said=said.id, to=said.actor, paragraphs=(reply,))),
            )
            comments.write(repo, number, name, text, comments.find(repo, number, name))


def _source(repo: Repo, number: int) -> Source:
    if (issue := repo.issue(number)) is None:
        raise Refusal("This issue can no longer be read.")
    return Source(number, issue.title, issue.body or "", repo.role((issue.user or User()).login) in WRITERS)


def _start(services: Services, repo: Repo, said: Said, typed: Typed, source: Source, nth: int) -> str:
    """A milestone that is started again gets a fresh branch."""
    if why := why_not_a_person(said.actor, parse_config(repo.file(CONFIG_PATH)).bot.agents):
        raise Refusal(f"Only a person can start an agent, and {why}.")
    errand = errand_for(typed, source)
    if errand.is_dry:
        return f"Nothing was started. This would open a pull request for: {'; '.join(errand.titles)}."
    base = repo.describe().default_branch
    files = {path: (text.encode(), False) for path, text in errand.files.items()}
    opening = Opening(
        f"tddbot/issue-{source.number}" + f"-{nth}" * (nth > 1),
        base,
        writing.tip_of(repo, base) or "",
        errand.title,
        errand.body,
        files,
    )
    opened = opening.carry_out(
        services, repo, Said(id=said.id, actor=said.actor, text=errand.command, at=said.at)
    )
    return f"The agent works in pull request {opened}, on the branch `{opening.branch}`."
