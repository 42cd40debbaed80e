"""The handler that Hugging Face's Inference Endpoints run. A pushed model's `handler.py` imports it."""

from pathlib import Path
from typing import Any

from keyphrasekit.errors import InputError
from keyphrasekit.serving.requests import remote_options
from keyphrasekit.store.folders import method_of
from keyphrasekit.tagger import Tagger


class EndpointHandler:
    """Runs the model in the repository's folder."""

    def __init__(self, path: str = "") -> None:
        self._tagger = Tagger(method_of(Path(path)), Path(path))

    def __call__(self, data: dict[str, Any]) -> Any:
        """The keyphrases of `inputs`, which is a document or a list of them, with the options in `parameters`."""
        if "inputs" not in data:
            raise InputError(
                'the request needs "inputs": a text, an object with "title" and "text", or a list of those'
            )
        return self._tagger(data["inputs"], **remote_options(data.get("parameters") or {}))
