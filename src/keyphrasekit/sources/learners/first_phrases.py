"""FirstPhrases."""

from keyphrasekit.sources.learners.inputs import TextInput
from keyphrasekit.text.candidates import Scores


def first_phrases(doc: TextInput) -> Scores:
    """Earliest first, since writers name their subject in the title and the opening."""
    return {key: -mentions[0].start for key, mentions in doc.analysis.nouns.items()}
