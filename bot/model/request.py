"""One question for a model, and the HTTP body that asks it."""

import dataclasses
import hashlib
import json
import math
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from urllib.parse import urlsplit

from bot.settings import ModelSettings

# From GPT-5.6 on, OpenAI caches a prefix only up to a breakpoint, and bills for writing it.
_NEEDS_BREAKPOINT = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_BYTES_PER_TOKEN = 4


@dataclass(frozen=True, slots=True)
class Text:
    """A field of free text. The limit keeps a rambling model from being cut off."""

    max_length: int


Labels = tuple[str, ...] | tuple[int, ...]  # words, or single digits


@dataclass(frozen=True, slots=True)
class Beside:
    """What a prompt shows beside its item. A reply may quote it, and it may be erased meanwhile."""

    precedents: tuple[int, ...] = ()  # their cases
    post: bool = False
    parent: bool = False


@dataclass(frozen=True, slots=True)
class Request:
    """A prompt, and the flat JSON object that must answer it."""

    name: str  # of the schema
    stable: str  # the part that many requests share, which servers cache
    changing: str
    fields: Mapping[str, Text | Labels]  # in the order in which the model must write them
    weighed: tuple[str, ...] = ()  # the fields whose labels' probabilities are wanted
    temperature: float = 0
    sample: int = 0  # tells deliberate repeats apart
    max_output_tokens: int | None = None  # in place of the setting, for a long answer
    case_id: int | None = None
    # Left out of the repr, from which the prompt's version is made.
    beside: Beside | None = dataclasses.field(default=None, repr=False)


class Quirk(StrEnum):
    """Something that a server has refused, in words for `modgate check`."""

    FEW_ALTERNATIVES = "gives at most 5 alternatives for each token"
    NO_LOGPROBS = "refuses to give log-probabilities"
    NO_TEMPERATURE = "refuses a temperature"
    NO_MAX_LENGTH = "refuses length limits in a schema"
    NO_STORE = "refuses the `store` parameter"
    OLD_TOKEN_LIMIT = "wants `max_tokens` for `max_completion_tokens`"
    NO_CACHE_HINTS = "refuses cache hints"


def is_openai(settings: ModelSettings) -> bool:
    address = urlsplit(settings.base_url)
    host = address.hostname or ""
    return address.scheme == "https" and f".{host}".endswith(".api.openai.com")


def rough_tokens(text: str) -> int:
    """For estimates only. Counting bytes keeps it fair to scripts other than Latin."""
    return math.ceil(len(text.encode()) / _BYTES_PER_TOKEN)


def prompt_tokens(request: Request) -> tuple[int, int]:
    """Roughly, the size of the stable part with the schema, and that of the changing part."""
    schema = json.dumps(_schema(request, lengths=False))
    return rough_tokens(schema + request.stable), rough_tokens(request.changing)


def request_key(request: Request, settings: ModelSettings) -> str:
    """The request's name in the ledger. A server's address and quirks are no part of it."""
    whole = [_question(request, settings, frozenset()), settings.extra_body, request.sample]
    return hashlib.sha256(json.dumps(whole, default=str).encode()).hexdigest()


def request_body(
    request: Request, settings: ModelSettings, quirks: Set[Quirk] = frozenset()
) -> dict[str, Any]:
    """The JSON to post to /chat/completions."""
    body = _question(request, settings, quirks)
    if is_openai(settings) and Quirk.NO_CACHE_HINTS not in quirks:
        prefix = (request.name + request.stable).encode()
        body["prompt_cache_key"] = hashlib.sha256(prefix).hexdigest()[:32]
        if _NEEDS_BREAKPOINT.match(settings.name or ""):
            explicit = {"mode": "explicit"}
            body["prompt_cache_options"] = explicit
            body["messages"][0]["content"] = [
                {"type": "text", "text": request.stable, "prompt_cache_breakpoint": explicit}
            ]
    return body | settings.extra_body


def output_limit(request: Request, settings: ModelSettings) -> int:
    return max(request.max_output_tokens or 0, settings.max_output_tokens)


def _question(request: Request, settings: ModelSettings, quirks: Set[Quirk]) -> dict[str, Any]:
    schema = _schema(request, lengths=Quirk.NO_MAX_LENGTH not in quirks)
    limit = "max_tokens" if Quirk.OLD_TOKEN_LIMIT in quirks else "max_completion_tokens"
    body: dict[str, Any] = {
        "model": settings.name,
        "messages": [
            {"role": "system", "content": request.stable},
            {"role": "user", "content": request.changing},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": request.name, "strict": True, "schema": schema},
        },
        limit: output_limit(request, settings),
    }
    if Quirk.NO_STORE not in quirks:
        body["store"] = False
    if Quirk.NO_TEMPERATURE not in quirks:
        body["temperature"] = float(request.temperature)
    if request.weighed and Quirk.NO_LOGPROBS not in quirks:
        body["logprobs"] = True
        body["top_logprobs"] = 5 if Quirk.FEW_ALTERNATIVES in quirks else 20
    if settings.reasoning_effort:
        body["reasoning_effort"] = settings.reasoning_effort
    return body


def _schema(request: Request, *, lengths: bool) -> dict[str, Any]:
    properties: dict[str, dict[str, Any]] = {}
    for name, field in request.fields.items():
        if isinstance(field, Text):
            limit = {"maxLength": field.max_length} if lengths else {}
            properties[name] = {"type": "string", **limit}
        else:
            kind = "integer" if isinstance(field[0], int) else "string"
            properties[name] = {"type": kind, "enum": list(field)}
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
