"""Choose a generator's vote decay and its default cut, on validation documents."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tqdm.auto import tqdm

from keyphrasekit.scoring.inputs import Case
from keyphrasekit.scoring.scores import Counts, average, score_cases
from keyphrasekit.sources.beams.as_written import paper_ranking
from keyphrasekit.sources.beams.configuration import Evidence, GeneratorConfig
from keyphrasekit.sources.beams.generator import Generator
from keyphrasekit.sources.beams.votes import Beam, evidence_ranking
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document, Keyphrase
from keyphrasekit.training.thresholds import ScoredPhrases, tune_threshold

_DECAYS = (0.6, 0.7, 0.8, 0.9, 1.0)
_ABSENT_SHARE = 1 / 8  # of the votes, with which an absent phrase reaches the cut
_CUTS = tuple(n / 20 for n in range(1, 13))


def tune(generator: Generator, documents: Sequence[Document]) -> tuple[GeneratorConfig, dict[str, Any]]:
    """The tuned config, and the documents' scores with it under both of the generator's own rankings."""
    windows, as_written = decode_all(generator, documents, "Tuning the cut")
    evidence, cut = choose(windows, documents)
    settings = replace(generator.settings, evidence=evidence, cut=cut)
    return settings, score_rankings(windows, as_written, documents, settings)


def decode_all(
    generator: Generator, documents: Sequence[Document], label: str
) -> tuple[list[list[list[Beam]]], list[list[Keyphrase]]]:
    """Every document's beams, and its phrases under the paper's ranking, with a progress bar."""
    decoded = generator.decode(map(Analysis, documents), generator.settings.search)
    windows = []
    as_written = []
    for analysis, beams in tqdm(decoded, label, len(documents), unit="doc", disable=None):
        windows.append(generator.read(analysis, beams))
        as_written.append(paper_ranking(analysis, beams))
    return windows, as_written


def score_rankings(
    windows: Sequence[list[list[Beam]]],
    as_written: Sequence[Sequence[Keyphrase]],
    documents: Sequence[Document],
    settings: GeneratorConfig,
    tokenize: str = "meng",
) -> dict[str, Any]:
    """Both rankings' scores from one decoding. `beams` is scored at 5 without its cut, and at M with it."""
    ranked = [evidence_ranking(beams, settings.evidence) for beams in windows]
    return {
        "beams": score_ranked(ranked, documents, [5], 0, tokenize)
        | score_ranked(ranked, documents, ["M"], settings.cut, tokenize),
        "paper": score_ranked(as_written, documents, [5, "M"], 0, tokenize),
    }


def choose(windows: Sequence[list[list[Beam]]], documents: Sequence[Document]) -> tuple[Evidence, float]:
    """The decay with the best present F1@5, and then the cut with the best present F1@M.

    Absent hits are too rare in a few hundred documents to tune anything on, so their weight follows from the cut.
    """

    def scored(decay: float) -> list[ScoredPhrases]:
        rankings = (evidence_ranking(beams, Evidence(decay)) for beams in windows)
        return [ScoredPhrases.of(*pair, present=True) for pair in zip(rankings, documents, strict=True)]

    def f1_at_5(decay: float) -> float:
        counts = [Counts(int(own.hits[:5].sum()), 5, own.gold) for own in scored(decay)]
        return float(average(counts, "f1-of-means")[2])

    decay = max(_DECAYS, key=f1_at_5)
    cut, _ = tune_threshold(scored(decay), _CUTS)
    return Evidence(decay, absent_weight=min(1.0, round(cut / math.sqrt(_ABSENT_SHARE), 2))), cut


def score_ranked(
    ranked: Sequence[Sequence[Keyphrase]],
    documents: Sequence[Document],
    k: list[int | str],
    cut: float,
    tokenize: str = "meng",
) -> dict[str, Any]:
    """The scores of the phrases that reach the cut."""
    kept = [[phrase for phrase in phrases if phrase["score"] >= cut] for phrases in ranked]
    return score_cases(as_cases(kept, documents), k, tokenize=tokenize)


def as_cases(ranked: Sequence[Sequence[Keyphrase]], documents: Sequence[Document]) -> list[Case]:
    """Each document's phrases, as the scorer reads them."""
    return [
        Case([phrase["keyphrase"] for phrase in phrases], list(map(list, d.keyphrases)), [d.title, d.text])
        for phrases, d in zip(ranked, documents, strict=True)
    ]
