"""What the server sends: JSON, and errors as RFC 9457's problem details."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi.responses import JSONResponse
from pydantic import BaseModel

_PROBLEM = "application/problem+json"


class Json(JSONResponse):
    """In ASCII, since a caller's text may hold half of a surrogate pair, which UTF-8 cannot."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, allow_nan=False).encode()


class Problem(BaseModel):
    """Why a request failed."""

    title: str
    status: int
    detail: str


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Json:
    """The response to a request that fails."""
    content = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return Json(content.model_dump(), status, headers, _PROBLEM)


def documented(reasons: Mapping[int, str]) -> dict[int | str, dict[str, Any]]:
    """A route's failures, for its OpenAPI description."""
    content = {_PROBLEM: {"schema": Problem.model_json_schema()}}
    return {status: {"description": reason, "content": content} for status, reason in reasons.items()}
