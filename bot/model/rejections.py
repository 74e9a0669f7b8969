"""What a server means by an error status. Its words may echo a prompt, so they go no further."""

import re
from collections.abc import Set

from bot.model.ledger import CUT_OFF, REFUSED, TOO_LONG
from bot.model.request import Quirk

BAD_REQUEST = (400, 422)

# Servers share no error codes. In the order of trying: five alternatives are better than none.
_QUIRKS = {
    Quirk.FEW_ALTERNATIVES: r"top_logprobs|max_logprobs|logprobs of \d",
    Quirk.NO_LOGPROBS: r"logprobs|log.probabilit",
    Quirk.NO_TEMPERATURE: r"temperature",
    Quirk.NO_MAX_LENGTH: r"max_?length",
    Quirk.NO_STORE: r"\bstore\b",
    Quirk.OLD_TOKEN_LIMIT: r"max_completion_tokens",
    Quirk.NO_CACHE_HINTS: r"prompt_cache",
}
_ITEM_FAILURES = {
    TOO_LONG: r"context.(length|size|window)|maximum model length|prompt is too long"
    r"|input token count",
    REFUSED: r"content.(filter|policy|management)|invalid_prompt",
    CUT_OFF: r"output limit was reached",
}


def failure_of_item(status: int, complaint: str) -> str | None:
    """The failure, where the server turned down this one prompt and would take another."""
    if status == 413:
        return TOO_LONG
    if status in BAD_REQUEST:
        for failure, pattern in _ITEM_FAILURES.items():
            if re.search(pattern, complaint, re.IGNORECASE):
                return failure
    return None


def new_quirk(status: int, complaint: str, known: Set[Quirk]) -> Quirk | None:
    # OpenAI answers 403 where a model may not give log-probabilities.
    if status in BAD_REQUEST or (status == 403 and "logprobs" in complaint):
        for quirk, pattern in _QUIRKS.items():
            if quirk not in known and re.search(pattern, complaint, re.IGNORECASE):
                return quirk
    return None


def is_passing(status: int, complaint: str) -> bool:
    """Whether the same request may succeed in a moment."""
    return (status in (408, 409, 429) or status >= 500) and "insufficient_quota" not in complaint


def advice(status: int, complaint: str, model: str) -> str:
    """The end of a sentence that starts with the server's name."""
    if status in (401, 403) or (status == 400 and re.search("api.key", complaint, re.IGNORECASE)):
        return "refused the key. Check model.api_key."
    if status == 402 or "insufficient_quota" in complaint:
        return "says that the account has no credit left. Add some, or use another model."
    if status == 404 or "model_not_found" in complaint:
        return f"has no model {model} at that address. Check model.name and model.base_url."
    if status == 429:
        return (
            "is limiting our requests. Set model.requests_per_minute, or lower model.concurrency."
        )
    if is_passing(status, complaint):
        return f"is failing (HTTP {status}). Check the server, or try again later."
    if "reasoning_effort" in complaint:
        return "refused model.reasoning_effort. Change or remove that setting."
    return (
        f"refused the request (HTTP {status}). "
        f"Check model.name and model.extra_body, and that {model} supports JSON schemas."
    )
