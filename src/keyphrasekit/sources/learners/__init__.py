"""One short file a method. Each has no state: the shared input goes in, and scores come out."""

from keyphrasekit.sources.learners.first_phrases import first_phrases
from keyphrasekit.sources.learners.inputs import Learner
from keyphrasekit.sources.learners.multipartite_rank import multipartite_rank
from keyphrasekit.sources.learners.position_rank import position_rank
from keyphrasekit.sources.learners.sif_rank import sif_rank
from keyphrasekit.sources.learners.single_rank import single_rank
from keyphrasekit.sources.learners.text_rank import text_rank
from keyphrasekit.sources.learners.topic_rank import topic_rank
from keyphrasekit.sources.learners.topical_page_rank import topical_page_rank
from keyphrasekit.sources.learners.yake import yake

UNSUPERVISED: dict[str, Learner] = {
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
