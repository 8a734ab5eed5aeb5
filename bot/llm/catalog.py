"""Which models can be used, by the operator's settings and the last `tddbot models refresh`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from bot.llm.settings import PREFIX, VENDORS, BadModelSettings, Host, ModelSettings, read_model_settings
from bot.rules.model import Model
from bot.rules.model_names import Effort, family_of, parse_name
from bot.rules.probes.answers import Role

DEFAULTS = ("anthropic:claude-sonnet-5-5", "openai:gpt-6.1-sol", "google:gemini-3.8-flash")
"""For a role that the operator has given no list: those of them whose vendor has a key."""


@dataclass(frozen=True)
class Choice:
    provider: str
    model: str
    effort: Effort | None
    family: str
    host: Host = field(repr=False)
    price: tuple[float, float] | None
    """As the operator declared it."""
    seconds: float

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"


class Reach(Model):
    """What each provider last said that it serves."""

    models: dict[str, tuple[str, ...]]


class Catalog:
    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self.hosts = settings.hosts
        self.reach = _read_reach(self.reach_file)

    @classmethod
    def from_settings(cls) -> Self:
        """Raises BadModelSettings. With no settings at all, the catalog has no choices."""
        return cls(read_model_settings())

    @property
    def reach_file(self) -> Path:
        return self.settings.data_dir / "models.json"

    def choices(self, role: Role, wanted: Sequence[str] = ()) -> list[Choice]:
        found = [self.resolve(text) for text in dict.fromkeys(wanted or self.default(role))]
        return [each for each in found if isinstance(each, Choice)]

    def unusable(self, role: Role, wanted: Sequence[str] = ()) -> list[str]:
        found = [self.resolve(text) for text in dict.fromkeys(wanted or self.default(role))]
        return [each for each in found if isinstance(each, str)]

    def default(self, role: Role) -> tuple[str, ...]:
        listed: tuple[str, ...] = getattr(self.settings, f"{role}s")
        return listed or tuple(name for name in DEFAULTS if parse_name(name).provider in self.hosts)

    def family(self, name: str) -> str | None:
        return self.settings.model_families.get(name) or family_of(parse_name(name).model)

    def named(self) -> set[str]:
        """The models that the operator has named or that a provider has listed."""
        settings = self.settings
        lists = (*self.default("writer"), *self.default("judge"), *self.default("reviewer"))
        served = {f"{provider}:{model}" for provider in self.hosts for model in self.reach.get(provider, ())}
        return (
            {parse_name(text).name for text in lists}
            | served
            | {*settings.model_families, *settings.model_prices}
        )

    def resolve(self, text: str) -> Choice | str:
        """The choice, or why there is none."""
        try:
            parsed = parse_name(text)
        except ValueError as error:
            return f"{text[:80]!r} cannot be used: {error}. Copy a name from `tddbot models list`."
        provider, name, settings = parsed.provider, parsed.name, self.settings
        if not (host := self.hosts.get(provider)):
            setting = f"{provider}_api_key" if provider in VENDORS else f"model_servers__{provider}__url"
            return f"{name} has no provider on this server. The operator can set {PREFIX}{setting.upper()}."
        # Some servers answer to any name, so a repository could pass one model off as several families.
        if provider not in VENDORS and name not in self.named():
            return (
                f"{name} is not known to be served by {provider}. "
                "The operator can run `tddbot models refresh`, then restart the server."
            )
        if not (family := self.family(name)):
            return f"{name} is of no known family. The operator can declare it in {PREFIX}MODEL_FAMILIES."
        return Choice(*parsed, family, host, settings.model_prices.get(name), settings.model_seconds)


def _read_reach(path: Path) -> dict[str, tuple[str, ...]]:
    try:
        return Reach.model_validate_json(path.read_bytes()).models
    except FileNotFoundError:
        return {}
    except (OSError, ValueError):
        raise BadModelSettings(
            f"{path} cannot be read. Check {PREFIX}DATA_DIR, or delete it and run `tddbot models refresh`."
        ) from None
