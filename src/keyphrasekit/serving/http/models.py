"""The loaded taggers, as every route reaches them."""

from collections.abc import Mapping, Sequence
from typing import Any

from starlette.exceptions import HTTPException

from keyphrasekit.errors import InputError
from keyphrasekit.serving.http.batching import Batcher
from keyphrasekit.serving.http.gate import Limits
from keyphrasekit.text.document import Keyphrase, as_document

_ONLY_FOR = {"ranking": "generate", "num_beams": "generate", "strategy": "extract"}


class Models:
    """Taggers by name. The first is the default."""

    def __init__(self, taggers: Mapping[str, Any], limits: Limits) -> None:
        self.taggers = taggers
        self._limits = limits
        self._batcher = Batcher()

    def named(self, name: str | None) -> Any:
        """One of the taggers. A name is only ever looked up here."""
        if name is not None and name not in self.taggers:
            raise HTTPException(404, f"no model of that name is loaded: there are {', '.join(self.taggers)}")
        return self.taggers[next(iter(self.taggers)) if name is None else name]

    async def tag(self, name: str | None, items: Sequence[Any], options: dict[str, Any]) -> list[list[Keyphrase]]:
        """Each document's keyphrases, if the request is within the limits."""
        tagger = self.named(name)
        for option, method in _ONLY_FOR.items():
            if option in options and tagger.method != method:
                raise InputError(f"{option} is for a model of the method {method!r}")
        if len(items) > self._limits.max_documents:
            raise HTTPException(413, f"a request may have {self._limits.max_documents:,} documents (--max-documents)")
        documents = [as_document(item, f"document {number}") for number, item in enumerate(items)]
        for number, document in enumerate(documents):
            if len(document.title) + len(document.text) > self._limits.max_chars:
                raise HTTPException(
                    413, f"document {number} is over {self._limits.max_chars:,} characters (--max-chars)"
                )
        return await self._batcher.tag(tagger, documents, options)
