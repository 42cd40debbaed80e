"""A saved generator in use: windows in, and each window's beams read against the whole document."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.interface import Decoder, Hypothesis, Search
from keyphrasekit.runtime.threads import until_failure
from keyphrasekit.runtime.weights import Weights, opening_ids
from keyphrasekit.sources.beams.configuration import GeneratorConfig
from keyphrasekit.sources.beams.forms import DELIMITER, ask_for_absent, join_fields, write_sentences
from keyphrasekit.sources.beams.grounding import Grounder
from keyphrasekit.sources.beams.votes import Beam, RawBeam, read_beam
from keyphrasekit.store.config import read_json, reading
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import FIELDS
from keyphrasekit.text.function_words import is_function_word
from keyphrasekit.text.lexicon import Lexicon
from keyphrasekit.text.tokens import Sentence
from keyphrasekit.text.windows import windows

WORDS_FILE = "words.json"
_RESERVED_TOKENS = 6  # the start, the end and the separator
_OPENING_TOKENS = 80  # enough for absent phrases. Most sources then have one length, so they can share a search


class Generator:
    """A folder with an adapter or with whole weights. Parts load on first use.

    Args:
        folder: Where its files are.
        runtime: What it runs on.
        phrases: Known keyphrases, which the decoder's shortlist must be able to spell.
        hub: The Hub client's `token` and `cache_dir`, for the base model.
    """

    def __init__(self, folder: Path, runtime: Runtime, phrases: Sequence[str] = (), **hub: Any) -> None:
        self.folder = folder
        self.runtime = runtime
        self.settings = GeneratorConfig.read(folder)
        base = self.settings.base_models["generator"]
        is_adapter = any(folder.glob("adapter_*"))
        self.weights = Weights(folder, (str(base["name"]), base["revision"]) if is_adapter else None, hub)
        self._phrases = phrases

    @property
    def relation(self) -> str:
        """What it is to its base model, in the Hub's words."""
        return "adapter" if self.weights.base else "finetune"

    @cached_property
    def decoder(self) -> Decoder:
        """What runs the search."""
        _ = self.weights.tokenizer, self._lexicon, self._ends  # a damaged file shows before a download
        return self.runtime.decoder(self.weights, self._phrases)

    def decode(
        self,
        analyses: Iterable[Analysis],
        search: Search,
        batch_size: int = 16,
        shortlist: bool = False,
        absent: bool = False,
    ) -> Iterator[tuple[Analysis, list[list[RawBeam]]]]:
        """Each document with its windows' beams. If reading one fails, those before it still come out first.

        With `absent`, the model is asked for absent phrases, and each beam ends after one. That takes no
        `shortlist`, which would save no time, and under which CTranslate2 may miss the end of a phrase.
        A One2Set model's beams are its slots that are not null, and only the search's length limit applies to it.
        """
        failures: list[Exception] = []
        prepared = ((analysis, self.sources(analysis, absent)) for analysis in analyses)
        ahead, behind = itertools.tee(until_failure(prepared, failures))
        stop = self.weights.tokenizer.token_to_id(DELIMITER) if absent else None
        inputs = (ids for _, sources in ahead for ids in sources)
        decoded: Iterator[list[Hypothesis]]
        if self.settings.slots:
            filled = self.decoder.fill(inputs, self.settings.slots, search.max_new_tokens, batch_size)
            decoded = (self._best_first(slots[len(slots) // 2 if absent else 0 :]) for slots in filled)
        else:
            decoded = self.decoder.decode(inputs, search, batch_size, shortlist and not absent, stop)
        for analysis, sources in behind:
            yield analysis, [list(map(self._as_text, beams)) for beams in itertools.islice(decoded, len(sources))]
        if failures:
            raise failures[0]

    def read(self, analysis: Analysis, beams: Iterable[Iterable[RawBeam]]) -> list[list[Beam]]:
        """Each window's beams as phrases. Text that is not English gets no absent ones, which would be inventions."""
        ground = Grounder(analysis, self._lexicon if analysis.english else None)
        return [[read_beam(beam, ground) for beam in window] for window in beams]

    def sources(self, analysis: Analysis, absent: bool = False) -> list[list[int]]:
        """The token ids of a document's windows. Those with nothing to find are left out."""
        settings = self.settings
        limit = settings.max_source_tokens - _RESERVED_TOKENS
        is_cut = settings.long_texts == "cut"
        parts = [analysis.sentences] if is_cut else windows(analysis.sentences, self._size, limit)
        if len(parts) > 2:  # the model favours what a window starts with, so a long text's ending gets one of its own
            parts.append(windows(parts[-1], self._size, limit // 4)[-1])
        most = min(_OPENING_TOKENS, settings.max_source_tokens) if absent else settings.max_source_tokens
        sources = []
        for window in parts:
            words = (token.text for sentence in window for token in sentence.tokens if token.kind == "word")
            if any(not is_function_word(word) and any(map(str.isalpha, word)) for word in words):
                title, body = (write_sentences([s for s in window if s.field == f], settings.text_form) for f in FIELDS)
                source = join_fields(title, body, settings.separator)
                ids = self.weights.tokenizer.encode(ask_for_absent(source) if absent else source).ids
                sources.append(ids[:-1][: most - 1] + ids[-1:])
        return sources

    def _size(self, sentence: Sentence) -> int:
        text = " " + write_sentences([sentence], self.settings.text_form)
        return len(self.weights.tokenizer.encode(text, add_special_tokens=False))

    def _best_first(self, slots: list[Hypothesis]) -> list[Hypothesis]:
        _, last = self._ends
        return sorted((slot for slot in slots if slot.ids != [last]), key=lambda slot: -slot.score)

    def _as_text(self, beam: Hypothesis) -> RawBeam:
        first, last = self._ends
        ids = [token for token in itertools.takewhile(last.__ne__, beam.ids) if token not in first]
        return RawBeam(self.weights.tokenizer.decode(ids, skip_special_tokens=False), beam.score, last in beam.ids)

    @cached_property
    def _ends(self) -> tuple[list[int], int]:
        return opening_ids(self.weights.tokenizer), self.weights.special_id("eos")

    @cached_property
    def _lexicon(self) -> Lexicon:
        """The training corpus's words, and the tokenizer's whole words, which cover other subjects."""
        tokens = self.weights.tokenizer.get_vocab()
        whole = [token[1:].lower() for token in tokens if token.startswith(("Ġ", "▁")) and token[1:].isalpha()]
        with reading(self.folder / WORDS_FILE) as path:
            return Lexicon(whole + read_json(path))
