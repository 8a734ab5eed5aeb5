"""Which of the workflow's variables the agent alone gets, and finding their text in what leaves the job."""

import base64
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from bot.rules.agent.jobs import AgentOrder
from bot.rules.agent.problems import AGENT_KEY_MISSING
from bot.rules.config import AGENT_WORKFLOW_PATH
from bot.rules.findings import CannotJudge
from bot.runner.agent.backends import BUILT_IN
from bot.runner.agent.backends.base import Backend
from bot.runner.job.variables import Variables, pick, secrets_in

_VENDORS = {vendor for backend in BUILT_IN.values() for vendor in backend.vendors}
_ADDRESSES = {name for vendor in _VENDORS for name in vendor.addresses}
_RESERVED = {name for vendor in _VENDORS for name in vendor.keys} | _ADDRESSES


@dataclass(frozen=True)
class Keys:
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def granted(cls, order: AgentOrder, backend: Backend, environment: Mapping[str, str]) -> Self:
        # Actions gives an empty text for a secret that does not exist.
        present = {name: value for name, value in environment.items() if value.strip()}
        vendors, own = backend.vendors_for(order.agent), order.config.bot.agent.env
        keys = [name for vendor in vendors for name in vendor.keys]
        unset = [*(keys if present.keys().isdisjoint(keys) else ()), *(n for n in own if n not in present)]
        if unset:
            name = unset[0]
            fix = (
                f"Run `gh secret set {name}`, and check that the last step of {AGENT_WORKFLOW_PATH} has "
                f"`{name}: ${{{{ secrets.{name} }}}}` under `env`."
            )
            raise CannotJudge(AGENT_KEY_MISSING.finding(f"{order.agent.backend} has no {name}.", fix=fix))
        usual = [*keys, *(name for vendor in vendors for name in vendor.addresses)]
        return cls(pick([name for name in (*usual, *own) if name in present], present))

    def withheld_from(self, variables: Variables) -> Variables:
        """Even where `env` or `install_env` under [bot] names one."""
        hidden = {*_RESERVED, *self.variables}
        tests, install = (
            {name: value for name, value in granted.items() if name not in hidden}
            for granted in (variables.tests, variables.install)
        )
        return Variables(tests, install)

    def are_in(self, content: bytes) -> bool:
        return bool(self._pattern.search(content.decode("latin-1")))

    def mask(self, text: str) -> str:
        return self._pattern.sub("***", text)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        values = [value.strip() for name, value in self.variables.items() if name not in _ADDRESSES]
        forms = {"".join(form.split()) for secret in secrets_in(values) for form in _forms(secret)}
        # Encoders wrap their lines, and put spaces between bytes.
        spread = (r"\s*".join(map(re.escape, form)) for form in sorted(forms, key=len, reverse=True) if form)
        return re.compile("|".join(spread) or "(?!)")


def _forms(secret: str) -> Iterator[str]:
    data = secret.encode(errors="surrogateescape")
    yield from (secret, data.decode("latin-1"), data.hex(), data.hex().upper())
    # In a longer text, a secret may start at any of the three places in a group of base 64.
    for lead in range(3):
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            yield encode(bytes(lead) + data).decode()[(lead * 8 + 5) // 6 : (lead + len(data)) * 8 // 6]
