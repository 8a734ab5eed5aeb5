"""What GitHub tells the App about itself."""

from pydantic import BaseModel

from bot.github.client import App
from bot.github.place import unless_missing


class Installation(BaseModel):
    id: int
    permissions: dict[str, str]
    events: list[str]
    suspended_at: str | None = None


class Attempt(BaseModel):
    """To deliver a webhook. Which repository it was about is left out."""

    delivered_at: str
    status_code: int


def slug(app: App) -> str:
    return str(app.api.get("/app")["slug"])


def installation_on(app: App, repository: str) -> Installation | None:
    with unless_missing():
        return Installation.model_validate(app.api.get(f"/repos/{repository}/installation"))
    return None


def webhook_url(app: App) -> str | None:
    with unless_missing():
        return str(app.api.get("/app/hook/config").get("url", ""))
    return None


def latest_attempt(app: App) -> Attempt | None:
    return next(map(Attempt.model_validate, app.api.get("/app/hook/deliveries", per_page=1)), None)
