"""How ExHiRD-h reads and writes: whole words in the papers' text form, from a vocabulary of its training data."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from transformers import DataCollatorWithPadding, PreTrainedTokenizerFast

from keyphrasekit.runtime.devices import usable_device
from keyphrasekit.runtime.torch_backend import quietly
from keyphrasekit.sources.beams.forms import MASK, SEP, write_source
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import as_document
from keyphrasekit.text.protocol import meng_tokens
from keyphrasekit.training.baselines import exhird
from keyphrasekit.training.baselines.exhird import ExHiRDConfig, ExHiRDModel
from keyphrasekit.training.generator.paradigm import present_and_absent
from keyphrasekit.training.generator.recipe import Training

_BATCH = 16


class Hierarchical:
    """The `Paradigm` of ExHiRD."""

    def __init__(self, tokenizer: Any, max_source_tokens: int, max_target_tokens: int = 0) -> None:
        self.tokenizer = tokenizer
        self._ids: dict[str, int] = tokenizer.get_vocab()
        self._max_source_tokens = max_source_tokens
        self._max_target_tokens = max_target_tokens

    def encode(self, source: str, target: str) -> dict[str, list[int]]:
        """A row's `input_ids`, `attention_mask` and `labels`."""
        inputs, unknown = self.source_ids(source)
        labels = []
        for marker, phrases in zip((exhird.PRESENT, exhird.ABSENT), present_and_absent(source, target), strict=True):
            for words in filter(None, map(meng_tokens, phrases)):
                ids = [self._ids.get(word, unknown.get(word, exhird.UNKNOWN)) for word in words]
                labels += [marker, *ids, exhird.PHRASE_END]
        return inputs | {"labels": [*labels, exhird.END][: self._max_target_tokens]}

    def source_ids(self, source: str) -> tuple[dict[str, list[int]], dict[str, int]]:
        """The model's inputs, and the ids that this source's unknown words get."""
        words = _words(source)[: self._max_source_tokens] or [exhird.SPECIAL_TOKENS[exhird.UNKNOWN]]
        new = dict.fromkeys(word for word in words if word not in self._ids)
        unknown = {word: number for number, word in enumerate(new, len(self._ids))}
        ids = [unknown.get(word) or self._ids[word] for word in words]
        return {"input_ids": ids, "attention_mask": [1] * len(ids)}, unknown

    def summed_loss(self, model: Any, batch: Any) -> Any:
        """The sum of the losses of a batch's labels."""
        return model(**batch).loss * batch["labels"].ne(-100).sum()


def load_exhird(recipe: Training, start: Path | None, rows: Any) -> tuple[ExHiRDModel, Hierarchical]:
    """An earlier stage's model, or a new one whose vocabulary is the commonest words of the rows."""
    if start:
        model = ExHiRDModel.from_pretrained(start)
        tokenizer = PreTrainedTokenizerFast.from_pretrained(start)
    else:
        tokenizer = _tokenizer(itertools.chain(rows["source"][:], rows["target"][:]))
        settings = {"dropout": float(recipe.dropout or 0), "max_source_tokens": recipe.max_source_tokens}
        model = ExHiRDModel(ExHiRDConfig(vocab_size=len(tokenizer), **settings))
    return model, Hierarchical(tokenizer, recipe.max_source_tokens, recipe.max_target_tokens)


@quietly()
def predict(folder: str | Path, documents: Sequence[Any], window: int = 1, max_tokens: int = 100) -> list[list[str]]:
    """The phrases of a trained ExHiRD-h, for `keyphrasekit.score`.

    Args:
        folder: The output of its recipe.
        documents: Strings, or dicts with `title` and `text`.
        window: A phrase cannot start with the first word of one of this many before it. The paper has 4 on Inspec.
        max_tokens: The most words and markers that are written for a document.
    """
    model = ExHiRDModel.from_pretrained(folder).to(usable_device()).requires_grad_(False)
    tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
    paradigm = Hierarchical(tokenizer, model.config.max_source_tokens)
    vocabulary = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    sources = [write_source(Analysis(as_document(item, f"document {n}")), "paper") for n, item in enumerate(documents)]
    results = []
    for start in range(0, len(sources), _BATCH):
        inputs, unknown = zip(*map(paradigm.source_ids, sources[start : start + _BATCH]), strict=True)
        batch = DataCollatorWithPadding(tokenizer)(list(inputs)).to(model.device)
        for phrases, own in zip(model.write(**batch, window=window, max_tokens=max_tokens), unknown, strict=True):
            words = [*vocabulary, *own]
            results.append([" ".join(words[token] for token in phrase) for phrase in phrases])
    return results


def _words(text: str) -> list[str]:
    """Meng et al.'s tokens, where a mask or the separator stays whole."""
    return [word for piece in text.split() for word in ([piece] if piece in (MASK, SEP) else meng_tokens(piece))]


def _tokenizer(texts: Iterable[str]) -> Any:
    counts = Counter(word for text in texts for word in _words(text))
    words = [*exhird.SPECIAL_TOKENS, *(word for word, _ in counts.most_common(ExHiRDConfig.vocab_size))]
    pad, unknown, *_ = words
    model = WordLevel({word: number for number, word in enumerate(words)}, unknown)
    return PreTrainedTokenizerFast(tokenizer_object=Tokenizer(model), pad_token=pad, unk_token=unknown)
