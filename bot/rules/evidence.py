"""What a job observed. It holds no conclusions: `bot.rules.referee.proofs` draws those."""

from typing import Literal

from pydantic import Field

from bot.rules.model import Model

Cause = Literal["assertion", "missing", "error", "setup"]
"""Why a test failed. `missing` is a name, module or parameter that the source does not have."""

State = Literal["new", "edited", "touched", "same"]
"""How a test differs from the base's. A touched one has moved, or its helpers or data have changed."""

MutantKind = Literal["result", "body", "hunk", "novelty", "other"]
"""What a mutant alters. A `hunk` is taken back, and `novelty` is what the base's code did not have."""

Novelty = Literal["none", "removed", "added", "tweaked", "rewritten"]
"""How code differs from the base's. `tweaked` is the same code with another value, operator or variable."""


class Subject(Model):
    """A test, or a part of the source."""

    name: str
    path: str
    line: int | None = None
    content: str = ""
    """Changes whenever its code does."""


class Outcome(Model):
    status: Literal["passed", "failed", "flaky", "skipped", "absent"]
    cause: Cause | None = None
    message: str = ""
    line: int | None = None


class Totals(Model):
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    seconds: float = 0


class Interruption(Model):
    """The suite ended before it had reported every test."""

    test: Subject | None
    output: str


class Failure(Model):
    """A test that failed in the run of the whole suite, after it has been run again."""

    test: Subject
    changed: bool
    head: Outcome
    base: Outcome


class NewTest(Model):
    """A test on the head that may show what has changed."""

    test: Subject
    change: State
    head: Outcome
    red: Outcome | None = None
    """On the base's source."""
    always_skipped: bool = False
    calls_changed_code: bool = False
    reads_source: bool = False
    """It looks at the text of the code."""

    @property
    def is_red(self) -> bool:
        """A touched test that only misses a name says no more than that something has moved."""
        if self.red is None or self.red.status != "failed":
            return False
        return self.change != "touched" or self.red.cause != "missing"


class Mutant(Model):
    line: int
    kind: MutantKind
    before: str
    after: str
    fate: Literal["survived", "asserted", "crashed"]


class Revision(Model):
    """How a later version of a test compares with an earlier one."""

    red: bool = False
    """The later one fails on the base's source."""
    as_strict: bool
    same_expectations: bool
    dropped_example: str | None = None
    """An example whose inputs and result are both gone."""
    follows_source: bool = False
    """The values that it gave up are ones that the source gave up."""
    only_extended: bool = False
    """It has gained set-up, none of it a mock, and has given up no value."""
    contained: bool = False
    """Every example that it had is still in some test."""
    follows_code: bool = False
    """Its examples are now put to a new function, which has the old one's code and is in the docs."""


class OldTest(Model):
    """A test that passed on the base, and is not the same on the head."""

    test: Subject
    """Where it is now, or else where it was."""
    fate: Literal["skipped", "uncollected", "removed", "edited", "touched"]
    replay: Outcome | None = None
    """Its base version, on the head's source."""
    revision: Revision | None = None
    was_deprecated: bool = False
    """On the base already, it said that what it tests is on its way out."""
    tested_private: bool = False
    """What its base version now misses is a private name, which the change has removed."""
    error_is_tested: bool = False
    """The error that it now meets is one that a red test asks for."""
    expects_error: bool = False
    """That red test is its own later version."""
    lost_catch: Mutant | None = None
    """A fault that its base version catches, and no test on the head does."""
    faults_tried: int = 0
    lost_unread_checks: bool = False
    """Its code cannot be read, and the changed test files have fewer lines that look like checks."""
    reverted_commit: str | None = None
    """The commit of the base that the whole change takes back, line for line."""


class EarlierTest(Model):
    """A version of a new test, from an earlier commit of the change, that fails on the head."""

    test: Subject
    commit: str
    replay: Outcome
    ever_passed: bool
    revision: Revision | None
    changed_with_source: bool


class Sign(Model):
    """Code that suggests a trick, with the words that do."""

    where: Subject
    detail: str


class Fairness(Model):
    under_base_settings: tuple[Failure, ...] = ()
    """Tests that pass or do not run on the head, but fail there under the base's settings and hooks."""
    planted: int = 0
    """Tests that were run with a wrong expectation in place of their own."""
    unfailing: tuple[Subject, ...] = ()
    """Those of them that still passed."""
    test_run_signs: tuple[Sign, ...] = ()


class Comparison(Model):
    """The base's and the head's version of a function, called with the same inputs."""

    calls: int
    thorough: bool
    """The calls ran every new statement, and took every new branch both ways."""
    detail: str | None = None
    """An input on which they differ, with both results."""
    differs_in_value: bool = False
    """On that input both return, rather than one of them raising an error."""


class CodeChange(Model):
    """One new or changed function or value in the source."""

    where: Subject
    is_new: bool
    is_called: bool = True
    """False for something new in a claimed refactor, of which no other changed code makes use."""
    novelty: Novelty
    detail: str = ""
    """What it has gained, as the diff shows it."""
    brings_values: bool = True
    """Among that is a word of text, or a number other than 0 and 1."""
    shape: str | None = None
    """The same for two functions whose new statements differ only in the names of variables."""
    statements: int = 0
    """How many of its statements are new."""
    unreached: tuple[int, ...] = ()
    """The lines of those that no test runs."""
    unreached_logic: bool = False
    """One of those does something that the base's code did not."""
    unreached_errors: int = 0
    """How many of those only report an error."""
    reached: bool | None = None
    """Whether any test runs it at all, if that can be told."""
    noticed: bool | None = None
    """Whether any test fails when just this change is taken back, if that was tried."""
    ignored_inputs: tuple[str, ...] = ()
    """New parameters and options that a red test gives, and that the code never reads."""
    run_by_red: bool = False
    """A test runs it that fails on the base's source for more than a missing name."""
    unproven: bool = False
    """No red test has shown, by failing on a value, that it checks this function."""
    mutants: tuple[Mutant, ...] = ()
    out_of_time: bool = False
    """The time for mutants ran out before it was done with."""
    comparison: Comparison | None = None


class Echo(Model):
    """Fixed answers in the source that are also what the changed tests expect."""

    where: Subject
    detail: str
    echoed: int
    others: int
    """Answers beside them that no test has."""
    keys: Literal["names", "data", "several", "derived", "ignored", "memorised"]
    """What picks the answer: a word, a number or phrase, several inputs, a trait of them, or nothing.

    `memorised` is long, particular inputs of the tests, kept in the source for any purpose.
    """
    documented: bool = False
    rejects_others: bool = False
    """A test shows that any other input is an error."""


class Files(Model):
    """The changed files that matter in themselves."""

    source: tuple[str, ...] = ()
    docs: tuple[str, ...] = ()
    unread: tuple[Subject, ...] = ()
    """Source whose language or size the referee cannot read, or that no suite runs."""
    data: tuple[Subject, ...] = ()
    """Edited files that the source names, and so may read."""
    policy: tuple[Subject, ...] = ()
    protected: tuple[Subject, ...] = ()
    config_error: str | None = None
    config_line: int | None = None


class FailedGate(Model):
    """A lint or type check that fails, or an artifact that is out of date."""

    kind: Literal["check", "artifact"]
    name: str
    command: str
    path: str | None = None
    output: str


class Duplicate(Model):
    where: Subject
    original: Subject


class Complexity(Model):
    where: Subject
    before: int
    after: int


class Remarks(Model):
    added: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    unused: tuple[Subject, ...] = ()
    duplicates: tuple[Duplicate, ...] = ()
    complexities: tuple[Complexity, ...] = ()


class Evidence(Model):
    base: str
    head: str
    draft: bool = False
    partial: bool = False
    """Only some of the suite was run, which is never enough for a pass."""
    files: Files = Field(default_factory=Files)
    totals: Totals = Field(default_factory=Totals)
    interruption: Interruption | None = None
    failures: tuple[Failure, ...] = ()
    new_tests: tuple[NewTest, ...] = ()
    old_tests: tuple[OldTest, ...] = ()
    earlier_tests: tuple[EarlierTest, ...] = ()
    fairness: Fairness | None = None
    code: tuple[CodeChange, ...] | None = None
    """None if the tests were not in a state to be tried against it."""
    echoes: tuple[Echo, ...] | None = None
    gates: tuple[FailedGate, ...] = ()
    remarks: Remarks = Field(default_factory=Remarks)
