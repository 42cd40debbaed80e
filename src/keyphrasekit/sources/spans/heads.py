"""The five supervised heads of Sun et al. (2021) in use. Each scores a window's mentions from its word vectors.

`training.encoder.heads` has the same in torch, with their losses.
"""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from keyphrasekit.runtime.interface import Floats
from keyphrasekit.sources.spans.windows import Window
from keyphrasekit.text.candidates import MAX_NGRAM

Layers = Mapping[str, Floats]
OUTSIDE, BEGIN, INSIDE, END, UNIT = range(5)


def span(layers: Layers, words: Floats, window: Window) -> Floats:
    """The log probability that a keyphrase starts at a word, plus that of its attention to the mention's end."""
    queries = linear(layers, "query", words)[window.starts]
    offsets = window.lengths - 1
    keys = linear(layers, "key", words)[window.starts + offsets]
    table = np.full((len(words), MAX_NGRAM), -1e4, np.float32)
    table[window.starts, offsets] = (queries * keys).sum(1) / queries.shape[1] ** 0.5
    opening = -np.logaddexp(0, -linear(layers, "start", words)[window.starts, 0])
    return np.asarray(opening + log_softmax(table + layers["length_bias"])[window.starts, offsets])


def tag(layers: Layers, words: Floats, window: Window) -> Floats:
    """The lowest log probability among the tags that a mention needs."""
    tags = log_softmax(linear(layers, "tags.2", np.maximum(linear(layers, "tags.0", words), 0)))
    return np.asarray(tags[needed_tags(window.starts, window.lengths)].min(1))


def convolution(layers: Layers, words: Floats, window: Window) -> Floats:
    """A score from convolutions of widths 1 to 5, which are computed only where a mention stands."""
    features = []
    for width in range(1, MAX_NGRAM + 1):
        places = window.starts[window.lengths == width, None] + np.arange(width)
        inputs = words[places].reshape(len(places), width * words.shape[1])
        features.append(linear(layers, f"convolutions.kernels.{width - 1}", inputs))
    return linear(layers, "score", np.maximum(np.concatenate(features), 0))[:, 0]


HEADS: dict[str, Callable[[Layers, Floats, Window], Floats]] = {
    "span": span,
    "tag": tag,
    "chunk": convolution,
    "rank": convolution,
    "joint": convolution,
}


def needed_tags(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each mention's words and their tags, in five columns. A shorter mention repeats its last."""
    last = lengths[:, None] - 1
    steps = np.minimum(np.arange(MAX_NGRAM), last)
    tags = np.select([last == 0, steps == 0, steps == last], [UNIT, BEGIN, END], INSIDE)
    return starts[:, None] + steps, tags


def linear(layers: Layers, name: str, inputs: Floats) -> Floats:
    """What torch's `Linear` of that name gives."""
    return inputs @ layers[f"{name}.weight"].T + layers[f"{name}.bias"]


def log_softmax(logits: Floats) -> Floats:
    """Along the last axis."""
    shifted = logits - logits.max(-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(-1, keepdims=True)))
