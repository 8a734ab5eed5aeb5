"""GitHub's manifest flow: what is sent to it, and keeping what it sends back."""

import json
import os
from dataclasses import dataclass
from importlib.resources import files
from urllib.parse import quote

import yaml

from bot.github.client import as_nobody, web_url_of
from bot.server.settings import CALLBACK_PATH, CREDENTIALS_FILE, PREFIX, SiteSettings


@dataclass(frozen=True)
class Registration:
    settings: SiteSettings
    public_url: str
    organisation: str

    def address(self, state: str) -> str:
        owner = f"/organizations/{quote(self.organisation, safe='')}" if self.organisation else ""
        return f"{web_url_of(self.settings.github_api_url)}{owner}/settings/apps/new?state={state}"

    def manifest(self, come_back_to: str) -> str:
        addresses = {
            "url": self.public_url,
            "hook_attributes": {"url": f"{self.public_url}/webhook"},
            "redirect_url": come_back_to,
            "callback_urls": [self.public_url + CALLBACK_PATH],
        }
        return json.dumps(
            yaml.safe_load(files("bot.server.setup").joinpath("app.yml").read_bytes()) | addresses
        )

    def finish(self, code: str) -> str:
        """Where to install the App. GitHub gives its key only once, so the file is opened first."""
        self.settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.settings.data_dir / CREDENTIALS_FILE
        # Whatever it holds is kept, since a later line wins.
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "a") as file:
            os.fchmod(file.fileno(), 0o600)
            api = as_nobody(self.settings.github_api_url)
            app = api.request("POST", f"/app-manifests/{quote(code, safe='')}/conversions").json()
            kept = {
                "APP_ID": app["id"],
                "PRIVATE_KEY": app["pem"],
                "WEBHOOK_SECRET": app["webhook_secret"],
                "CLIENT_ID": app["client_id"],
                "CLIENT_SECRET": app["client_secret"],
                "PUBLIC_URL": self.public_url,
            }
            file.write("\n" * bool(file.tell()))
            file.writelines(f"{PREFIX}{name}={json.dumps(value)}\n" for name, value in kept.items())
            file.flush()
            os.fsync(file.fileno())
        return f"{app['html_url']}/installations/new"
