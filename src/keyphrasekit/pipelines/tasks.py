"""The two transformers pipelines. Each is a thin layer around a `Tagger`."""

from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from transformers import Pipeline

from keyphrasekit.store.files import bundled
from keyphrasekit.tagger import SHIPPED, Tagger
from keyphrasekit.text.document import Keyphrase


def default_model(method: str) -> str:
    """What transformers loads when no model is named. Its ending tells it from a user's path to the same folder."""
    return f"{bundled(SHIPPED[method])}/."


class ModelName:
    """What `transformers.pipeline` takes for a model. It only names one, since errors raised here would be hidden."""

    def __init__(self, name: str | Path | None, **hub: Any) -> None:
        self.name = name
        self.hub = hub
        self.device = torch.device("cpu")

    @classmethod
    def from_pretrained(cls, name: str | Path, revision: str | None = None, **options: Any) -> Self:
        """Note a folder or Hub id, and how to reach it."""
        # For an adapter on the Hub, transformers passes a revision that it has resolved to the base model's commit.
        revision = getattr(revision, "initial", revision)
        return cls(name, revision=revision, token=options.get("token"), cache_dir=options.get("cache_dir"))


class KeyphrasePipeline(Pipeline):
    """It takes the inputs and options of `Tagger`, and gives its results."""

    # Our models bring their own tokenizers, and transformers must not look for anything else.
    _load_tokenizer = _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False
    TASK: ClassVar[str]
    METHOD: ClassVar[str]

    def __init__(self, model: ModelName | Tagger, task: str = "", **options: Any) -> None:
        if isinstance(model, ModelName):
            if (dtype := options.pop("torch_dtype", None)) is not None:
                options["dtype"] = dtype
            is_default = model.name == default_model(self.METHOD)  # transformers names it, where the user named none
            model = Tagger(self.METHOD, None if is_default else model.name, **model.hub, **options)
        if not isinstance(model, Tagger):
            raise TypeError(f"model must be a folder or Hub id for {self.TASK}, not {type(model).__name__}")
        self.tagger = model
        named = ModelName(self.tagger.folder)
        named.device = torch.device(self.tagger.device)
        super().__init__(named, task=self.TASK, device=named.device)

    def __call__(self, inputs: Any, **options: Any) -> Any:
        """The keyphrases of one document or of many. Options given here override those given at construction."""
        return self.tagger(inputs, **options)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.tagger!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.tagger,)

    def save_pretrained(self, save_directory: str | Path) -> None:
        """Write a folder that `pipeline(task, model=folder)` opens."""
        self.tagger.save_pretrained(save_directory)

    def push_to_hub(self, repo_id: str, **options: Any) -> str:
        """Publish the model, and give its address. It takes `private`, `token` and `commit_message`."""
        return self.tagger.push_to_hub(repo_id, **options)

    # transformers' step-by-step interface, for one document and the options given at construction.

    def _sanitize_parameters(self) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, {}, {}

    def preprocess(self, document: Any) -> dict[str, Any]:
        return {"document": document}

    def _forward(self, model_inputs: dict[str, Any]) -> dict[str, list[Keyphrase]]:
        return {"keyphrases": self.tagger(model_inputs["document"])}

    def postprocess(self, model_outputs: dict[str, list[Keyphrase]]) -> list[Keyphrase]:
        return model_outputs["keyphrases"]


class KeyphraseGenerationPipeline(KeyphrasePipeline):
    """Present and absent keyphrases from BART, a span model and a phrase bank."""

    TASK = "keyphrase-generation"
    METHOD = "generate"

    def beams(self, inputs: Any, **options: Any) -> Any:
        """Everything that the generator writes for each document, before any filter."""
        return self.tagger.beams(inputs, **options)


class KeyphraseExtractionPipeline(KeyphrasePipeline):
    """Present keyphrases from an ensemble that is weighted for each document."""

    TASK = "keyphrase-extraction"
    METHOD = "extract"

    @property
    def learners(self) -> list[str]:
        """The learners' names. Each is also a `strategy`."""
        return self.tagger.learners

    @property
    def topic_words(self) -> list[list[str]]:
        """The words that describe each topic."""
        return self.tagger.topic_words

    def diagnose(self, inputs: Any, strategy: str | None = None) -> Any:
        """Each document's shares of the `topics`, its `difficulty` and `discrimination`, and the learners' weights."""
        return self.tagger.diagnose(inputs, strategy)
