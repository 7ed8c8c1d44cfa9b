"""Every error leaves in OpenAI's shape."""

import logging
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette.exceptions import HTTPException

from services.access.tokens import Unauthorized
from services.api.auth import Forbidden
from services.jobs.waiting import JobFailed
from services.validation import describe
from stores.errors import Conflict, FrontdeskError, InvalidInput, NotFound, TooLarge, TooMany, Unavailable

log = logging.getLogger(__name__)

DATABASE_DOWN = (OperationalError, InterfaceError, PoolTimeout)
EXPECTED = (FrontdeskError, RequestValidationError, HTTPException, *DATABASE_DOWN)
STATUSES: dict[type[Exception], int] = {
    TooLarge: 413,
    InvalidInput: 400,
    Unauthorized: 401,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    JobFailed: 422,
    TooMany: 429,
    Unavailable: 503,
}
KINDS = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "5"}}


def explain(error: Exception) -> tuple[int, dict[str, Any]]:
    if isinstance(error, RequestValidationError):
        status, message = 400, "; ".join(map(describe, error.errors()[:3]))
    elif isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, DATABASE_DOWN):
        log.warning("The database did not answer", exc_info=error)
        status, message = 503, "The database is unavailable. Try again shortly."
    elif known := [status for kind, status in STATUSES.items() if isinstance(error, kind)]:
        status, message = known[0], str(error)
    else:
        log.error("Unexpected error", exc_info=error)
        status, message = 500, "Something went wrong on our side."
    kind = KINDS.get(status, "invalid_request_error" if status < 500 else "server_error")
    return status, {
        "error": {"message": message, "type": kind, "param": None, "code": HTTPStatus(status).name.lower()}
    }


def error_response(error: Exception) -> JSONResponse:
    status, body = explain(error)
    return JSONResponse(body, status, getattr(error, "headers", None) or HEADERS.get(status))


def handle_errors(app: FastAPI) -> None:
    async def handle(_: Request, error: Exception) -> JSONResponse:
        return error_response(error)

    for kind in (*EXPECTED, Exception):
        app.add_exception_handler(kind, handle)
