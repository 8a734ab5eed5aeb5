"""The agents that model makers publish, each for its own vendor."""

import json

from bot.runner.agent.backends.base import Backend, Call, Event, Reading, Request, Vendor, events, option


class Claude(Backend):
    program = "claude"
    install = "npm install --global @anthropic-ai/claude-code@2.1.358"
    vendors = (
        Vendor(
            ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"), ("ANTHROPIC_BASE_URL",)
        ),
    )
    droppings = (".claude/settings.local.json",)

    def call(self, request: Request) -> Call:
        agent = request.agent
        effort = "low" if agent.effort in ("none", "minimal") else agent.effort
        arguments = ["--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence"]
        arguments += ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
        # The checkout's own settings could start hooks, or send the key to another address.
        arguments += ["--setting-sources", "", "--strict-mcp-config"]
        quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
        return Call(
            [*arguments, *option("--model", agent.model), *option("--effort", effort)],
            dict.fromkeys(quiet, "1"),
        )

    def read(self, output: str, record: str) -> Reading:
        reading, usages = Reading(has_failed=True), dict[str, Event]()
        for event in events(output):
            if event["type"].text == "assistant":
                # Each block of a message repeats that message's usage.
                usages[event["message"]["id"].text] = event["message"]["usage"]
                reading.said = (
                    "".join(part["text"].text for part in event["message"]["content"]) or reading.said
                )
            elif event["type"].text == "result":
                usages = {"": event["usage"]}
                reading.said = event["result"].text or reading.said
                reading.has_failed, reading.dollars = bool(event["is_error"]), event["total_cost_usd"].amount
        inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        reading.input_tokens = sum(usage.count(*inputs) for usage in usages.values())
        reading.output_tokens = sum(usage.count("output_tokens") for usage in usages.values())
        return reading


class Codex(Backend):
    program = "codex"
    install = "npm install --global @openai/codex@0.177.4"
    vendors = (Vendor(("OPENAI_API_KEY", "CODEX_API_KEY"), ("OPENAI_BASE_URL",)),)

    def call(self, request: Request) -> Call:
        agent, variables = request.agent, request.variables
        settings = {
            "model_reasoning_effort": agent.effort,
            "openai_base_url": variables.get("OPENAI_BASE_URL"),
            "analytics.enabled": False,
            "check_for_update_on_startup": False,
        }
        # Its own sandbox is not needed inside the job's.
        arguments = ["exec", "--json", "--sandbox", "danger-full-access", *option("--model", agent.model)]
        for name, value in settings.items():
            arguments += option("--config", None if value is None else f"{name}={json.dumps(value)}")
        key = variables.get("CODEX_API_KEY") or variables.get("OPENAI_API_KEY", "")
        return Call([*arguments, "-"], {"CODEX_API_KEY": key})

    def read(self, output: str, record: str) -> Reading:
        reading = Reading(has_failed=True)
        for event in events(output):
            if event["item"]["type"].text == "agent_message":
                reading.said = event["item"]["text"].text
            elif event["type"].text == "turn.failed":
                reading.said, reading.has_failed = event["error"]["message"].text, True
            elif event["type"].text == "turn.completed":
                reading.has_failed = False
                reading.input_tokens += event["usage"].count("input_tokens")
                reading.output_tokens += event["usage"].count("output_tokens")
        return reading
