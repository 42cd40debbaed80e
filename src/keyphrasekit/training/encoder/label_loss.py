"""The loss that teaches an encoder's one pass to search the phrase bank too."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from keyphrasekit.runtime.embeddings import Embed
from keyphrasekit.text.document import Document
from keyphrasekit.training.bank.building import SHARPNESS


class LabelLoss:
    """A softmax over every label of the training documents, by the cosine of its embedding and a document's vector."""

    def __init__(self, documents: Sequence[Document], embed: Embed, weight: float) -> None:
        uses = Counter(label.lower() for document in documents for label in document.labels)
        self._rows = {label: row for row, label in enumerate(uses)}
        self._embeddings = torch.from_numpy(embed(list(uses)))
        self._priors = torch.tensor(list(uses.values())).log()
        self._weight = weight

    def rows(self, document: Document) -> tuple[int, ...]:
        """Which of the labels are the document's."""
        return tuple(self._rows[label.lower()] for label in document.labels)

    def __call__(self, vectors: Tensor, rows: Sequence[tuple[int, ...]]) -> Tensor:
        """The sum over the documents of each one's mean loss."""
        cosines = torch.nn.functional.normalize(vectors) @ self._embeddings.to(vectors.device).T
        log_chances = (SHARPNESS * cosines + self._priors.to(vectors.device)).log_softmax(1)
        means = [chances[list(own)].mean() for chances, own in zip(log_chances, rows, strict=True)]
        return -self._weight * torch.stack(means).sum()
