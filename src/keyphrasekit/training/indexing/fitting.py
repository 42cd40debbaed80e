"""Fit the network that weighs the evidence for a subject, on records that the learners have not seen."""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tqdm.auto import tqdm

from keyphrasekit.ranking.indexer import indexer_evidence
from keyphrasekit.ranking.network import Network
from keyphrasekit.runtime.interface import Floats
from keyphrasekit.sources.bank import largest
from keyphrasekit.sources.vocabulary.habits import Habits
from keyphrasekit.sources.vocabulary.matches import find_entries
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.text.vocabulary import Vocabulary
from keyphrasekit.training.indexing.habits import Record, learn_habits
from keyphrasekit.training.ranker.network import fit_matrix
from keyphrasekit.training.thresholds import ScoredPhrases, tune_threshold

FEATURES = """matched mentions free in_title early matched_words words covered rarest_word length cosine cosine_gap
    by_meaning narrower known uses only_once chosen_when_held held absent_share votes root_votes nearest typical
    close_votes root_close_votes wide_votes root_wide_votes closest centroid companions margin margin_gap margin_rank
    closeness near best_margin""".split()
_ASIDE = 2_400  # records for the network, or a quarter of all
_NEW_TOPIC = 0.25  # of those
_CUTS = tuple(n / 50 for n in range(2, 36))


class Fitted(NamedTuple):
    """The habits of all the records, the network and its cut, and how many records that learned from."""

    habits: Habits
    network: Network
    cut: float
    aside: int


def fit_indexer(
    documents: Sequence[Document],
    subjects: Sequence[frozenset[int]],
    vectors: Floats,
    vocabulary: Vocabulary,
    labels: Floats,
    seed: int,
) -> Fitted:
    """Learn the habits without some records, fit the network on those, and learn the habits again from all."""
    shown = tqdm(documents, "Matching the entries", unit="doc", disable=None)
    records = [_record(Analysis(document), vectors[n], subjects[n], vocabulary) for n, document in enumerate(shown)]
    aside = _set_aside(vectors, np.random.default_rng(seed))
    first = learn_habits([record for n, record in enumerate(records) if n not in aside], vocabulary, seed)
    matrices = []
    hits = []
    for n in tqdm(sorted(aside), "Weighing the evidence", unit="doc", disable=None):
        evidence = indexer_evidence(vocabulary, labels, first, Analysis(documents[n]), vectors[n])
        matrices.append(evidence.matrix(FEATURES))
        hits.append(np.array([place in subjects[n] for place in evidence.places]))
    network = fit_matrix(FEATURES, np.concatenate(matrices), np.concatenate(hits), seed)
    scored = [
        ScoredPhrases(network.of_matrix(matrix), own, len(subjects[n]))
        for matrix, own, n in zip(matrices, hits, sorted(aside), strict=True)
    ]
    cut, _ = tune_threshold(scored, _CUTS)
    return Fitted(learn_habits(records, vocabulary, seed), network, cut, len(aside))


def _record(analysis: Analysis, vector: Floats, subjects: frozenset[int], vocabulary: Vocabulary) -> Record:
    terms = Counter({sys.intern(term): count for term, count in analysis.terms.items()})  # records share the strings
    return Record(terms, vector, subjects, frozenset(find_entries(vocabulary, analysis)))


def _set_aside(vectors: Floats, random: np.random.Generator) -> set[int]:
    """Some records at random, and all those around one. The latter teach the network what a new topic looks like."""
    size = min(_ASIDE, len(vectors) // 4)
    order = random.permutation(len(vectors)).tolist()
    around = largest(vectors @ vectors[order[0]] + 1, max(1, round(_NEW_TOPIC * size))).tolist()
    return set(list(dict.fromkeys([*around, *order]))[:size])
