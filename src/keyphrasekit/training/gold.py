"""Which of a document's candidates its labels stand for."""

from keyphrasekit.text.analysis import Analysis


def gold_ngrams(analysis: Analysis) -> list[bool]:
    """For each n-gram, whether its stem key is a label's."""
    stems = analysis.language.stem_key
    labels = {stems(analysis.product.key(label)) for variants in analysis.document.keyphrases for label in variants}
    return [stems(key) in labels for key in analysis.ngrams]
