"""`nlp.add_pipe("keyphrasekit")`. spaCy finds this through an entry point, so it imports no model until it is used."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

import keyphrasekit

_CONFIG: dict[str, Any] = {"method": "generate", "model": None, "spans_key": "keyphrases", "options": {}}


@Language.factory("keyphrasekit", default_config=_CONFIG, assigns=["doc.spans", "doc._.keyphrases"])  # type: ignore[untyped-decorator]
def make_component(
    nlp: Language, name: str, method: str, model: str | None, spans_key: str, options: dict[str, Any]
) -> "Keyphrases":
    """The component, with the arguments of `keyphrasekit.load`."""
    return Keyphrases(keyphrasekit.load(method, model, **options), spans_key)


class Keyphrases:
    """Puts every mention in `doc.spans[spans_key]`, and the tagger's whole result in `doc._.keyphrases`.

    The best phrase's mentions come first. A span's `id_` is its phrase, and the group's `attrs["scores"]` has their
    scores. A mention that ends within one of spaCy's tokens grows to hold that token.
    """

    def __init__(self, tagger: Any, spans_key: str) -> None:
        _add_extension()
        self._tagger = tagger
        self._spans_key = spans_key

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """Tag a stream. The tagger makes its own batches."""
        _add_extension()  # the processes of `n_process` may not have it
        ahead, behind = itertools.tee(docs)
        for keyphrases, doc in zip(self._tagger(doc.text for doc in ahead), behind, strict=True):
            mentions = [(phrase, span) for phrase in keyphrases for span in phrase["spans"]]
            spans = [
                doc.char_span(
                    span["start"], span["end"], "KEYPHRASE", span_id=phrase["keyphrase"], alignment_mode="expand"
                )
                for phrase, span in mentions
            ]
            scores = [phrase["score"] for phrase, _ in mentions]
            doc.spans[self._spans_key] = SpanGroup(doc, name=self._spans_key, spans=spans, attrs={"scores": scores})
            doc._.keyphrases = keyphrases
            yield doc


def _add_extension() -> None:
    if not Doc.has_extension("keyphrases"):
        Doc.set_extension("keyphrases", default=None)
