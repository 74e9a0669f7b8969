"""Failures as short JSON that quotes neither the request nor the server's settings."""

from datetime import UTC, datetime

import structlog
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from bot.errors import ModelUnavailableError, ModgateError, SpendCapError
from bot.pipeline.core import OtherSettingsError
from rules import RulesError

log = structlog.get_logger()

FAILURES = (HTTPException, RequestValidationError, RulesError, ModgateError)
_RETRY_SECONDS = 30
_DAY_SECONDS = 86_400


def explain(error: Exception, now: datetime) -> JSONResponse:
    match error:
        case HTTPException():
            return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
        case RequestValidationError():
            return JSONResponse({"detail": _first_fault(error)}, 422)
        case RulesError():
            return JSONResponse({"detail": str(error)}, 422)
        case OtherSettingsError():
            return JSONResponse({"detail": str(error)}, 409)
        case SpendCapError():
            until_midnight = _DAY_SECONDS - int(now.astimezone(UTC).timestamp()) % _DAY_SECONDS
            return _later("Today's model budget is spent, so nothing was decided.", until_midnight)
    log.warning(str(error))  # it may name the model's host or the store's place
    if isinstance(error, ModelUnavailableError):
        return _later("The model gave no answer, so nothing was decided.", _RETRY_SECONDS)
    return _later("The server cannot work just now; its log says why.", _RETRY_SECONDS)


def _later(cause: str, seconds: int) -> JSONResponse:
    detail = f"{cause} Repeat the request later, or ask a person."
    return JSONResponse({"detail": detail}, 503, {"Retry-After": str(seconds)})


def _first_fault(error: RequestValidationError) -> str:
    fault = error.errors()[0]
    place, message = fault["loc"][1:], fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "json_invalid" or isinstance(error.body, bytes):
        return "The body must be valid JSON, sent with Content-Type: application/json."
    if fault["type"] == "extra_forbidden":
        place, message = place[:-1], "has an unknown field. See /api/openapi.json for the names"
    return f"{'.'.join(map(str, place)) or 'body'}: {message}."
