"""Any supervised head."""

import math

from keyphrasekit.sources.learners.inputs import LearnerInput
from keyphrasekit.text.candidates import Scores


def supervised(doc: LearnerInput, encoder: str, head: str) -> Scores:
    """Each n-gram's best mention under one of an encoder's heads."""
    scores = zip(doc.analysis.ngrams, doc.encoded(encoder).scores(head).tolist(), strict=True)
    return {key: score for key, score in scores if score > -math.inf}
