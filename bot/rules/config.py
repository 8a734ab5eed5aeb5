"""`tdd.toml`: tdd-cli's keys, and ours under `[bot]`."""

import difflib
import re
import tomllib
from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from bot.rules.catalog import adjustable
from bot.rules.findings import Severity, UsageError
from bot.rules.model import Model
from bot.rules.model_names import BACKENDS, IMPLEMENTERS, AgentName, parse_name
from bot.rules.problems import CONFIG_INVALID

CONFIG_PATH = "tdd.toml"
WORKFLOW_PATH = ".github/workflows/tddbot.yml"
AGENT_WORKFLOW_PATH = ".github/workflows/tddbot-agent.yml"
POLICY_PATHS = (CONFIG_PATH, WORKFLOW_PATH, AGENT_WORKFLOW_PATH)
MAX_CONFIG_BYTES = 100_000


def _inside(path: str) -> str:
    path = path.replace("\\", "/")
    if path.startswith("/") or ".." in path.split("/"):
        raise ValueError('Give a path inside the repository, as in "." or "services/api"')
    return path


def _model_name(text: str) -> str:
    try:
        parse_name(text)
    except ValueError as error:
        raise ValueError(f'Write it as in "anthropic:claude-sonnet-5-5#high". This is {error}') from None
    return text


def _implementer(family: str) -> str:
    if (name := family.strip().lower()) not in IMPLEMENTERS:
        raise ValueError(suggest(name, IMPLEMENTERS).rstrip(".?"))
    return name


def _agent_name(text: str) -> str:
    try:
        AgentName.parse(text)
    except ValueError:
        raise ValueError('Write it as in "claude", "codex:MODEL" or "codex:MODEL#high"') from None
    return text


AgentNames = Annotated[
    tuple[Annotated[str, AfterValidator(_agent_name)], ...],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]
Profile = Literal["full", "fast", "secure"]
ModelNames = tuple[Annotated[str, AfterValidator(_model_name)], ...]
Inside = Annotated[str, AfterValidator(_inside)]
Seconds = Annotated[float, Field(gt=0)]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class Lenient(Model):
    """tdd-cli ignores keys that it does not know, so its users' files may hold some."""

    model_config = ConfigDict(extra="ignore")


class Override(Lenient):
    pattern: str
    test_command: str
    collect_command: str | None = None
    env: dict[Variable, str] = Field(default_factory=dict)
    lease: str | None = None
    timeout: Seconds | None = None


class Artifact(Lenient):
    path: Inside
    produced_by: str
    consumed_by: tuple[str, ...] = ()
    generated: bool = False
    check: str | None = None
    regenerate: str | None = None


class Project(Lenient):
    root: Inside
    adapter: str
    test_paths: tuple[str, ...] = ()
    test_command: str | None = None
    env: dict[Variable, str] = Field(default_factory=dict)
    timeout: Seconds | None = None
    collect_command: str | None = None
    reports: tuple[str, ...] = ()
    lint: tuple[str, ...] = ()
    typecheck: tuple[str, ...] = ()
    in_close_sweep: bool = True
    lease: str | None = None
    health_command: str | None = None
    override: tuple[Override, ...] = ()
    baseline_max_failure_ratio: float = Field(default=0.5, gt=0, le=1)


class Probes(Model):
    """Having this table turns probes and judges on. An empty list leaves that role to the operator."""

    writers: ModelNames = ()
    judges: ModelNames = ()
    reviewers: ModelNames = ()
    families: dict[str, Annotated[str, AfterValidator(_implementer)]] = Field(default_factory=dict)
    """The model family behind each login."""
    attempts: int = Field(default=3, ge=1, le=10)
    replacements: int = Field(default=2, ge=0, le=10)
    ports: tuple[Annotated[int, Field(ge=1024, le=65535)], ...] = ()


class Budget(Model):
    """For one pull request."""

    minutes: float = Field(default=120, gt=0, allow_inf_nan=False)
    tokens: int = Field(default=2_000_000, gt=0)
    dollars: float = Field(default=10, gt=0, allow_inf_nan=False)


class Agent(Model):
    models: dict[Literal["default", "red", "green", "refactor", "direct"], AgentNames] = Field(
        default_factory=dict
    )
    """For each phase, in the order in which they are tried."""
    profile: Profile | None = None
    attempts: int = Field(default=3, ge=1, le=10)
    minutes: float = Field(default=20, gt=0, le=300)
    format: str | None = None
    """None detects the project's formatter, and an empty text runs none."""
    env: tuple[Variable, ...] = ()
    """Variables for the agent alone, beside its backend's usual key."""
    commands: dict[str, str] = Field(default_factory=dict)
    """Further backends, each a command line with `{prompt_file}`, `{model}` and `{effort}`."""

    @property
    def backends(self) -> list[str]:
        return [*BACKENDS, *self.commands]


class Roadmaps(Model):
    in_progress: int = Field(default=1, ge=1, le=100)
    start: Literal["assign", "agent"] = "assign"
    tick_minutes: float = Field(default=60, ge=1)
    sample: int = Field(default=3, ge=0, le=100)
    stall_days: float = Field(default=7, gt=0)
    budget: Budget = Field(default_factory=lambda: Budget(minutes=3000, tokens=50_000_000, dollars=200))


class Bot(Model):
    owners: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()
    mode: Literal["enforce", "advise"] = "enforce"
    timeout: Seconds = 1800
    mutation_seconds: Seconds = 120
    protected: tuple[str, ...] = ()
    vendored: tuple[str, ...] = ()
    severity: dict[str, Severity] = Field(default_factory=dict)
    install: str | None = None
    install_env: tuple[Variable, ...] = ()
    env: tuple[Variable, ...] = ()
    baseline_max_failure_ratio: float = Field(default=0.5, gt=0, le=1)
    app: str | None = None
    auto: bool = True
    wake: str | None = Field(default=None, max_length=500)
    wake_by: Literal["bot", "person"] = "bot"
    max_wakes: int = Field(default=5, ge=0, le=50)
    remind_after_minutes: float = Field(default=240, gt=0)
    probes: Probes | None = None
    roadmap: Roadmaps = Field(default_factory=Roadmaps)
    agent: Agent = Field(default_factory=Agent)
    budget: Budget = Field(default_factory=Budget)


class Config(Lenient):
    project: dict[str, Project] = Field(default_factory=dict)
    artifact: dict[str, Artifact] = Field(default_factory=dict)
    ignore: tuple[str, ...] = ()
    bot: Bot = Field(default_factory=Bot)

    def excusing_any_base(self) -> "Config":
        """However many of the base's tests fail, those are excused and the rest are judged."""
        lifted = {"baseline_max_failure_ratio": 1}
        projects = {name: project.model_copy(update=lifted) for name, project in self.project.items()}
        return self.model_copy(update={"project": projects, "bot": self.bot.model_copy(update=lifted)})


def parse_config(raw: bytes | None) -> Config:
    """Read the file's bytes, or None where there is no file. Raises UsageError with the line and the fix."""
    if raw is None:
        return Config()
    if len(raw) > MAX_CONFIG_BYTES:
        raise _invalid(1, f"the file is over {MAX_CONFIG_BYTES:,} bytes", "Shorten it.")
    try:
        text = re.sub(r"\r\n?", "\n", raw.decode("utf-8-sig"))
        config = Config.model_validate(tomllib.loads(text))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise _invalid(line, "the text is not UTF-8", "Save the file as UTF-8.") from None
    except RecursionError:
        raise _invalid(1, "its lists or tables nest too deeply", "Flatten them.") from None
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(text, str(error)) from None
    except ValidationError as error:
        raise _value_error(text, error.errors()[0]) from None
    _require_known_names(config, text)
    return config


def _require_known_names(config: Config, text: str) -> None:
    producers = [*config.project, *(f"artifact.{name}" for name in config.artifact)]
    uses: list[tuple[list[str], str, list[str]]] = []
    for name, artifact in config.artifact.items():
        uses.append((["artifact", name, "produced_by"], artifact.produced_by, producers))
        uses += [
            (["artifact", name, "consumed_by"], user, list(config.project)) for user in artifact.consumed_by
        ]
    uses += [(["severity", code], code, [one.name for one in adjustable()]) for code in config.bot.severity]
    agent = config.bot.agent
    for phase, names in agent.models.items():
        uses += [
            (["agent", "models", phase], AgentName.parse(name).backend, agent.backends) for name in names
        ]
    for keys, name, known in uses:
        if name not in known:
            raise _invalid(line_of(text, keys), f"nothing is named {name[:60]!r}", suggest(name, known))


def suggest(name: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(name, known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(known)}."


def _invalid(line: int, cause: str, fix: str) -> UsageError:
    message = f"{CONFIG_PATH} line {line}: {cause}."
    return UsageError(CONFIG_INVALID.finding(message, fix=fix, path=CONFIG_PATH, line=line))


def _syntax_error(text: str, error: str) -> UsageError:
    position = re.search(r"at line (\d+)", error)
    line = int(position[1]) if position else text.rstrip().count("\n") + 1
    fix = (
        'Write each setting once, as key = "text" or key = ["a", "b"], with straight quotes and plain spaces.'
    )
    return _invalid(line, error.partition(" (at ")[0], fix)


_EXPECTED = {
    "tuple_type": 'a list, as in {key} = ["a", "b"]',
    "string_type": 'text in quotes, as in {key} = "a"',
    "dict_type": "a table",
    "model_type": "a table, under a heading such as [bot] or [project.NAME]",
}


def _value_error(text: str, error: ErrorDetails) -> UsageError:
    keys = [part for part in error["loc"] if isinstance(part, str) and part != "[key]"]
    name, key, line = ".".join(keys), keys[-1], line_of(text, keys)
    if error["type"] == "missing":
        return _invalid(line, f"{name} is missing", f'Add {key} = "..." to that table.')
    if error["type"] == "extra_forbidden":
        tables: dict[str, type[Model]] = {
            "probes": Probes,
            "budget": Budget,
            "agent": Agent,
            "roadmap": Roadmaps,
        }
        table = tables.get(keys[-2], Bot)
        return _invalid(line, f"{name} is not a setting", suggest(key, table.model_fields))
    reason = error["msg"].removeprefix("Value error, ")
    expected = _EXPECTED.get(error["type"])
    fix = f"Make it {expected.format(key=key)}." if expected else f"{reason.replace('Input', key, 1)}."
    return _invalid(line, f"{name} cannot be {str(error['input'])[:60]!r}", fix)


def line_of(text: str, keys: list[str]) -> int:
    """tomllib keeps no positions, so follow the key's parts down the file."""
    position = 0
    for key in keys:
        pattern = re.compile(rf"""^(?:[^#\n]*?[\s.\[{{,])??["']?({re.escape(key)})["']?\s*[=.\]]""", re.M)
        if found := pattern.search(text, text.rfind("\n", 0, position) + 1):
            position = found.start(1)
    return text.count("\n", 0, position) + 1
