"""deviatdd's `.deviate/config.toml`, as defaults for what `tdd.toml` leaves out."""

import re
import tomllib
from typing import Any

from pydantic import Field, ValidationError

from bot.rules.config import MAX_CONFIG_BYTES, Agent, Lenient, Profile, line_of, suggest
from bot.rules.findings import UsageError
from bot.rules.model_names import AgentName
from bot.rules.problems import CONFIG_INVALID

DEVIATE_PATH = ".deviate/config.toml"
_PROFILES: dict[str, Profile] = {"full": "full", "fast": "fast", "secure": "secure", "default": "full"}
_PHASES = {"default": "default", "red": "red", "green": "green", "refactor": "refactor", "execute": "direct"}


class _Backend(Lenient):
    backend: str = "pi"
    reasoning_effort: str = ""


class _File(Lenient):
    profile: str | None = None
    models: dict[str, str] = Field(default_factory=dict)
    agent: _Backend = Field(default_factory=_Backend)


def with_deviate_defaults(settings: Agent, raw: bytes | None) -> Agent:
    """`raw` is None where there is no file. Raises UsageError with the line and the fix."""
    # A default model in tdd.toml is a model for every phase.
    has_models = "default" in settings.models
    if raw is None or (has_models and settings.profile):
        return settings
    file, text = _parse(raw)
    models = settings.models if has_models else _models(file, text, settings)
    return settings.model_copy(update={"models": models, "profile": settings.profile or _profile(file, text)})


def _parse(raw: bytes) -> tuple[_File, str]:
    if len(raw) > MAX_CONFIG_BYTES:
        raise _invalid(1, f"the file is over {MAX_CONFIG_BYTES:,} bytes", "Shorten it.")
    try:
        text = re.sub(r"\r\n?", "\n", raw.decode("utf-8-sig"))
        return _File.model_validate(tomllib.loads(text)), text
    except ValidationError as error:
        keys = [str(key) for key in error.errors()[0]["loc"]]
        kind = f"a table, under [{keys[0]}]" if keys in (["models"], ["agent"]) else "text in quotes"
        raise _invalid(
            line_of(text, keys), f"{'.'.join(keys)[:60]} has the wrong type", f"Make it {kind}."
        ) from None
    except (ValueError, RecursionError) as error:
        position = re.search(r"at line (\d+)", str(error))
        fix = 'Save it as UTF-8, and write each setting once, as key = "text".'
        raise _invalid(int(position[1]) if position else 1, "this is not TOML in UTF-8", fix) from None


def _profile(file: _File, text: str) -> Profile | None:
    name = (file.profile or "").strip().lower()
    if name and name not in _PROFILES:
        raise _invalid(
            line_of(text, ["profile"]), f"no profile is named {name[:60]!r}", suggest(name, _PROFILES)
        )
    return _PROFILES.get(name)


def _models(file: _File, text: str, settings: Agent) -> dict[Any, tuple[str, ...]]:
    backend, effort = file.agent.backend, file.agent.reasoning_effort.strip()
    if backend not in settings.backends:
        fix = (
            f"Use one of: {', '.join(settings.backends)}. Or, in tdd.toml, set a default under "
            "[bot.agent.models], or give this backend's command line under [bot.agent.commands]."
        )
        raise _invalid(line_of(text, ["agent", "backend"]), f"there is no backend {backend[:60]!r} here", fix)
    models: dict[Any, tuple[str, ...]] = {"default": (backend,)}
    for key, model in file.models.items():
        phase = _PHASES.get(key.lower())
        if not phase or not model or phase in settings.models or backend == "claude":
            continue
        name = f"{backend}:{model}" + (f"#{effort}" if effort and backend == "codex" else "")
        try:
            models[phase] = (str(AgentName.parse(name)),)
        except ValueError as error:
            fix = "Correct the model's name or the reasoning_effort."
            raise _invalid(
                line_of(text, ["models", key]), f"{name[:60]!r} cannot be used: {error}", fix
            ) from None
    return models | settings.models


def _invalid(line: int, cause: str, fix: str) -> UsageError:
    message = f"{DEVIATE_PATH} line {line}: {cause}."
    return UsageError(CONFIG_INVALID.finding(message, fix=fix, path=DEVIATE_PATH, line=line))
