"""The agents that work with many vendors. A model is written as they write it: `vendor/model`."""

import json
from collections.abc import Mapping

from bot.rules.model_names import AgentName
from bot.runner.agent.backends.base import Backend, Call, Reading, Request, Vendor, events, from_npm, option

_ANTHROPIC = Vendor(("ANTHROPIC_API_KEY",), ("ANTHROPIC_BASE_URL",))
_OPENAI = Vendor(("OPENAI_API_KEY",), ("OPENAI_BASE_URL",))
_GOOGLE = Vendor(("GEMINI_API_KEY",))
_OPENROUTER = Vendor(("OPENROUTER_API_KEY",))
_BY_NAME = {
    "anthropic": _ANTHROPIC,
    "openai": _OPENAI,
    "google": _GOOGLE,
    "gemini": _GOOGLE,
    "openrouter": _OPENROUTER,
}


class _AnyVendor(Backend):
    vendors = (_ANTHROPIC, _OPENAI, _GOOGLE, _OPENROUTER)

    def vendors_for(self, agent: AgentName) -> tuple[Vendor, ...]:
        """A vendor that is not listed gets none of the usual keys."""
        prefix, slash, _ = (agent.model or "").partition("/")
        if vendor := _BY_NAME.get(prefix if slash else agent.family or ""):
            return (vendor,)
        return () if slash else self.vendors


class Aider(_AnyVendor):
    program = "aider"
    install = "pipx install aider-chat==0.86.2"
    droppings = ("/.aider*",)

    def call(self, request: Request) -> Call:
        agent = request.agent
        arguments = ["--message-file", str(request.prompt_file), "--yes-always", "--no-pretty", "--no-stream"]
        arguments += ["--no-auto-commits", "--no-dirty-commits", "--no-gitignore", "--no-detect-urls"]
        arguments += ["--no-check-update", "--no-show-release-notes", "--no-show-model-warnings"]
        # The file is written with analytics off too.
        arguments += ["--no-analytics", "--analytics-log", str(request.record_file)]
        return Call(
            [*arguments, *option("--model", agent.model), *option("--reasoning-effort", agent.effort)]
        )

    def read(self, output: str, record: str) -> Reading:
        reading = Reading(said=output, has_failed=True)
        for event in events(record):
            if event["event"].text == "message_send_starting":
                reading.has_failed = True
            elif event["event"].text == "message_send":
                usage, reading.has_failed = event["properties"], False
                reading.input_tokens += usage.count("prompt_tokens")
                reading.output_tokens += usage.count("completion_tokens")
                reading.dollars = usage["total_cost"].amount or None
        return reading


class Opencode(_AnyVendor):
    program = "opencode"
    install = from_npm("opencode-ai", "1.19.5", needs_script=True)

    def call(self, request: Request) -> Call:
        agent, variables = request.agent, request.variables
        addresses = _addresses(variables)
        if "anthropic" in addresses:
            # Anthropic's own clients add this, so the variable goes without it.
            addresses["anthropic"] = addresses["anthropic"].rstrip("/").removesuffix("/v1") + "/v1"
        providers = {name: {"options": {"baseURL": url}} for name, url in addresses.items()}
        settings = {"autoupdate": False, "share": "disabled", "snapshot": False, "provider": providers}
        env = {"OPENCODE_CONFIG_CONTENT": json.dumps(settings), "OPENCODE_DISABLE_PROJECT_CONFIG": "1"}
        if key := variables.get("GEMINI_API_KEY"):
            env["GOOGLE_GENERATIVE_AI_API_KEY"] = key
        # With no title, it would pay a model to write one.
        arguments = ["run", "--format", "json", "--auto", "--title", "tddbot"]
        return Call([*arguments, *option("--model", agent.model), *option("--variant", agent.effort)], env)

    def read(self, output: str, record: str) -> Reading:
        reading, dollars = Reading(has_failed=True), 0.0
        for event in events(output):
            part = event["part"]
            if event["type"].text == "text":
                reading.said = part["text"].text
            elif event["type"].text == "error":
                reading.said = event["error"]["data"]["message"].text or event["error"]["name"].text
                reading.has_failed = True
            elif event["type"].text == "step_finish":
                tokens, reading.has_failed = part["tokens"], False
                reading.input_tokens += tokens.count("input") + tokens["cache"].count("read", "write")
                reading.output_tokens += tokens.count("output", "reasoning")
                dollars += part["cost"].amount or 0
        # It gives 0 for a model whose price it does not know.
        reading.dollars = dollars or None
        return reading


class Pi(_AnyVendor):
    program = "pi"
    install = from_npm("@earendil-works/pi-coding-agent", "1.12.0")

    def call(self, request: Request) -> Call:
        agent = request.agent
        providers = {name: {"baseUrl": url} for name, url in _addresses(request.variables).items()}
        arguments = ["--print", "--mode", "json", "--no-session", "--offline", "--no-approve"]
        arguments += ["--no-context-files", *option("--model", agent.model)]
        return Call(
            [*arguments, *option("--thinking", "off" if agent.effort == "none" else agent.effort)],
            {"PI_CODING_AGENT_DIR": str(request.folder), "PI_TELEMETRY": "0"},
            {"models.json": json.dumps({"providers": providers})},
        )

    def read(self, output: str, record: str) -> Reading:
        reading, dollars = Reading(has_failed=True), 0.0
        for event in events(output):
            message = event["message"]
            if event["type"].text == "message_end" and message["role"].text == "assistant":
                words = "".join(part["text"].text for part in message["content"])
                reading.said = message["errorMessage"].text or words or reading.said
                reading.has_failed = message["stopReason"].text in ("error", "aborted")
                reading.input_tokens += message["usage"].count("input", "cacheRead", "cacheWrite")
                reading.output_tokens += message["usage"].count("output")
                dollars += message["usage"]["cost"]["total"].amount or 0
        reading.dollars = dollars or None
        return reading


def _addresses(variables: Mapping[str, str]) -> dict[str, str]:
    """Each base URL that is set, by its vendor."""
    pairs = ((name, variable) for name, vendor in _BY_NAME.items() for variable in vendor.addresses)
    return {name: variables[variable] for name, variable in pairs if variable in variables}
