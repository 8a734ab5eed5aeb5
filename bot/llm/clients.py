"""Each provider's own client library. Importing this takes seconds, so it waits for the first call."""

import logging
from collections.abc import AsyncIterator
from typing import Any

from pydantic_ai.models import Model
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import Provider

from bot.llm.catalog import Choice
from bot.llm.settings import Host


def provider_for(name: str, host: Host) -> Provider[Any]:
    # Given no key, a client would send whichever it finds in the environment.
    key = host.key.get_secret_value() if host.key else "none"
    provider: Provider[Any]
    if name == "anthropic":
        from pydantic_ai.providers.anthropic import AnthropicProvider

        provider = AnthropicProvider(api_key=key, base_url=host.url)
    elif name == "google":
        from pydantic_ai.providers.google import GoogleProvider

        provider = GoogleProvider(api_key=key, base_url=host.url)
    else:
        from pydantic_ai.providers.openai import OpenAIProvider

        provider = OpenAIProvider(api_key=key, base_url=host.url)
    # At lower levels these log whole requests, probes and all.
    for library in ("anthropic", "openai", "google_genai"):
        logging.getLogger(library).setLevel(logging.ERROR)
    return provider


def model_for(choice: Choice) -> Model:
    provider = provider_for(choice.provider, choice.host)
    if choice.provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel

        return AnthropicModel(choice.model, provider=provider)
    if choice.provider == "google":
        from pydantic_ai.models.google import GoogleModel

        return GoogleModel(choice.model, provider=provider)
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIResponsesModelSettings

    if choice.provider == "openai":
        unstored = OpenAIResponsesModelSettings(openai_store=False)
        return OpenAIResponsesModel(choice.model, provider=provider, settings=unstored)
    profile = OpenAIModelProfile(
        supports_json_schema_output=choice.host.output == "schema",
        supports_json_object_output=choice.host.output != "text",
        supports_thinking=True,
        openai_chat_supports_max_completion_tokens=False,
    )
    return OpenAIChatModel(choice.model, provider=provider, profile=profile)


async def served_by(name: str, host: Host) -> AsyncIterator[str]:
    async with provider_for(name, host) as provider:
        if name == "google":
            async for model in await provider.client.aio.models.list():
                if "generateContent" in (model.supported_actions or ()):
                    yield model.name.removeprefix("models/")
        else:
            async for model in provider.client.with_options(max_retries=0).models.list():
                yield model.id
