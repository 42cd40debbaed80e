"""FirstPhrases."""

from __future__ import annotations

from keyphrasekit.sources.learners.context import Context
from keyphrasekit.text.candidates import Scores


def first_phrases(doc: Context) -> Scores:
    """Earliest first, since writers name their subject in the title and the opening."""
    return {key: -mentions[0].start for key, mentions in doc.nouns.items()}
