"""A server's chat completion, checked and reduced to a Reply."""

import json
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError, WrapValidator
from pydantic_core import from_json

from bot.errors import ModelUnavailableError
from bot.escape import one_line
from bot.model.ledger import CUT_OFF, INVALID, REFUSED, Reply
from bot.model.logprobs import Token, label_probabilities
from bot.model.prices import Prices
from bot.model.request import Request, Text, prompt_tokens, rough_tokens


def _or_none(value: Any, validate: Any) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


# Odd log-probabilities or counts are unknown ones: the answer itself still stands.
_Optional = WrapValidator(_or_none)
_Count = Annotated[int, Field(ge=0, lt=10**9)]
_LONGEST_NAME = 100


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Logprobs(BaseModel):
    content: list[Token]


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: Annotated[_Logprobs | None, _Optional] = None


class _Details(BaseModel):
    cached_tokens: _Count


class _Usage(BaseModel):
    prompt_tokens: _Count
    completion_tokens: _Count
    prompt_tokens_details: Annotated[_Details | None, _Optional] = None


class _Completion(BaseModel):
    model: Annotated[str | None, _Optional] = None
    choices: list[_Choice] = Field(min_length=1)
    usage: Annotated[_Usage | None, _Optional] = None


def read_response(request: Request, body: bytes | str, prices: Prices) -> Reply:
    """Raises ModelUnavailableError where `body` is no chat completion at all."""
    try:
        completion = _Completion.model_validate_json(body)
    except ValidationError:
        completion = None
    if completion is None or completion.choices[0].finish_reason == "error":
        raise ModelUnavailableError(
            "The model server's reply was not a chat completion. "
            "If it goes on, check model.base_url, which usually ends in /v1."
        )
    choice = completion.choices[0]
    content = choice.message.content or ""
    values = _values(request, content)
    failure = _failure(choice) or (INVALID if values is None else None)
    prompt, cached, output = _tokens(request, completion.usage, content)
    reply = Reply(
        failure=failure,
        model=one_line(completion.model or "", _LONGEST_NAME),
        input_tokens=prompt,
        cached_tokens=cached,
        output_tokens=output,
        cost=prices.cost(prompt, cached, output),
    )
    if failure or values is None:
        return reply
    tokens = choice.logprobs.content if choice.logprobs else []
    probabilities = _probabilities(request, values, tokens)
    gave_all = len(probabilities) == len(request.weighed)
    return reply.model_copy(
        update={
            "text": json.dumps(values, ensure_ascii=False),
            "probabilities": probabilities,
            "gave_probabilities": gave_all if request.weighed else None,
        }
    )


def _failure(choice: _Choice) -> str | None:
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return REFUSED
    return CUT_OFF if choice.finish_reason == "length" else None


def _values(request: Request, content: str) -> dict[str, str] | None:
    """The reply's fields, or None where it breaks the schema, which not every server enforces."""
    try:
        parsed = from_json(content)
    except ValueError:
        return None
    if not isinstance(parsed, dict) or parsed.keys() != request.fields.keys():
        return None
    values = {}
    for name, field in request.fields.items():
        value = parsed[name]
        if isinstance(field, Text):
            if not isinstance(value, str):
                return None
            values[name] = value.replace("\0", "")  # PostgreSQL cannot store it
        elif isinstance(value, str | int) and str(value) in map(str, field):
            values[name] = str(value)
        else:
            return None
    return values


def _probabilities(
    request: Request, values: dict[str, str], tokens: list[Token]
) -> dict[str, dict[str, float]]:
    return {
        name: {label: share for label, share in found.items() if share}
        for name, labels in request.fields.items()
        if name in request.weighed and not isinstance(labels, Text)
        if (found := label_probabilities(tokens, name, values[name], [*map(str, labels)]))
    }


def _tokens(request: Request, usage: _Usage | None, content: str) -> tuple[int, int, int]:
    if usage is None:  # the spend cap must hold even so
        return sum(prompt_tokens(request)), 0, rough_tokens(content)
    cached = usage.prompt_tokens_details.cached_tokens if usage.prompt_tokens_details else 0
    return usage.prompt_tokens, min(cached, usage.prompt_tokens), usage.completion_tokens
