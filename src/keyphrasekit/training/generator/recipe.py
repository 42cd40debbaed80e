"""The recipe of a generator. `docs/training.md` lists the keys."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from keyphrasekit.runtime.interface import Search
from keyphrasekit.training.recipes import Name, Run, Section, Share, check_recipe, read_recipe


class Lora(Section):
    """A peft adapter, trained instead of the whole model."""

    rank: PositiveInt = 16
    alpha: PositiveInt = 32
    modules: list[str] = ["q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2"]


class Stage(Section):
    """One run of the trainer, which starts from the best checkpoint of the stage before."""

    dataset: str
    config: str
    learning_rate: PositiveFloat
    batch_size: PositiveInt = 8
    accumulation: PositiveInt = 1
    epochs: PositiveFloat = 1
    warmup: Share = 0.1
    frozen: Literal["encoder"] | None = None
    max_steps: PositiveInt | None = None
    stop_step: PositiveInt | None = None
    max_rows: PositiveInt | None = None
    max_validation_rows: PositiveInt | None = None
    checkpoint_steps: PositiveInt | None = None


class Training(Section):
    """What decides the weights, apart from the stages."""

    base_model: str = "facebook/bart-base"
    base_revision: str | None = None
    start: str | None = None
    form: Literal["natural", "paper"] = "natural"
    lora: Lora | None = None
    lowercase_targets: bool = False
    dropout: Share | None = None
    max_source_tokens: Annotated[int, Field(ge=16)] = 512
    max_target_tokens: Annotated[int, Field(ge=4)] = 256
    seed: int = 1
    pretrained: bool = True
    trainer: Literal["seq2seq", "accelerate"] = "seq2seq"


class Decoding(Section):
    """The beam search that the exported model will use, and that its cut is tuned for."""

    num_beams: PositiveInt = Search.num_beams
    max_new_tokens: Annotated[int, Field(ge=2)] = Search.max_new_tokens
    min_new_tokens: NonNegativeInt = Search.min_new_tokens
    length_penalty: float = Search.length_penalty
    no_repeat_ngram_size: NonNegativeInt = Search.no_repeat_ngram_size


class Recipe(Training, Run):
    """A whole run."""

    format_version: Literal[1] = 1
    stages: Annotated[dict[Name, Stage], Field(min_length=1)]
    search: Decoding = Decoding()
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    tensorboard: bool = False
    tuning_rows: PositiveInt = 500


def load_recipe(path: str | Path, overrides: Sequence[str] = ()) -> Recipe:
    """Read a generator's recipe."""
    return check_recipe(Recipe, read_recipe(path, overrides), path)
