"""What the two pipelines share: the shapes of input and result, options, devices and the warning on language."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from transformers import Pipeline

from keyphrasekit.pipelines.inputs import read_inputs
from keyphrasekit.pipelines.options import Options
from keyphrasekit.runtime.devices import usable_device
from keyphrasekit.store.folders import SavedModel
from keyphrasekit.text.document import Document, Keyphrase

Result = tuple[Document, bool, list[Keyphrase]]  # the middle one says whether the document is English


class KeyphrasePipeline(Pipeline):
    """One document gives a list of keyphrases. A list, tuple or Series gives a list of lists, and any other
    iterable gives an iterator.
    """

    # Our models bring their own tokenizers, and transformers must not look for anything else.
    _load_tokenizer = _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False
    model_class: ClassVar[type[SavedModel]]
    options_class: ClassVar[type[Options]]

    def __init__(self, model: Any, task: str, device: Any, options: dict[str, Any]) -> None:
        if not isinstance(model, self.model_class):
            raise TypeError(f"model must be the folder or Hub id of a model for {task}, not {type(model).__name__}")
        self._given = self.options_class.read(options)
        self._options: Any = self.options_class(**self._given)
        if isinstance(device, int):  # as in transformers, the index of whatever accelerator there is
            device = "cpu" if device < 0 else f"{usable_device().type}:{device}"
        # The model is moved first, since under torch.distributed transformers takes the device from it.
        super().__init__(model.to(usable_device(device)), task=task, device=model.device)

    def __call__(self, inputs: Any, **options: Any) -> Any:
        """The keyphrases of one document or of many. Options given here override those given at construction."""
        chosen = self._choose(options)
        shape, documents = read_inputs(inputs, chosen.max_chars)
        results = _warning_once(self._stream(documents, chosen))
        if shape == "stream":
            return results
        lists = list(results)
        return lists if shape == "list" else lists[0]

    def save_pretrained(self, save_directory: str | Path) -> None:
        """Write a folder that `pipeline(task, model=folder)` opens."""
        self.model.save_pretrained(save_directory)

    def push_to_hub(
        self, repo_id: str, *, private: bool | None = None, token: str | None = None, commit_message: str | None = None
    ) -> str:
        """Publish the model, in private unless told otherwise, and give its address."""
        from keyphrasekit.store.publishing import Destination

        return Destination(repo_id, private, token).push(self.model.folder, commit_message)

    def forward(self, model_inputs: dict[str, Any]) -> Any:
        """Our models see to devices themselves, so transformers' tensor handling is left out."""
        return self._forward(model_inputs)

    def _choose(self, options: dict[str, Any]) -> Any:
        return self.options_class(**self._given | self.options_class.read(options))

    def _stream(self, documents: Iterable[Document], options: Any) -> Iterator[Result]:
        raise NotImplementedError

    def _sanitize_parameters(self) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, {}, {}


def _warning_once(results: Iterable[Result]) -> Iterator[list[Keyphrase]]:
    warned = False
    for position, (document, english, keyphrases) in enumerate(results):
        if not english and not warned:
            warned = True
            warnings.warn(
                f"document {position if document.id is None else document.id} does not look like English, and the "
                "shipped models are English: such documents get only phrases from their own text",
                stacklevel=3,
            )
        yield keyphrases
