"""The options that every pipeline shares, and their effect on a list of candidates."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from keyphrasekit.errors import InputError, check_choice, check_count, check_share
from keyphrasekit.sources.vocabulary import Vocabulary
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Keyphrase

KINDS = ("all", "present", "absent")


@dataclass(frozen=True)
class Selection:
    """Which of a document's candidates to return."""

    top_k: int | None = None
    min_score: float | None = None
    kind: str = "all"
    exclude: Sequence[str] = ()
    diversity: float = 0.0
    vocabulary: Vocabulary | None = None

    def apply(
        self, analysis: Analysis, candidates: Sequence[Keyphrase], cut: float, absent_cut: float | None = None
    ) -> list[Keyphrase]:
        """Select from candidates that come best first. The cuts are the model's own."""
        if self.vocabulary is not None:
            candidates = self.vocabulary.apply(analysis, candidates, cut)
        excluded = {analysis.product.key(phrase) for phrase in self.exclude}
        candidates = [
            candidate
            for candidate in candidates
            if self.kind in ("all", "present" if candidate["present"] else "absent")
            and not (excluded and analysis.product.key(candidate["keyphrase"]) in excluded)
        ]
        ranked: Iterable[Keyphrase] = candidates
        if self.diversity:
            from keyphrasekit.ranking.diversity import diversify

            ranked = diversify(candidates, self.diversity)
        least = {True: cut, False: cut if absent_cut is None else absent_cut}
        if self.min_score is not None or self.top_k is not None:
            least = dict.fromkeys(least, self.min_score or 0)
        return list(itertools.islice((c for c in ranked if c["score"] >= least[c["present"]]), self.top_k))


def read_selection(options: Mapping[str, Any]) -> dict[str, Any]:
    """Check a user's values for `Selection`'s fields, and bring them to its types. None means the default."""
    values = {name: getattr(Selection, name) if value is None else value for name, value in options.items()}
    for name, value in options.items():
        if value is None:
            continue
        if name == "top_k":
            check_count(name, value)
        elif name == "kind":
            check_choice(name, value, KINDS)
        elif name in ("min_score", "diversity"):
            check_share(name, value)
        else:
            phrases = _phrases(name, value)
            values[name] = Vocabulary(phrases) if name == "vocabulary" else phrases
    return values


def _phrases(name: str, value: Any) -> list[str]:
    if isinstance(value, (str, bytes)) or not isinstance(value, Iterable):
        raise InputError(f"{name} must be a list of phrases, not {type(value).__name__}")
    phrases = list(value)
    for position, phrase in enumerate(phrases):
        if not isinstance(phrase, str):
            raise InputError(f"{name}[{position}] is {type(phrase).__name__}, not a string")
    if name == "vocabulary" and not phrases:
        raise InputError("vocabulary is empty, so nothing could come back")
    return sorted(phrases) if isinstance(value, (set, frozenset)) else phrases
