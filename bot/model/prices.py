"""What calls cost."""

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from bot.model.request import Request, Text, output_limit, prompt_tokens
from bot.settings import ModelSettings


@dataclass(frozen=True, slots=True)
class Prices:
    """US dollars per million tokens."""

    input: float
    cached: float
    output: float
    assumed: bool = False  # at least one of them is our guess

    def cost(self, input_tokens: float, cached_tokens: float, output_tokens: float) -> float:
        fresh = input_tokens - cached_tokens
        return (
            fresh * self.input + cached_tokens * self.cached + output_tokens * self.output
        ) / 1e6


LIST_PRICES = {
    "gpt-6-luna": Prices(0.10, 0.01, 0.50),
    "gpt-4o-mini": Prices(0.15, 0.075, 0.60),
    "gpt-5-nano": Prices(0.05, 0.005, 0.40),
}
FREE = Prices(0, 0, 0)
# As for a large model, so that the daily cap errs towards stopping early.
ASSUMED = Prices(5, 5, 25, assumed=True)

_SHORTEST_CACHED_PREFIX = 1024
_TOKENS_PER_LABEL = 8  # with its key and punctuation


def prices_of(settings: ModelSettings) -> Prices:
    """The prices set, else the list prices, else nothing for a local server and ASSUMED."""
    name = re.sub(r"^openai/|-\d{4}-\d\d-\d\d$", "", settings.name or "")
    known = LIST_PRICES.get(name, FREE if is_local(settings.base_url) else ASSUMED)
    fresh, cached, output = settings.input_price, settings.cached_price, settings.output_price
    if cached is None:
        cached = known.cached if fresh is None else fresh
    return Prices(
        known.input if fresh is None else fresh,
        cached,
        known.output if output is None else output,
        assumed=known.assumed and None in (fresh, output),
    )


def is_local(url: str) -> bool:
    """On this machine or its private network, judged by the address alone."""
    host = urlsplit(url).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal", ".lan"))


def likely_cost(request: Request, settings: ModelSettings) -> float:
    """With a warm prefix cache, and free text about half as long as it may be."""
    stable, changing = prompt_tokens(request)
    cached = stable if stable >= _SHORTEST_CACHED_PREFIX else 0
    output = sum(
        _TOKENS_PER_LABEL + (field.max_length / 8 if isinstance(field, Text) else 0)
        for field in request.fields.values()
    )
    return prices_of(settings).cost(stable + changing, cached, output)


def highest_cost(request: Request, settings: ModelSettings) -> float:
    """With nothing cached, and the longest reply allowed."""
    tokens = sum(prompt_tokens(request))
    return prices_of(settings).cost(tokens, 0, output_limit(request, settings))
