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


def attend(services: Services, unit: Unit, signals: Sequence[Signal]) -> None:
    """Bots and outsiders get no reply here, since nothing counts how many they have had."""
    repo, number = services.repo(unit.repository), int(unit.name)
    for said in (signal for signal in signals if isinstance(signal, Said)):
        typed = next((each for each in commands_in(said.text) if each.name != "answer"), None)
        if repo is None or typed is None or said.actor.bot or repo.role(said.actor.login) not in WRITERS:
            continue
        try:
            reply, understood = _start(services, repo, number, said, typed), True
        except Refusal as refusal:
            reply, understood = str(refusal), False
        except CannotJudge as error:
            reply, understood = f"{error.finding.message} {error.finding.fix}", False
        except Refused as refusal:
            reply, understood = (
                f"GitHub refused: {refusal.reason} Check that the App may write contents.",
                False,
            )
        with suppress(Refused):
            comments.react(repo, React(comment=said.comment or 0, understood=understood))
            name, text = (
                f"reply to {said.id}",
                render("reply", reply=Reply(said=said.id, to=said.actor, paragraphs=(reply,))),
            )
            comments.write(repo, number, name, text, comments.find(repo, number, name))


def _start(services: Services, repo: Repo, number: int, said: Said, typed: Typed) -> str:
    if why := why_not_a_person(said.actor, parse_config(repo.file(CONFIG_PATH)).bot.agents):
        raise Refusal(f"Only a person can start an agent, and {why}.")
    if (issue := repo.issue(number)) is None:
        raise Refusal("This issue can no longer be read.")
    is_trusted = repo.role((issue.user or User()).login) in WRITERS
    errand = errand_for(typed, Source(number, issue.title, issue.body or "", is_trusted))
    if errand.is_dry:
        return f"Nothing was started. This would open a pull request for: {'; '.join(errand.titles)}."
    base = repo.describe().default_branch
    files = {path: (text.encode(), False) for path, text in errand.files.items()}
    opening = Opening(
        f"tddbot/issue-{number}", base, writing.tip_of(repo, base) or "", errand.title, errand.body, files
    )
    opened = opening.carry_out(
        services, repo, Said(id=said.id, actor=said.actor, text=errand.command, at=said.at)
    )
    return f"The agent works in pull request {opened}, on the branch `{opening.branch}`."
