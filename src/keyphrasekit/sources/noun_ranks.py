"""What four graph learners make of a text's noun phrases. They need no model, and do well on news."""

from keyphrasekit.sources.learners.inputs import TextInput
from keyphrasekit.sources.learners.multipartite_rank import multipartite_rank
from keyphrasekit.sources.learners.position_rank import position_rank
from keyphrasekit.sources.learners.single_rank import single_rank
from keyphrasekit.sources.learners.text_rank import text_rank
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.keys import Key

_LEARNERS = {"multipartite": multipartite_rank, "position": position_rank, "single": single_rank, "text": text_rank}


def noun_ranks(analysis: Analysis) -> dict[Key, dict[str, float]]:
    """For each noun phrase, each learner's rank score and its share of the best score. The best phrases come first."""
    doc = TextInput(analysis)
    rows: dict[Key, dict[str, float]] = {key: {} for key in analysis.nouns}
    for name, learner in _LEARNERS.items():
        scores = learner(doc)
        best = max(scores.values(), default=0) or 1
        for rank, key in enumerate(sorted(scores, key=scores.__getitem__, reverse=True), 1):
            rows[key] |= {f"nouns.{name}_rank": rank**-0.5, f"nouns.{name}": scores[key] / best}
    order = sorted(rows, key=lambda key: -sum(value for name, value in rows[key].items() if name.endswith("rank")))
    return {key: rows[key] for key in order}
