"""The server's own routes."""

import warnings
from collections.abc import Mapping
from importlib.metadata import version
from typing import Annotated, Any

import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException

from keyphrasekit.errors import InputError
from keyphrasekit.serving.http.annif import PREFIX, annif_routes
from keyphrasekit.serving.http.gate import FAILURES, Gate, Limits
from keyphrasekit.serving.http.models import Models
from keyphrasekit.serving.http.responses import Json, documented, problem
from keyphrasekit.serving.requests import RemoteOptions, first_problem
from keyphrasekit.text.document import Field as DocumentField


class TitledDocument(BaseModel):
    """`abstract` is another name for `text`. Other keys, such as an id, are passed over."""

    model_config = ConfigDict(strict=True)

    title: str | None = None
    text: str | None = None
    abstract: str | None = None


class Question(RemoteOptions):
    """Documents, and the options of a tagger."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"documents": ["We compare two ways of spam filtering."], "top_k": 5}]}
    )

    documents: list[str | TitledDocument]
    model: Annotated[str | None, Field(description="The name of one of the loaded models. By default, the first")] = (
        None
    )


class Mention(BaseModel):
    """`document[field][start:end]`, counted in Unicode code points."""

    field: DocumentField
    start: int
    end: int


class Phrase(BaseModel):
    """A keyphrase. `explain` adds more keys."""

    model_config = ConfigDict(extra="allow")

    keyphrase: str
    score: float
    present: bool
    spans: list[Mention]
    uri: str | None = Field(None, description="Of an entry of a thesaurus")
    notation: str | None = None
    below_cut: bool = False


class Answer(BaseModel):
    """Each document's keyphrases, best first."""

    results: list[list[Phrase]]


def create_app(taggers: Mapping[str, Any], limits: Limits) -> FastAPI:
    """The application, around taggers that are loaded already."""
    app = FastAPI(title="keyphrasekit", version=version("keyphrasekit"), default_response_class=Json, redoc_url=None)
    app.add_middleware(Gate, limits=limits)
    models = Models(taggers, limits)
    # The gate checks the token. This only describes it, and gives the page of docs its Authorize button.
    guarded = [Depends(HTTPBearer(auto_error=False))] if limits.token else []

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the models are loaded."""
        return {"status": "ok"}

    @app.post("/keyphrases", response_model=Answer, responses=documented(FAILURES), dependencies=guarded)
    async def keyphrases(question: Question) -> Any:
        """Find the keyphrases of each document."""
        documents = [own if isinstance(own, str) else own.model_dump(exclude_unset=True) for own in question.documents]
        return Json({"results": await models.tag(question.model, documents, question.given())})

    app.include_router(annif_routes(models), dependencies=guarded)

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Json:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Json:
        if error.errors()[0]["type"] == "json_invalid":
            return problem(400, f"the body is not JSON, from character {error.errors()[0]['loc'][-1]}")
        if isinstance(error.body, bytes):
            return problem(400, "send JSON, with the header Content-Type: application/json")
        return problem(400 if request.scope["path"].startswith(PREFIX) else 422, first_problem(error.errors()))

    @app.exception_handler(InputError)
    async def wrong(request: Request, error: InputError) -> Json:
        return problem(422, str(error))

    return app


def serve(taggers: Mapping[str, Any], limits: Limits, host: str, port: int) -> None:
    """Serve until a signal comes, and then finish the requests in flight. No request is logged."""
    warnings.filterwarnings("ignore", "document .* does not look like English")  # that is for a caller, not a log
    uvicorn.run(create_app(taggers, limits), host=host, port=port, access_log=False, server_header=False, ws="none")
