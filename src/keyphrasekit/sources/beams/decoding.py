"""Run documents through a generator: windows in, each window's beams read against the whole document."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from keyphrasekit.runtime.backends import Backend
from keyphrasekit.sources.beams.configuration import Search
from keyphrasekit.sources.beams.forms import join_fields, write_sentences
from keyphrasekit.sources.beams.grounding import Grounder
from keyphrasekit.sources.beams.model import KeyphraseGenerator
from keyphrasekit.sources.beams.phrases import Beam, Reading, read_beam
from keyphrasekit.text.analysis import Analysis, Sentence
from keyphrasekit.text.document import FIELDS, Document
from keyphrasekit.text.function_words import is_function_word
from keyphrasekit.text.language import is_english
from keyphrasekit.text.windows import windows

_RESERVED_TOKENS = 6  # the start, the end and the separator


class Prepared(NamedTuple):
    """A document and the token ids of its windows. It has none if there is nothing to find in it."""

    analysis: Analysis
    sources: list[list[int]]
    english: bool


def prepare(generator: KeyphraseGenerator, document: Document) -> Prepared:
    """Analyse a document, and write its windows in the model's text form."""
    settings, tokenizer, analysis = generator.settings, generator.tokenizer, Analysis(document)

    def encode(text: str) -> list[int]:
        ids: list[int] = tokenizer(text, verbose=False)["input_ids"]
        return ids

    def size(sentence: Sentence) -> int:
        return len(encode(" " + write_sentences([sentence], settings.text_form))) - 2

    limit = settings.max_source_tokens - _RESERVED_TOKENS
    parts = windows(analysis.sentences, size, limit)
    if len(parts) > 2:  # the model favours what a window starts with, so a long document's ending gets one of its own
        parts.append(windows(parts[-1], size, limit // 4)[-1])

    sources = []
    for window in parts:
        words = (token.text for sentence in window for token in sentence.tokens if token.kind == "word")
        if any(not is_function_word(word) and any(char.isalpha() for char in word) for word in words):
            title, body = (write_sentences([s for s in window if s.field == f], settings.text_form) for f in FIELDS)
            ids = encode(join_fields(title, body, settings.separator))
            # Only a single word of hundreds of byte tokens can still be too long.
            sources.append(ids[:-1][: settings.max_source_tokens - 1] + ids[-1:])
    return Prepared(analysis, sources, is_english(analysis.words))


def read_windows(generator: KeyphraseGenerator, prepared: Prepared, beams: Iterable[list[Beam]]) -> list[list[Reading]]:
    """Each window's readings. Text that is not English gets no absent phrases, since they would be inventions."""
    ground = Grounder(prepared.analysis, generator.lexicon if prepared.english else None)
    return [[read_beam(beam, ground) for beam in window] for window in beams]


def decode(
    generator: KeyphraseGenerator,
    backend: Backend,
    documents: Iterable[Document],
    search: Search,
    batch_size: int,
    shortlist: bool = False,
) -> Iterator[tuple[Prepared, list[list[Reading]]]]:
    """Stream documents through the back end. If reading one fails, those before it still come out first."""
    failure: list[Exception] = []

    def prepare_all() -> Iterator[Prepared]:
        try:
            for document in documents:
                yield prepare(generator, document)
        except Exception as error:
            failure.append(error)

    ahead, behind = itertools.tee(prepare_all())
    beams = backend.decode((source for prepared in ahead for source in prepared.sources), search, batch_size, shortlist)
    for prepared in behind:
        yield prepared, read_windows(generator, prepared, itertools.islice(beams, len(prepared.sources)))
    if failure:
        raise failure[0]
