"""The part of a recipe that trains heads. `docs/ensembles.md` lists the keys."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from keyphrasekit.sources.spans.model import HeadName
from keyphrasekit.training.recipes import Name, Section, Share


class Source(Section):
    """Labelled documents of one domain. A small domain can be repeated within each epoch."""

    files: Annotated[list[str], Field(min_length=1)]
    max_documents: PositiveInt | None = None
    repeat: PositiveInt = 1


class EncoderRecipe(Section):
    """One encoder and its heads. A head in `specialists` learns only from the domains listed there."""

    base_model: str
    base_revision: str | None = None
    start: str | None = None
    heads: Annotated[list[HeadName], Field(min_length=1)] = ["span", "tag", "chunk", "rank", "joint"]
    specialists: dict[HeadName, Annotated[list[str], Field(min_length=1)]] = {}
    width: PositiveInt = 128
    max_tokens: Annotated[int, Field(ge=16)] = 512
    layers: PositiveInt | None = None
    lora_rank: PositiveInt | None = None
    freeze_embeddings: bool = False
    dropout: Share | None = None
    learning_rate: PositiveFloat = 5e-5
    head_learning_rate: PositiveFloat = 1e-3
    bank_weight: NonNegativeFloat = 0
    batch_size: PositiveInt = 8
    epochs: PositiveInt = 1
    warmup: Share = 0.1
    checkpoint_steps: PositiveInt = 200


class HeadTraining(Section):
    """What decides the heads' weights."""

    data: Annotated[dict[Name, Source], Field(min_length=1)]
    encoders: Annotated[dict[Name, EncoderRecipe], Field(min_length=1)]
    seed: int = 1
