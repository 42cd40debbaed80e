"""SIFRank."""

import numpy as np

from keyphrasekit.sources.learners.inputs import LearnerInput
from keyphrasekit.text.candidates import Scores


def sif_rank(doc: LearnerInput, a: float = 2.7e-4) -> Scores:
    """Phrases whose contextual vectors point the document's way, with common words turned down (Sun et al., 2020).

    A transformer stands in for the paper's ELMo.
    """
    if not doc.analysis.nouns:
        return {}
    weights = np.array(
        [a / (a + doc.frequencies.get(word.text.lower(), 0)) for word in doc.analysis.words], dtype=np.float32
    )
    vectors = doc.phrase_vectors * weights[:, None]
    places = [[n for mention in mentions for n in range(*mention)] for mentions in doc.analysis.nouns.values()]
    phrases = np.add.reduceat(vectors[np.concatenate(places)], np.cumsum([0, *map(len, places[:-1])]))
    whole = vectors[doc.analysis.topical].sum(0)
    cosines = phrases @ whole / (np.linalg.norm(phrases, axis=1) * np.linalg.norm(whole) + 1e-12)
    return dict(zip(doc.analysis.nouns, cosines.tolist(), strict=True))
