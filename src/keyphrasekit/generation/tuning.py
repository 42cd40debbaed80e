"""Choose a generator's evidence weights and its default cut, on validation documents."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tqdm.auto import tqdm

from keyphrasekit.generation.backends import load_backend
from keyphrasekit.generation.beams import Reading, evidence_ranking, paper_ranking
from keyphrasekit.generation.configuration import Evidence, GeneratorConfig
from keyphrasekit.generation.decoding import decode
from keyphrasekit.generation.modeling import KeyphraseGenerator
from keyphrasekit.scoring.inputs import Case
from keyphrasekit.scoring.scores import score_cases
from keyphrasekit.text.document import Document, Keyphrase

_DECAYS = (0.6, 0.7, 0.8, 0.9, 1.0)
_ABSENT_WEIGHTS = (0.25, 0.5, 0.75, 1.0)
_CUTS = tuple(n / 20 for n in range(1, 13))


def tune(generator: KeyphraseGenerator, documents: Sequence[Document]) -> tuple[GeneratorConfig, dict[str, Any]]:
    """The tuned config, and the documents' scores with it under the default and the paper's ranking."""
    windows = decode_all(generator, documents, "Tuning the cut")
    evidence, cut = choose(windows, documents)
    settings = replace(generator.settings, evidence=evidence, cut=cut)
    return settings, score_rankings(windows, documents, settings)


def decode_all(generator: KeyphraseGenerator, documents: Sequence[Document], label: str) -> list[list[list[Reading]]]:
    """Every document's readings, with a progress bar."""
    decoded = decode(generator, load_backend(generator, "auto"), documents, generator.settings.search, batch_size=16)
    return [readings for _, readings in tqdm(decoded, label, len(documents), unit="doc", disable=None)]


def score_rankings(
    windows: Sequence[list[list[Reading]]],
    documents: Sequence[Document],
    settings: GeneratorConfig,
    tokenize: str = "meng",
) -> dict[str, Any]:
    """Both rankings' scores from one decoding. The default one is scored at 5 without its cut, and at M with it."""
    ranked = [evidence_ranking(readings, settings.evidence) for readings in windows]
    return {
        "default": _score(ranked, documents, [5], 0, tokenize)
        | _score(ranked, documents, ["M"], settings.cut, tokenize),
        "paper": _score([paper_ranking(readings) for readings in windows], documents, [5, "M"], 0, tokenize),
    }


def choose(windows: Sequence[list[list[Reading]]], documents: Sequence[Document]) -> tuple[Evidence, float]:
    """The decay that ranks best, and then the absent weight and cut that select best.

    F1@M over all phrases would by itself shut absent ones out, so absent F1@M is added to it.
    """

    def rank(evidence: Evidence) -> list[list[Keyphrase]]:
        return [evidence_ranking(readings, evidence) for readings in windows]

    def quality(ranked: list[list[Keyphrase]], k: int | str, cut: float = 0) -> float:
        scores = _score(ranked, documents, [k], cut)
        return float(scores[f"all_f1@{k}"] + scores[f"absent_f1@{k}"])

    decay = max(_DECAYS, key=lambda decay: quality(rank(Evidence(decay=decay)), 5))
    rankings = {weight: rank(Evidence(decay, weight)) for weight in _ABSENT_WEIGHTS}
    weight, cut = max(itertools.product(rankings, _CUTS), key=lambda pair: quality(rankings[pair[0]], "M", pair[1]))
    return Evidence(decay, weight), cut


def _score(
    ranked: Sequence[list[Keyphrase]],
    documents: Sequence[Document],
    k: list[int | str],
    cut: float,
    tokenize: str = "meng",
) -> dict[str, Any]:
    cases = [
        Case([p["keyphrase"] for p in phrases if p["score"] >= cut], list(map(list, d.keyphrases)), [d.title, d.text])
        for phrases, d in zip(ranked, documents, strict=True)
    ]
    return score_cases(cases, k, tokenize=tokenize)
