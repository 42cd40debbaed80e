"""One short file a method. Each has no state: the shared context goes in, and scores come out."""

from __future__ import annotations

from collections.abc import Callable

from keyphrasekit.extraction.candidates import Scores
from keyphrasekit.extraction.context import Context
from keyphrasekit.extraction.learners.first_phrases import first_phrases
from keyphrasekit.extraction.learners.multipartite_rank import multipartite_rank
from keyphrasekit.extraction.learners.position_rank import position_rank
from keyphrasekit.extraction.learners.sif_rank import sif_rank
from keyphrasekit.extraction.learners.single_rank import single_rank
from keyphrasekit.extraction.learners.text_rank import text_rank
from keyphrasekit.extraction.learners.topic_rank import topic_rank
from keyphrasekit.extraction.learners.topical_page_rank import topical_page_rank
from keyphrasekit.extraction.learners.yake import yake

UNSUPERVISED: dict[str, Callable[[Context], Scores]] = {
    "firstphrases": first_phrases,
    "textrank": text_rank,
    "singlerank": single_rank,
    "positionrank": position_rank,
    "topicalpagerank": topical_page_rank,
    "topicrank": topic_rank,
    "multipartiterank": multipartite_rank,
    "yake": yake,
    "sifrank": sif_rank,
}
