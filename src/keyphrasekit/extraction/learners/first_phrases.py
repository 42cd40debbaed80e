"""FirstPhrases."""

from __future__ import annotations

from keyphrasekit.extraction.candidates import Scores
from keyphrasekit.extraction.context import Context


def first_phrases(doc: Context) -> Scores:
    """Earliest first, since writers name their subject in the title and the opening."""
    return {key: -mentions[0].start for key, mentions in doc.nouns.items()}
