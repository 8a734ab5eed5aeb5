"""The agents that model makers publish, each for its own vendor."""

import json

from bot.runner.agent.backends.base import (
    Backend,
    Call,
    Event,
    Reading,
    Request,
    Vendor,
    events,
    from_npm,
    option,
)

_CLAUDE_INPUTS = (
    *("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"),
    *("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens"),
)


class Claude(Backend):
    program = "claude"
    install = from_npm("@anthropic-ai/claude-code", "2.1.358", needs_script=True)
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
        totals: list[Event] = []
        for event in events(output):
            if event["type"].text == "assistant":
                # Each block of a message repeats that message's usage.
                usages[event["message"]["id"].text] = event["message"]["usage"]
                reading.said = (
                    "".join(part["text"].text for part in event["message"]["content"]) or reading.said
                )
            elif event["type"].text == "result":
                totals = list(event["modelUsage"])
                reading.said = event["result"].text or reading.said
                reading.has_failed, reading.dollars = bool(event["is_error"]), event["total_cost_usd"].amount
        # The totals count its subagents too, but come only at the end.
        for usage in totals or usages.values():
            reading.input_tokens += usage.count(*_CLAUDE_INPUTS)
            reading.output_tokens += usage.count("output_tokens", "outputTokens")
        return reading


class Codex(Backend):
    program = "codex"
    install = from_npm("@openai/codex", "0.177.4")
    vendors = (Vendor(("OPENAI_API_KEY", "CODEX_API_KEY"), ("OPENAI_BASE_URL",)),)

    def call(self, request: Request) -> Call:
        agent, variables = request.agent, request.variables
        settings: dict[str, object] = {
            "model_reasoning_effort": agent.effort,
            # The prompt has the default branch's AGENTS.md already.
            "project_doc_max_bytes": 0,
            "approval_policy": "never",
            "analytics.enabled": False,
            "check_for_update_on_startup": False,
        }
        if url := variables.get("OPENAI_BASE_URL"):
            # As a provider of its own, since a gateway seldom has the WebSocket that OpenAI's is tried on.
            provider = {
                "name": "gateway",
                "base_url": url,
                "env_key": "CODEX_API_KEY",
                "wire_api": "responses",
            }
            settings |= {f"model_providers.gateway.{name}": value for name, value in provider.items()}
            settings["model_provider"] = "gateway"
        lines = [f"{name} = {json.dumps(value)}\n" for name, value in settings.items() if value is not None]
        # The job's sandbox takes the place of its own.
        arguments = ["exec", "--json", "--strict-config", "--sandbox", "danger-full-access"]
        key = variables.get("CODEX_API_KEY") or variables.get("OPENAI_API_KEY", "")
        return Call(
            [*arguments, *option("--model", agent.model), "-"],
            {"CODEX_API_KEY": key, "CODEX_HOME": str(request.folder)},
            {"config.toml": "".join(lines)},
        )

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


class Gemini(Backend):
    program = "gemini"
    install = from_npm("@google/gemini-cli", "0.72.0")
    vendors = (Vendor(("GEMINI_API_KEY",), ("GOOGLE_GEMINI_BASE_URL",)),)

    def call(self, request: Request) -> Call:
        agent = request.agent
        settings: dict[str, object] = {
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        if agent.effort:
            # It has no flag for this. Its settings for every Gemini 3 model extend that alias.
            level = {"none": "minimal", "xhigh": "high", "max": "high"}.get(agent.effort, agent.effort)
            config = {"generateContentConfig": {"thinkingConfig": {"thinkingLevel": level.upper()}}}
            override = {"match": {"model": "chat-base-3"}, "modelConfig": config}
            settings["modelConfigs"] = {"customOverrides": [override]}
        arguments = ["--output-format", "stream-json", "--approval-mode", "yolo", "--skip-trust"]
        return Call(
            [*arguments, *option("--model", agent.model)],
            {"GEMINI_CLI_HOME": str(request.folder)},
            {".gemini/settings.json": json.dumps(settings)},
        )

    def read(self, output: str, record: str) -> Reading:
        reading, words = Reading(has_failed=True), list[str]()
        for event in events(output):
            if event["type"].text == "tool_use":
                reading.said, words = "".join(words) or reading.said, []
            elif event["role"].text == "assistant":
                words.append(event["content"].text)
            elif event["type"].text == "result":
                reading.has_failed = event["status"].text != "success"
                words = [event["error"]["message"].text] if event["error"] else words
                reading.input_tokens = event["stats"].count("input_tokens")
                # The model's thoughts are in the total alone.
                reading.output_tokens = max(event["stats"].count("total_tokens") - reading.input_tokens, 0)
        reading.said = "".join(words) or reading.said
        return reading
