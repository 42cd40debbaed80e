"""The recipe of a generator. `docs/training.md` lists the keys."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from keyphrasekit.runtime.interface import Search
from keyphrasekit.training.recipes import Name, Run, Section, Share, check_recipe, read_recipe


class Lora(Section):
    """A peft adapter, trained instead of the whole model. Without `modules`, peft adapts every linear layer."""

    rank: PositiveInt = 16
    alpha: PositiveInt = 32
    modules: list[str] | None = None


class Stage(Section):
    """One run of the trainer, which starts from the best checkpoint of the stage before."""

    dataset: str
    config: str | None = None
    learning_rate: PositiveFloat
    batch_size: PositiveInt = 8
    accumulation: PositiveInt = 1
    epochs: PositiveFloat = 1
    warmup: Share = 0.1
    schedule: Literal["linear", "constant"] = "linear"
    weight_decay: NonNegativeFloat = 0
    clipping: PositiveFloat | None = 1
    shuffle: Literal["by-length", "plain"] = "by-length"
    frozen: Literal["encoder"] | None = None
    max_steps: PositiveInt | None = None
    stop_step: PositiveInt | None = None
    max_rows: PositiveInt | None = None
    max_validation_rows: PositiveInt | None = None
    checkpoint_steps: PositiveInt | None = None

    @property
    def scheduler(self) -> str:
        """The schedule as transformers names it."""
        return "constant_with_warmup" if self.schedule == "constant" else self.schedule


class Training(Section):
    """What decides the weights, apart from the stages."""

    base_model: str = "facebook/bart-base"
    base_revision: str | None = None
    start: str | None = None
    form: Literal["natural", "paper"] = "natural"
    paradigm: Literal["one2seq", "one2set", "exhird-h"] = "one2seq"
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
    long_texts: Literal["windows", "cut"] = "windows"

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.lora and not self.pretrained:
            raise ValueError("lora needs pretrained weights: set lora=null with pretrained=false")
        for key in ("lora", "start", "push_to_hub"):
            if self.paradigm == "exhird-h" and getattr(self, key):
                raise ValueError(f"{key} is not for exhird-h, a baseline that is trained from nothing: set {key}=null")
        return self


def load_recipe(path: str | Path, overrides: Sequence[str] = ()) -> Recipe:
    """Read a generator's recipe."""
    return check_recipe(Recipe, read_recipe(path, overrides), path)
