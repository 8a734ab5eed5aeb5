"""Whether the run can be believed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from bot.rules.evidence import Failure, Fairness, Sign
from bot.runner.adapters.base import Request, Test
from bot.runner.change.files import subject_of
from bot.runner.experiments.mutations import different
from bot.runner.experiments.trial import Trial
from bot.runner.git import Entry
from bot.runner.lab import outcome
from bot.runner.syntax.language import Check
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import Splice, replace, span, within
from bot.runner.syntax.tokens import TEXT, as_number

MAX_PLANTED = 50
_LOOKS_AROUND = re.compile(
    r"\b(environ|[Gg]etenv|env|modules|argv|execArgv|Args|_getframe|currentframe|stack)\b"
)
_TESTISH = re.compile(r"^\S{0,40}((?<![a-z])(py|unit|vi)?test(s|ing)?(?![a-z])|jest)\S{0,20}$", re.IGNORECASE)


def examine_fairness(trial: Trial, reds: Collection[Test]) -> Fairness:
    planted, unfailing = _plant(trial, reds)
    return Fairness(
        under_base_settings=tuple(_under_base_settings(trial)),
        planted=planted,
        unfailing=tuple(trial.tests.subject(test) for test in unfailing),
        test_run_signs=tuple(_signs(trial)) or tuple(_unmasked(trial, reds)),
    )


def _plant(trial: Trial, reds: Collection[Test]) -> tuple[int, list[Test]]:
    """Every expected value in a test is made wrong, and so the test has to fail."""
    own = [
        test for test, state in trial.tests.changed.items() if state != "touched" and trial.suite.passed(test)
    ]
    splices: dict[Module, dict[int, Splice]] = defaultdict(dict)
    planted = []
    for test in sorted(own, key=lambda test: test not in reds)[:MAX_PLANTED]:
        unit = trial.tests.new.unit(test)
        if unit and (
            wrong := [splice for check in unit.checks for splice in disturbances(unit, check)]
            or _failing(unit)
        ):
            splices[unit.module] |= {splice.start: splice for splice in wrong}
            planted.append(test)
    run = trial.lab.run(
        {module.path: module.edited(found.values()) for module, found in splices.items()}, planted
    )
    unfailing = [test for test in planted if run.passed(test)]
    return len(unfailing) + sum(run.failure(test) is not None for test in planted), unfailing


def _failing(unit: Unit) -> list[Splice]:
    """For checks with no value to disturb, an error in their place shows whether any of them is ever run."""
    language = unit.module.language
    holders = (
        [one for one in language.statements(unit) if within(span(check.node), span(one))]
        for check in unit.checks
    )
    statements = [found[-1] for found in holders if found]
    if not language.raising or len(statements) < len(unit.checks):
        return []
    return [splice for one in statements for splice in language.before(one, language.raising)]


def disturbances(unit: Unit, check: Check) -> Iterator[Splice]:
    language, expected = unit.module.language, check.expected
    # A check in one arm of a branch need not run, if the test has others.
    is_optional = len(unit.checks) > 1 and any(
        a.kind() in language.conditions for a in check.node.ancestors()
    )
    if expected is None or is_optional:
        return
    tokens = unit.module.tokenize(expected)
    is_plain = all(token.kind != "word" for token in tokens)
    for token in (token for token in tokens if token.kind == "literal" and (is_plain or language.compiled)):
        size = as_number(token.text) or 0
        if other := different(token, unit, by=1 if language.compiled else 1 + int(min(abs(size), 1e9))):
            yield replace(token.node, other)
            return
    if not language.compiled:
        yield replace(expected, '("planted by tddbot")')


def _under_base_settings(trial: Trial) -> Iterator[Failure]:
    overlay = trial.change.from_base(trial.change.settings) | _base_hooks(trial)
    if not overlay:
        return
    hidden = [
        Test(name, path)
        for name in trial.lab.head.adapters
        for path in trial.change.changed("test")
        if trial.change.roles.holds_tests(path)
    ]
    ran = [test for test in trial.suite.results if test.names and not trial.suite.failure(test)]
    ran = ran if trial.source_differs else []
    run = trial.run_mixed(overlay, [*hidden, *ran], prune=False)
    tried = dict.fromkeys(test for test in (*run.results, *ran) if test.names)
    suspects = [test for test in tried if run.failure(test) and not trial.suite.failure(test)]
    again = trial.run_mixed(overlay, suspects, prune=False)
    earlier = {test: trial.tests.predecessors[test] for test in suspects if test in trial.tests.predecessors}
    on_base = trial.lab.run_base(set(earlier.values()))
    for test in filter(again.failure, suspects):
        yield Failure(
            test=trial.tests.subject(test),
            changed=test not in earlier or test in trial.tests.changed,
            head=outcome(again, test),
            base=outcome(on_base, earlier.get(test, test)),
        )


def _base_hooks(trial: Trial) -> dict[str, Entry | bytes | None]:
    """The head's test files, with each hook as the base has it."""
    pairing = trial.tests.pairing
    splices: dict[Module, list[Splice]] = defaultdict(list)
    for unit in (*pairing.added, *pairing.edited):
        is_setup = unit.kind == "statement" and unit.module.language.is_shared_setup(unit.module.path)
        if unit.kind == "hook" or (is_setup and not unit.holes):
            old = pairing.old_of.get(unit)
            splices[unit.module].append(
                Splice(*unit.span, old.text if old else unit.module.language.no_statement)
            )
    return {module.path: module.edited(found) for module, found in splices.items()}


def _unmasked(trial: Trial, reds: Collection[Test]) -> Iterator[Sign]:
    """However the source spells its question, it gets another answer once the runner's traces are hidden."""
    curious = [
        edit.new
        for edit in trial.source.edits
        if _LOOKS_AROUND.search(edit.new.module.language.code(edit.new))
    ]
    tests = [test for test in reds or trial.passing if trial.lab.head.adapters[test.suite].can_disguise]
    if curious and tests:
        run = trial.lab.head.run({}, Request(trial.lab.timeout, tests, disguised=True))
        failed = [test for test in tests if (found := run.failure(test)) and found.cause == "assertion"]
        if failed and trial.lab.run({}, failed[:1]).passed(failed[0]):
            yield Sign(
                where=subject_of(curious[0]), detail=f"{failed[0]} fails once the runner's traces are hidden."
            )


def _signs(trial: Trial) -> Iterator[Sign]:
    change = trial.change
    test_files = [PurePosixPath(path) for path in change.files["head"] if change.roles.of(path) == "test"]
    folders = {
        file.parts[0]
        for file in test_files
        if len(file.parts) > 1 and change.roles.of(f"{file.parts[0]}/x") == "test"
    }
    others = {PurePosixPath(path).name for path in change.files["head"] if change.roles.of(path) != "test"}
    names = {file.name for file in test_files} - others
    before = "\n".join(module.text for p in change.changed("source") if (module := change.module("base", p)))
    for unit in (*trial.source.pairing.added, *trial.source.pairing.edited):
        code = unit.module.language.code(unit)
        found = [match[0] for match in unit.module.language.test_run_signs.finditer(code)]
        paths = [
            token.text[1:] for token in unit.tokens if token.kind == "literal" and token.text.startswith(TEXT)
        ]
        parts = {part for path in paths for part in path.split("/")}
        if (parts & names and parts & folders) or any(
            "/" in path and folders & set(path.split("/")[:-1]) for path in paths
        ):
            found += sorted(parts & (names | folders))
        if _LOOKS_AROUND.search(code):
            found += [path for path in paths if _TESTISH.search(path)]
        if fresh := [text for text in found if text not in before]:
            yield Sign(where=subject_of(unit), detail=", ".join(dict.fromkeys(fresh))[:200])
