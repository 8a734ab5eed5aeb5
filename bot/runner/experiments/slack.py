"""Whether a test that was cut down or removed caught anything that the rest do not."""

from itertools import islice

from bot.rules.evidence import Mutant
from bot.runner.adapters.base import Test
from bot.runner.experiments.mutations import Mutation, fate_of, mutations, wrong_result
from bot.runner.experiments.trial import Trial
from bot.runner.syntax import parse
from bot.runner.syntax.module import Unit

MAX_FAULTS = 16
MAX_FUNCTIONS = 4


def lost_catch(trial: Trial, test: Test) -> tuple[int, Mutant | None]:
    """How many faults its base version caught, and one of them that the head's tests miss."""
    old_tests, caught = dict(trial.change.base_tests()), 0
    for mutation in islice(faults_for(trial, test), MAX_FAULTS):
        fate = fate_of(trial.lab.try_fault(old_tests | _with_old_tests(trial, mutation), [test]), [test])
        if fate in ("survived", None):
            continue
        caught += 1
        if fate_of(trial.lab.try_fault(mutation.overlay, trial.passing), trial.passing) == "survived":
            return caught, mutation.judged("other", "survived")
    return caught, None


def _with_old_tests(trial: Trial, mutation: Mutation) -> dict[str, bytes]:
    """The faulty file may hold tests of its own."""
    path, language = mutation.unit.module.path, mutation.unit.module.language
    faulty, old = parse(path, mutation.overlay[path]), trial.change.module("base", path)
    return {path: language.graft(faulty, old).encode()} if faulty and old else mutation.overlay


def faults_for(trial: Trial, test: Test) -> list[Mutation]:
    called = _called(trial, test)[:MAX_FUNCTIONS]
    results = filter(None, map(wrong_result, called))
    return [*results, *(mutation for unit in called for mutation in mutations(unit))]


def _called(trial: Trial, test: Test) -> list[Unit]:
    """Those that the test names itself come first."""
    words = {word for unit in trial.tests.old.closure(test) for word in unit.words}
    change = trial.change
    names = [word for word in words if word.isidentifier() and len(word) > 2]
    paths = [path for path in change.mentioning("head", names) if change.roles.of(path) == "source"]
    modules = filter(None, (change.module("head", path) for path in paths[:200]))
    functions = (unit for module in modules for unit in module.units if unit.kind == "function")
    named = [unit for unit in functions if not unit.inline_test and not words.isdisjoint(unit.names)]
    own = trial.tests.old.closure(test)[0].words
    return sorted(named, key=lambda unit: (unit.name not in own, own.isdisjoint(unit.names)))
