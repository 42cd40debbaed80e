"""Put a ranker's parts in a folder, fit its network, and tune its cuts."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from keyphrasekit.errors import InputError
from keyphrasekit.generation.matching import label_key
from keyphrasekit.ranking.configuration import RankerConfig
from keyphrasekit.ranking.model import Dossier, Ranker, ranked
from keyphrasekit.ranking.network import Network, fit_network
from keyphrasekit.runtime.embeddings import MeanEmbedder
from keyphrasekit.sources.bank import Bank
from keyphrasekit.store.atomic import atomic_write
from keyphrasekit.store.folders import copy_files
from keyphrasekit.text.document import Document, Keyphrase
from keyphrasekit.training.bank.building import build_bank
from keyphrasekit.training.bank.joining import join_banks
from keyphrasekit.training.encoder.modeling import HeadSettings
from keyphrasekit.training.generator.tuning import score_ranked
from keyphrasekit.training.ranker.journal import BeamJournal
from keyphrasekit.training.thresholds import ScoredPhrases, tune_threshold

Ranked = Sequence[Sequence[Keyphrase]]
_CUTS = [round(n / 100, 2) for n in (*range(5, 20), *range(20, 62, 2))]
_NEARLY = 0.95  # of the best F1
_FARTHEST = 0.05  # the share of documents on a bank's own subjects that get no phrases from it


def assemble(
    folder: Path,
    spans: Path,
    embedder: MeanEmbedder,
    name: dict[str, str | None],
    documents: Sequence[Document],
    earlier: Bank | None = None,
) -> None:
    """Write all that a ranker needs before its fit, whole or not at all. Its bank takes in the `earlier` one."""
    HeadSettings.read(spans)
    bank = build_bank(documents, embedder)
    if not bank.phrases:
        raise InputError(f"the bank's {len(documents):,} documents have no keyphrase to put in it")
    with atomic_write(folder) as draft:
        copy_files(spans, draft / "spans")
        (join_banks(earlier, bank) if earlier else bank).save(draft)
        if not name["revision"]:
            embedder.save(draft / "embedder")
        RankerConfig(name, features=[]).write(draft)


def examine_all(
    ranker: Ranker, journal: BeamJournal, documents: Sequence[Document], label: str, num_beams: int | None = None
) -> list[Dossier]:
    """Each document's candidates and evidence."""
    return list(itertools.starmap(ranker.examine, journal.read(documents, ranker.settings, num_beams, label)))


def is_gold(phrases: Sequence[str], document: Document) -> list[bool]:
    """Which phrases match one of the document's own by the stem key."""
    gold = {label_key(variant) for variants in document.keyphrases for variant in variants}
    return [label_key(phrase) in gold for phrase in phrases]


def learn(
    dossiers: Sequence[Dossier], documents: Sequence[Document], seed: int, start: Network | None = None
) -> Network:
    """A network for those documents, which none of the three sources may have been trained on.

    It also sees half of them without their beams, so that it can do without BART.
    """
    dossiers = [*dossiers, *(dossier.only("spans", "bank") for dossier in dossiers[::2])]
    documents = [*documents, *documents[::2]]
    phrases = ([candidate.phrase.text for candidate in dossier.candidates] for dossier in dossiers)
    gold = [hit for own in map(is_gold, phrases, documents) for hit in own]
    if not any(gold):
        raise InputError(f"no candidate is a keyphrase in any of the ranker's {len(documents):,} documents")
    return fit_network([row for dossier in dossiers for row in dossier.rows], gold, seed, start)


def least_familiarity(values: Sequence[float]) -> float:
    """Below this, a text is farther from the bank's subjects than nearly all of the documents that these are of."""
    return round(float(np.quantile(values, _FARTHEST)), 3)


def tune(ranker: Ranker, network: Network, dossiers: Sequence[Dossier], documents: Sequence[Document]) -> Ranked:
    """Save the network with cuts and a familiarity that suit the documents, and give their phrases."""
    least = least_familiarity([dossier.familiarity for dossier in dossiers])
    lists = [ranked(dossier, network, least) for dossier in dossiers]
    cuts: dict[str, Any] = {"cut": _cut(lists, documents, True), "absent_cut": _cut(lists, documents, False)}
    ranker.update(replace(ranker.settings, features=network.features, least_familiarity=least, **cuts), network)
    return lists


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
    return [[p for p in own if p["score"] >= (settings.cut if p["present"] else settings.absent_cut)] for own in lists]


def calibration(lists: Ranked, documents: Sequence[Document]) -> list[tuple[str, int, float]]:
    """For each band of scores: its name, how many phrases lie in it, and the share of those that are gold."""
    scores = np.array([phrase["score"] for own in lists for phrase in own])
    phrases = ([phrase["keyphrase"] for phrase in own] for own in lists)
    gold = np.array([hit for own in map(is_gold, phrases, documents) for hit in own])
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
    cut, f1 = tune_threshold(scored, _CUTS, nearly=_NEARLY)
    return cut if f1 else RankerConfig.cut
