"""Annif's read-only routes, under /v1. Each model that has a vocabulary with ids is a project."""

from importlib.metadata import version
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException

from keyphrasekit.serving.http.gate import FAILURES
from keyphrasekit.serving.http.models import Models
from keyphrasekit.serving.http.responses import Json, documented
from keyphrasekit.serving.requests import first_problem
from keyphrasekit.text.vocabulary import Vocabulary

PREFIX = "/v1"
_BATCH = 32


class Selection(BaseModel):
    """Which suggestions to give, and in which of the vocabulary's languages."""

    limit: Annotated[int, Field(ge=0, lt=2**31)] = 10
    threshold: Annotated[float, Field(ge=0, le=1)] = 0
    language: str | None = None


class SuggestForm(Selection):
    """A text, and perhaps its title."""

    text: str
    metadata_title: str = ""


class AnnifDocument(BaseModel):
    """Of the `metadata`, only the title is read."""

    text: str
    document_id: str | None = None
    metadata: dict[str, str] = {}


class AnnifBatch(BaseModel):
    """The documents of one request."""

    documents: Annotated[list[AnnifDocument], Field(max_length=_BATCH)]


def annif_routes(models: Models) -> APIRouter:
    """The routes, as Annif's OpenAPI file has them."""
    router = APIRouter(prefix=PREFIX, tags=["Annif"], responses=documented(FAILURES))
    projects = {
        name: tagger for name, tagger in models.taggers.items() if tagger.vocabulary and tagger.vocabulary.has_ids
    }

    def vocabulary_of(project_id: str) -> Vocabulary:
        if project_id not in projects:
            raise HTTPException(404, f"there is no such project: the models with a vocabulary are {list(projects)}")
        vocabulary: Vocabulary = projects[project_id].vocabulary
        return vocabulary

    async def suggestions(project_id: str, documents: list[dict[str, str]], wanted: Selection) -> list[dict[str, Any]]:
        vocabulary = vocabulary_of(project_id)
        if wanted.language and wanted.language not in (vocabulary.languages or ["en"]):
            raise HTTPException(400, "the vocabulary has no labels in that language")
        found = await models.tag(project_id, documents, {"top_k": wanted.limit or 1, "min_score": wanted.threshold})
        return [{"results": [_result(r, vocabulary, wanted.language) for r in own[: wanted.limit]]} for own in found]

    @router.get("/")
    async def show_info() -> dict[str, str]:
        """The service."""
        return {"title": "keyphrasekit, with Annif's REST API", "version": version("keyphrasekit")}

    @router.get("/vocabs")
    async def list_vocabs() -> dict[str, Any]:
        """Each project's vocabulary."""
        return {"vocabs": [_vocab(name, vocabulary_of(name)) for name in projects]}

    @router.get("/projects")
    async def list_projects() -> dict[str, Any]:
        """The models that have a vocabulary with ids."""
        return {"projects": [_project(name, vocabulary_of(name)) for name in projects]}

    @router.get("/projects/{project_id}")
    async def show_project(project_id: str) -> dict[str, Any]:
        """One of them."""
        return _project(project_id, vocabulary_of(project_id))

    form = {"application/x-www-form-urlencoded": {"schema": SuggestForm.model_json_schema()}}

    @router.post("/projects/{project_id}/suggest", openapi_extra={"requestBody": {"content": form, "required": True}})
    async def suggest(project_id: str, request: Request) -> Any:
        """The subjects of one text."""
        try:
            fields = dict(parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True))
            asked = SuggestForm.model_validate(fields)
        except ValidationError as error:
            raise HTTPException(400, first_problem(error.errors())) from None
        [answer] = await suggestions(project_id, [{"title": asked.metadata_title, "text": asked.text}], asked)
        return Json(answer)

    @router.post("/projects/{project_id}/suggest-batch")
    async def suggest_batch(project_id: str, batch: AnnifBatch, wanted: Annotated[Selection, Query()]) -> Any:
        """The subjects of up to 32 texts."""
        documents = [{"title": own.metadata.get("title", ""), "text": own.text} for own in batch.documents]
        answers = zip(await suggestions(project_id, documents, wanted), batch.documents, strict=True)
        return Json([answer | {"document_id": document.document_id} for answer, document in answers])

    @router.post("/projects/{project_id}/learn", include_in_schema=False)
    async def learn(project_id: str) -> None:
        raise HTTPException(403, "this server does not learn: train with keyphrasekit adapt --vocabulary")

    return router


def _vocab(name: str, vocabulary: Vocabulary) -> dict[str, Any]:
    return {
        "vocab_id": name,
        "languages": vocabulary.languages or ["en"],
        "size": len(vocabulary.entries),
        "loaded": True,
    }


def _project(name: str, vocabulary: Vocabulary) -> dict[str, Any]:
    vocab = _vocab(name, vocabulary)
    return {
        "project_id": name,
        "name": name,
        "language": "en",
        "backend": {"backend_id": "keyphrasekit"},
        "vocab": vocab,
        "vocab_language": "en" if "en" in vocab["languages"] else vocab["languages"][0],
        "is_trained": True,
        "modification_time": None,
    }


def _result(result: Any, vocabulary: Vocabulary, language: str | None) -> dict[str, Any]:
    entry = vocabulary.entries[vocabulary.places[result["uri"]]]
    label = next((text for text, code in entry.preferred if code == language), entry.label)
    return {"uri": entry.uri, "label": label, "notation": entry.notation, "score": result["score"]}
