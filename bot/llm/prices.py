"""What a call costs: the operator's price, or else that of the table which genai-prices ships."""

from typing import TYPE_CHECKING

from bot.llm.catalog import Choice
from bot.llm.settings import VENDORS

if TYPE_CHECKING:
    from pydantic_ai.usage import RequestUsage

MILLION = 1_000_000


def cost(choice: Choice, usage: "RequestUsage") -> float | None:
    from genai_prices import calc_price

    if choice.price:
        return (usage.input_tokens * choice.price[0] + usage.output_tokens * choice.price[1]) / MILLION
    try:
        if choice.provider in VENDORS:
            return float(calc_price(usage, choice.model, provider_id=choice.provider).total_price)
        return float(calc_price(usage, choice.model, provider_api_url=choice.host.url).total_price)
    except (LookupError, ValueError):
        return None


def per_million(choice: Choice) -> tuple[float, float] | None:
    """Dollars in and out. Asked of a short call, since some vendors charge more for long ones."""
    from pydantic_ai.usage import RequestUsage

    read, written = (
        cost(choice, RequestUsage(input_tokens=1000)),
        cost(choice, RequestUsage(output_tokens=1000)),
    )
    return None if read is None or written is None else (round(read * 1000, 6), round(written * 1000, 6))
