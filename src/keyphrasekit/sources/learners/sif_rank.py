"""SIFRank."""

from __future__ import annotations

import numpy as np

from keyphrasekit.sources.learners.context import Context
from keyphrasekit.text.candidates import Scores


def sif_rank(doc: Context, a: float = 2.7e-4) -> Scores:
    """Phrases whose contextual vectors point the document's way, with common words turned down (Sun et al., 2020).

    A transformer stands in for the paper's ELMo.
    """
    if not doc.nouns:
        return {}
    weights = np.array([a / (a + doc.frequencies.get(word.text.lower(), 0)) for word in doc.words], dtype=np.float32)
    vectors = doc.vectors * weights[:, None]
    places = [[n for mention in mentions for n in range(*mention)] for mentions in doc.nouns.values()]
    phrases = np.add.reduceat(vectors[np.concatenate(places)], np.cumsum([0, *map(len, places[:-1])]))
    whole = vectors[doc.topical].sum(0)
    cosines = phrases @ whole / (np.linalg.norm(phrases, axis=1) * np.linalg.norm(whole) + 1e-12)
    return dict(zip(doc.nouns, cosines.tolist(), strict=True))
