"""The five supervised heads of Sun et al. (2021). These are for training, and have their losses."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from keyphrasekit.sources.spans.heads import OUTSIDE, needed_tags
from keyphrasekit.sources.spans.windows import Window
from keyphrasekit.text.candidates import MAX_NGRAM


class Head(nn.Module):
    """`forward` gives a score for each mention. `loss` takes `gold`, which says whether each is a keyphrase."""

    def loss(self, words: Tensor, window: Window, gold: Tensor) -> Tensor:
        """What training lowers. Likelihoods are divided by the number of words, so that the heads' losses are alike."""
        raise NotImplementedError


class SpanHead(Head):
    """The probability that a keyphrase starts at a word, times that word's attention to the mention's end."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.start = nn.Linear(size, 1)
        self.query = nn.Linear(size, width)
        self.key = nn.Linear(size, width)
        self.length_bias = nn.Parameter(torch.zeros(MAX_NGRAM))

    def forward(self, words: Tensor, window: Window) -> Tensor:
        return functional.logsigmoid(self.start(words))[window.starts, 0] + self._ends(words, window)

    def loss(self, words: Tensor, window: Window, gold: Tensor) -> Tensor:
        starts = torch.zeros(len(words), device=words.device).index_fill(0, window.starts[gold], 1)
        opening = functional.binary_cross_entropy_with_logits(self.start(words)[:, 0], starts)
        return opening - self._ends(words, window)[gold].sum() / len(words)

    def _ends(self, words: Tensor, window: Window) -> Tensor:
        query = self.query(words)
        key = self.key(words)
        offsets = window.lengths - 1
        products = (query[window.starts] * key[window.starts + offsets]).sum(1).float() / query.shape[1] ** 0.5
        table = products.new_full((len(words), MAX_NGRAM), -1e4).index_put((window.starts, offsets), products)
        return (table + self.length_bias).log_softmax(1)[window.starts, offsets]


class TagHead(Head):
    """Tags each word O, B, I, E or U. A mention scores the lowest probability among the tags that it needs."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.tags = nn.Sequential(nn.Linear(size, width), nn.ReLU(), nn.Linear(width, 5))

    def forward(self, words: Tensor, window: Window) -> Tensor:
        places, tags = _needed_tags(window)
        return self.tags(words).log_softmax(1)[places, tags].amin(1)

    def loss(self, words: Tensor, window: Window, gold: Tensor) -> Tensor:
        target = torch.full((len(words),), OUTSIDE, device=words.device)
        places, tags = _needed_tags(window)
        for n in reversed(gold.nonzero()[:, 0].tolist()):  # where keyphrases overlap, the longest gets the words
            if (target[places[n]] == OUTSIDE).all():
                target[places[n]] = tags[n]
        return functional.cross_entropy(self.tags(words), target)


class _Convolutions(nn.Module):
    """Convolutions of widths 1 to 5, computed only where a mention stands, which is a third of the places."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.kernels = nn.ModuleList(nn.Linear(n * size, width) for n in range(1, MAX_NGRAM + 1))

    def forward(self, words: Tensor, window: Window) -> Tensor:
        features = []
        for n, kernel in enumerate(self.kernels, 1):
            places = window.starts[window.lengths == n, None] + torch.arange(n, device=words.device)
            features.append(kernel(functional.embedding(places, words).flatten(1)))
        return torch.cat(features).relu()


class ChunkHead(Head):
    """Classifies each mention."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.convolutions = _Convolutions(size, width)
        self.score = nn.Linear(width, 1)

    def forward(self, words: Tensor, window: Window) -> Tensor:
        return self.score(self.convolutions(words, window))[:, 0]

    def loss(self, words: Tensor, window: Window, gold: Tensor) -> Tensor:
        return _chunk_loss(self(words, window), gold) / len(words)


class RankHead(ChunkHead):
    """Learns to put each keyphrase's best mention above that of every other phrase."""

    def loss(self, words: Tensor, window: Window, gold: Tensor) -> Tensor:
        return _rank_loss(self(words, window), window, gold)


class JointHead(ChunkHead):
    """Rank and Chunk on shared features. It decodes by the rank score."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__(size, width)
        self.chunk = nn.Linear(width, 1)

    def loss(self, words: Tensor, window: Window, gold: Tensor) -> Tensor:
        features = self.convolutions(words, window)
        chunking = _chunk_loss(self.chunk(features)[:, 0], gold) / len(words)
        return chunking + _rank_loss(self.score(features)[:, 0], window, gold)


HEADS: dict[str, type[Head]] = {
    "span": SpanHead,
    "tag": TagHead,
    "chunk": ChunkHead,
    "rank": RankHead,
    "joint": JointHead,
}


def _needed_tags(window: Window) -> tuple[Tensor, Tensor]:
    places, tags = needed_tags(window.starts.cpu().numpy(), window.lengths.cpu().numpy())
    return torch.tensor(places, device=window.starts.device), torch.tensor(tags, device=window.starts.device)


def _chunk_loss(logits: Tensor, gold: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, gold.to(logits.dtype), reduction="sum")


def _rank_loss(scores: Tensor, window: Window, gold: Tensor) -> Tensor:
    distinct, phrases = window.phrases.unique(return_inverse=True)
    best = scores.new_full((len(distinct),), -torch.inf).scatter_reduce(0, phrases, scores, "amax")
    is_gold = torch.zeros_like(distinct, dtype=torch.bool).index_fill(0, phrases[gold], True)
    hinges = (1 - best[is_gold, None] + best[None, ~is_gold]).relu()
    return hinges.sum() / max(1, hinges.numel())
