"""Any supervised head."""

from __future__ import annotations

import math

from keyphrasekit.sources.learners.context import Context
from keyphrasekit.text.candidates import Scores


def supervised(doc: Context, encoder: str, head: str) -> Scores:
    """Each n-gram's best mention under one of an encoder's heads."""
    scores = zip(doc.ngrams, doc.encoded(encoder).scores[head].tolist(), strict=True)
    return {key: score for key, score in scores if score > -math.inf}
