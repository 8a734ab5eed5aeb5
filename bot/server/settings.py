"""The server's settings, from the environment or `.env`."""

from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pydantic import AfterValidator, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from bot.server.phones import read_phone_book

PREFIX = "TDDBOT_"
CREDENTIALS_FILE = "app.env"
"""In the data folder. Set-up writes it."""
CALLBACK_PATH = "/sign-in/done"
"""Where GitHub sends people back to the dashboard."""
_CREDENTIALS = {"app_id", "private_key", "webhook_secret"}
_PUBLIC_URL = "where GitHub reaches this server, as in https://tddbot.example.com"
_S = TypeVar("_S", bound="StoreSettings")


class BadSettings(Exception):
    pass


class NoCredentials(BadSettings):
    """None of the three is set, so the App has yet to be registered."""


def web_address(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.username:
        raise ValueError("not an http or https address")
    return url.strip().rstrip("/")


WebAddress = Annotated[str, AfterValidator(web_address)]


class StoreSettings(BaseSettings):
    """Enough to reach the ledger."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
    )

    data_dir: Path = Field(default=Path("data"), description="a folder for the database")
    database_url: SecretStr | None = Field(
        default=None, description="sqlite:///PATH or postgresql+psycopg://USER@HOST/NAME"
    )

    @field_validator("database_url")
    @classmethod
    def _database_address(cls, url: SecretStr | None) -> SecretStr | None:
        try:
            if url is None or make_url(url.get_secret_value()).get_backend_name() in ("sqlite", "postgresql"):
                return url
        except (ArgumentError, ValueError):
            pass
        raise ValueError("not the address of a SQLite or PostgreSQL database")

    @property
    def database(self) -> str:
        return (
            self.database_url.get_secret_value()
            if self.database_url
            else f"sqlite:///{self.data_dir.resolve()}/tddbot.db"
        )


class SiteSettings(StoreSettings):
    """Enough to register the App."""

    public_url: WebAddress | None = Field(default=None, description=_PUBLIC_URL)
    github_api_url: WebAddress = Field(
        default="https://api.github.com", description="https://HOST/api/v3 for Enterprise Server"
    )


class Settings(SiteSettings):
    app_id: int = Field(gt=0, description="the number at the top of the App's settings page")
    private_key: SecretStr = Field(description="the text of the App's .pem file")
    webhook_secret: SecretStr = Field(description="the secret of the App's webhook")
    public_url: WebAddress = Field(description=_PUBLIC_URL)
    client_id: str | None = Field(None, description="the Client ID on the App's settings page")
    client_secret: SecretStr | None = Field(None, description="a client secret from the App's settings page")
    oidc_issuer: WebAddress | None = Field(None, description="the `iss` of your Actions runs' OIDC tokens")
    sweep_seconds: float = Field(120, ge=1, description="the seconds between looks for missed webhooks")
    daily_minutes: float = Field(
        1200, gt=0, description="the minutes a day in which models may work for one installation"
    )
    daily_tokens: int = Field(20_000_000, gt=0, description="the tokens a day for one installation")
    daily_dollars: float = Field(50, gt=0, description="the dollars a day for one installation")
    phones: SecretStr = Field(
        SecretStr(""),
        description="LOGIN=APPRISE_URL pairs with spaces between, as in olivia=ntfys://HOST/TOPIC",
    )

    @field_validator("private_key")
    @classmethod
    def _readable_key(cls, key: SecretStr) -> SecretStr:
        # Many hosts take only one-line variables.
        text = key.get_secret_value().replace("\\n", "\n").strip()
        try:
            loaded = load_pem_private_key(text.encode(), None, unsafe_skip_rsa_key_validation=True)
        except (ValueError, TypeError):
            loaded = None
        if not isinstance(loaded, RSAPrivateKey):
            raise ValueError("not an RSA key in PEM form")
        return SecretStr(text)

    @field_validator("phones")
    @classmethod
    def _reachable_phones(cls, pairs: SecretStr) -> SecretStr:
        read_phone_book(pairs.get_secret_value())
        return pairs

    @property
    def phone_book(self) -> dict[str, list[str]]:
        return read_phone_book(self.phones.get_secret_value())


def read_settings(kind: type[_S]) -> _S:
    """Raises BadSettings with a line for each fault. No value is quoted, since it may be a secret."""
    try:
        sources: dict[str, Any] = {"_env_file": (StoreSettings().data_dir / CREDENTIALS_FILE, ".env")}
        return kind(**sources)
    except UnicodeDecodeError:
        raise BadSettings(f".env or {CREDENTIALS_FILE} cannot be read as text. Save it as UTF-8.") from None
    except ValidationError as error:
        lines = []
        for fault in error.errors():
            name = str(fault["loc"][0])
            cause = "not set" if fault["type"] == "missing" else fault["msg"].removeprefix("Value error, ")
            lines.append(f"{PREFIX}{name.upper()}: {cause}. Set it to {kind.model_fields[name].description}.")
        missing = {fault["loc"][0] for fault in error.errors() if fault["type"] == "missing"}
        raise (NoCredentials if missing >= _CREDENTIALS else BadSettings)("\n".join(lines)) from None
