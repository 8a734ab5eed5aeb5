"""The operator's settings for models, from the environment or `.env`. No repository can change them."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, Json, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from bot.rules.model import Model
from bot.rules.model_names import FAMILIES, PROVIDER, parse_name

PREFIX = "TDDBOT_"
VENDORS = ("anthropic", "openai", "google")


class BadModelSettings(Exception):
    pass


def _web_address(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or parts.query or parts.username:
        raise ValueError("not an http or https address without a login or a query")
    return url.strip().rstrip("/")


def _header_value(key: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]+", text := key.get_secret_value().strip()):
        raise ValueError("not one word of ASCII")
    return SecretStr(text)


def _server_name(name: str) -> str:
    if name in VENDORS or not re.fullmatch(PROVIDER, name):
        raise ValueError("its name must be of letters, digits and _, and not a vendor's")
    return name


def _known_family(family: str) -> str:
    if family not in FAMILIES:
        raise ValueError(f"a family is not one of {', '.join(FAMILIES)}")
    return family


def _listed(text: str) -> str:
    parse_name(text)
    return text


Url = Annotated[str, AfterValidator(_web_address)]
Key = Annotated[SecretStr, AfterValidator(_header_value)]
Name = Annotated[str, AfterValidator(lambda text: parse_name(text).name)]
Family = Annotated[str, AfterValidator(_known_family)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Names = Annotated[
    tuple[Annotated[str, AfterValidator(_listed)], ...],
    NoDecode,
    BeforeValidator(lambda text: text.replace(",", " ").split()),
]


class Host(Model):
    """Where a provider's models are served."""

    url: Url
    key: Key | None = None
    output: Literal["schema", "json", "text"] = "schema"
    """The most that it can hold a reply to."""
    context_tokens: int | None = Field(default=None, gt=0)
    output_tokens: int = Field(default=8192, gt=0)

    @model_validator(mode="after")
    def _room_for_a_prompt(self) -> Self:
        if self.context_tokens and self.context_tokens <= self.output_tokens:
            raise ValueError("OUTPUT_TOKENS leaves no room for a prompt in CONTEXT_TOKENS, so set it lower")
        return self


_KEY = "the vendor's API key"
_URL = "the address of a gateway, or leave it out"
_NAMES = "models in order, as in anthropic:claude-sonnet-5-5#high,local:qwen3"
_SERVERS = f"a server, as in {PREFIX}MODEL_SERVERS__LOCAL__URL=http://localhost:8080/v1"


class ModelSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        env_nested_delimiter="__",
        extra="ignore",
    )

    anthropic_api_key: Key | None = Field(default=None, description=_KEY)
    anthropic_base_url: Url = Field(default="https://api.anthropic.com", description=_URL)
    openai_api_key: Key | None = Field(default=None, description=_KEY)
    openai_base_url: Url = Field(default="https://api.openai.com/v1", description=_URL)
    google_api_key: Key | None = Field(default=None, description=_KEY)
    google_base_url: Url = Field(default="https://generativelanguage.googleapis.com", description=_URL)
    model_servers: dict[Annotated[str, AfterValidator(_server_name)], Host] = Field(
        default={}, description=_SERVERS
    )
    model_families: Annotated[Json[dict[Name, Family]], NoDecode] = Field(
        default={}, validate_default=False, description='JSON such as {"local:tuned": "meta"}'
    )
    model_prices: Annotated[Json[dict[Name, tuple[Dollars, Dollars]]], NoDecode] = Field(
        default={},
        validate_default=False,
        description='dollars for a million tokens in and out, as JSON such as {"local:tuned": [0.2, 0.6]}',
    )
    writers: Names = Field(default=(), validate_default=False, description=_NAMES)
    judges: Names = Field(default=(), validate_default=False, description=_NAMES)
    reviewers: Names = Field(default=(), validate_default=False, description=_NAMES)
    model_seconds: float = Field(default=300, gt=0, le=3600, description="the seconds that one call may take")
    model_output_tokens: int = Field(default=32_000, gt=0, description="the most tokens of a vendor's reply")
    data_dir: Path = Field(default=Path("data"), description="a folder for the database")

    @property
    def hosts(self) -> dict[str, Host]:
        """Every provider that is set up."""
        vendors = {
            vendor: Host(
                url=getattr(self, f"{vendor}_base_url"), key=key, output_tokens=self.model_output_tokens
            )
            for vendor in VENDORS
            if (key := getattr(self, f"{vendor}_api_key"))
        }
        return vendors | self.model_servers


def read_model_settings() -> ModelSettings:
    """Raises BadModelSettings with a line for each fault. No value is quoted, since it may be a secret."""
    try:
        return ModelSettings()
    except SettingsError:
        lines = [f"{PREFIX}MODEL_SERVERS: cannot be read. Set it to {_SERVERS}."]
    except ValidationError as error:
        lines = []
        for fault in error.errors():
            field = str(fault["loc"][0])
            path = fault["loc"] if field == "model_servers" else [field]
            name = "__".join(str(part) for part in path if part != "[key]")
            cause = "not set" if fault["type"] == "missing" else fault["msg"].removeprefix("Value error, ")
            fix = f"Set it to {ModelSettings.model_fields[field].description}."
            lines.append(
                f"{PREFIX}{name.upper()}: {cause}. {fix if name == field else 'See docs/models.md.'}"
            )
    raise BadModelSettings("\n".join(lines))
