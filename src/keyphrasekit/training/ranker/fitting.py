"""Fit a ranker's network, and tune its cuts."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from keyphrasekit.errors import InputError
from keyphrasekit.generation.matching import label_key
from keyphrasekit.ranking.configuration import RankerConfig
from keyphrasekit.ranking.features import Features
from keyphrasekit.ranking.model import Ranker
from keyphrasekit.ranking.network import NETWORK_FILE, Network
from keyphrasekit.ranking.selection import lowered
from keyphrasekit.ranking.tidying import tidy
from keyphrasekit.text.document import Document, Keyphrase
from keyphrasekit.training.generator.tuning import score_ranked
from keyphrasekit.training.ranker.network import fit_network
from keyphrasekit.training.thresholds import ScoredPhrases, tune_threshold

Ranked = Sequence[Sequence[Keyphrase]]
_CUTS = [round(n / 100, 2) for n in (*range(5, 20), *range(20, 62, 2))]
_LEAST_ABSENT_CUT = 0.1  # below this, a suggestion is too often off the subject
_NEARLY = 0.95  # of the best F1


def is_gold(phrases: Sequence[str], document: Document) -> list[bool]:
    """Which phrases match one of the document's own by the stem key."""
    gold = {label_key(variant) for variants in document.keyphrases for variant in variants}
    return [label_key(phrase) in gold for phrase in phrases]


def learn(
    features: Sequence[Features], documents: Sequence[Document], seed: int, start: Network | None = None
) -> Network:
    """A network for those documents, which none of the sources may have been trained on.

    It also sees half of them without their beams, so that it can do without BART.
    """
    features = [*features, *(own.only("spans", "bank", "nouns") for own in features[::2])]
    documents = [*documents, *documents[::2]]
    phrases = ([candidate.phrase.text for candidate in own.candidates] for own in features)
    gold = [hit for hits in map(is_gold, phrases, documents) for hit in hits]
    if not any(gold):
        raise InputError(f"no candidate is a keyphrase in any of the ranker's {len(documents):,} documents")
    return fit_network([row for own in features for row in own.rows], gold, seed, start)


def rank_all(ranker: Ranker, features: Iterable[Features]) -> Ranked:
    """Each document's phrases, as `min_score=0` gives them."""
    return [list(tidy(ranker.rank(own))) for own in features]


def tune(ranker: Ranker, features: Sequence[Features], documents: Sequence[Document]) -> Ranked:
    """Give the ranker cuts that suit the documents, and give their phrases."""
    lists = rank_all(ranker, features)
    ranker.settings = replace(
        ranker.settings, cut=_cut(lists, documents, True), absent_cut=_cut(lists, documents, False)
    )
    return lists


def save(ranker: Ranker) -> None:
    """Write the ranker's network and settings to its folder."""
    ranker.network.save(ranker.folder / NETWORK_FILE)
    replace(ranker.settings, features=ranker.network.features).write(ranker.folder)


def headline(
    lists: Ranked, documents: Sequence[Document], settings: RankerConfig, tokenize: str = "meng"
) -> dict[str, Any]:
    """For each kind, F1@5 as with `kind` and `top_k=5`, and F1@M as with no option."""
    scores = score_ranked(above_cuts(lists, settings), documents, ["M"], 0, tokenize)
    for kind in ("present", "absent"):
        at_5 = score_ranked([own[:5] for own in _only(lists, kind)], documents, [5], 0, tokenize)
        scores[f"{kind}_f1@5"] = at_5[f"{kind}_f1@5"]
    return scores


def above_cuts(lists: Ranked, settings: RankerConfig) -> Ranked:
    """What the pipeline returns by default."""
    cuts = ({True: lowered(settings.cut, own), False: settings.absent_cut} for own in lists)
    return [[p for p in own if p["score"] >= cut[p["present"]]] for own, cut in zip(lists, cuts, strict=True)]


def calibration(lists: Ranked, documents: Sequence[Document]) -> list[tuple[str, int, float]]:
    """For each band of scores: its name, how many phrases lie in it, and the share of those that are gold."""
    scores = np.array([phrase["score"] for own in lists for phrase in own])
    phrases = ([phrase["keyphrase"] for phrase in own] for own in lists)
    gold = np.array([hit for hits in map(is_gold, phrases, documents) for hit in hits])
    bands = {
        f"{low} to {high}": gold[(low <= scores) & (scores < high)]
        for low, high in itertools.pairwise((0, 0.05, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 1))
    }
    return [(name, len(hits), float(hits.mean())) for name, hits in bands.items() if len(hits)]


def _only(lists: Ranked, kind: str) -> Ranked:
    return [[phrase for phrase in own if phrase["present"] == (kind == "present")] for own in lists]


def _cut(lists: Ranked, documents: Sequence[Document], present: bool) -> float:
    """The lowest cut that is nearly the best, since gold lists leave good phrases out."""
    scored = [ScoredPhrases.of(*pair, present) for pair in zip(lists, documents, strict=True)]
    cuts = [cut for cut in _CUTS if present or cut >= _LEAST_ABSENT_CUT]
    cut, f1 = tune_threshold(scored, cuts, nearly=_NEARLY)
    return cut if f1 else RankerConfig.cut
