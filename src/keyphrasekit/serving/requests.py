"""What a remote caller may ask of a tagger. Nothing here names a file, a model to load or a regular expression."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from keyphrasekit.errors import InputError

_Phrases = Annotated[list[Annotated[str, Field(max_length=500)]], Field(max_length=10_000)]
_Count = Annotated[int, Field(ge=1, le=10_000)]
_Share = Annotated[float, Field(ge=0, le=1)]


class RemoteOptions(BaseModel):
    """The options of a call. One that is left out has the tagger's own value."""

    model_config = ConfigDict(extra="forbid", strict=True)

    top_k: _Count | None = Field(None, description="The best so many, even below the model's cut")
    min_score: _Share | None = Field(None, description="Replaces the model's cut")
    kind: Literal["all", "present", "absent"] | None = None
    style: Literal["keywords", "descriptive"] | None = None
    preset: Literal["fast", "balanced", "best"] | None = None
    language: Annotated[str, Field(max_length=4)] | None = Field(None, description="auto, or an ISO 639-1 code")
    min_words: _Count | None = None
    max_words: _Count | None = None
    diversity: _Share | None = None
    exclude: _Phrases | None = Field(None, description="Phrases to drop")
    vocabulary: _Phrases | None = Field(None, description="Give only these phrases")
    explain: bool | None = None
    ranking: Literal["auto", "beams", "paper"] | None = Field(None, description="For a generator")
    num_beams: Annotated[int, Field(ge=1, le=20)] | None = Field(None, description="For a generator")
    strategy: Annotated[str, Field(max_length=100)] | None = Field(None, description="For an ensemble")

    def given(self) -> dict[str, Any]:
        """The options that were set."""
        return self.model_dump(include=set(RemoteOptions.model_fields), exclude_none=True)


def remote_options(values: Any) -> dict[str, Any]:
    """A caller's options, checked."""
    try:
        return RemoteOptions.model_validate(values).given()
    except ValidationError as error:
        raise InputError(first_problem(error.errors())) from None


def first_problem(errors: Any) -> str:
    """pydantic's errors as one line, with the place and without the value."""
    problem = max(errors, key=lambda error: len(error["loc"]))  # of a union, the member that came closest
    place = ".".join(str(part) for part in problem["loc"] if part not in ("body", "str", "TitledDocument"))
    return f"{place}: {problem['msg']}" if place else str(problem["msg"])
