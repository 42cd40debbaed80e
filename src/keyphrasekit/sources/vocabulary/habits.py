"""How a library has indexed: a bank of its records, whose phrases are subjects, and a classifier for each subject."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from keyphrasekit.runtime.interface import Floats
from keyphrasekit.sources.bank import Bank, largest
from keyphrasekit.sources.sparse_rows import SparseRows
from keyphrasekit.store.config import reading

FILE = "habits.safetensors"
_NEIGHBOURS = 50
_SHARPNESS = {"close_votes": 30, "wide_votes": 8}  # of a softmax over the neighbours' cosines
_PROPOSED = {"votes": 60, "wide_votes": 60, "centroid": 20, "covered_known": 20}
_LIKELIEST = 8  # subjects, whose companions are looked up


@dataclass(frozen=True)
class Habits:
    """Arrays by subject follow the bank's phrases.

    Attributes:
        bank: Its phrases are the subjects in use, and their embeddings the mean vectors of their records.
        places: Each subject's place in the vocabulary.
        vectors: Each record's embedding.
        term_weights: Each subject's classifier, over the bank's terms. One of a single record has none.
        vector_weights: The same classifiers, over a record's embedding, with the bias last.
    """

    bank: Bank
    places: Any
    vectors: Floats
    term_weights: SparseRows
    vector_weights: Floats

    @classmethod
    def load(cls, folder: Path) -> "Habits":
        """What `save` wrote."""
        bank = Bank.load(folder)
        with reading(folder / FILE) as path:
            arrays = load_file(path)
            terms = SparseRows(arrays["values"], arrays["columns"], arrays["starts"], len(bank.terms))
            terms.check()
            dense = (arrays[name].astype(np.float32) for name in ("vectors", "vector_weights"))
            return cls(bank, arrays["places"], next(dense), terms, next(dense))

    def save(self, folder: Path) -> None:
        """Write them in half precision."""
        self.bank.save(folder)
        terms = self.term_weights
        floats = {"vectors": self.vectors, "vector_weights": self.vector_weights, "values": terms.values}
        numbers = {"places": self.places, "columns": terms.columns, "starts": terms.starts}
        arrays: dict[str, Any] = {name: np.ascontiguousarray(own, np.float16) for name, own in floats.items()}
        save_file(arrays | {name: np.asarray(own, np.int32) for name, own in numbers.items()}, folder / FILE)

    def features(self, terms: Counter[str], vector: Floats, also: list[int]) -> dict[str, Mapping[int, float]]:
        """The evidence for the subjects that the habits propose, and for the entries `also`, by their places."""
        bank = self.bank
        lookup = bank.look_up(terms)
        cosines = self.vectors @ vector
        near = largest(cosines + 1, _NEIGHBOURS)
        found = {"votes": lookup.votes, "nearest": lookup.nearest, "centroid": bank.cosines(vector)}
        for name, sharpness in _SHARPNESS.items():
            influence = np.exp(sharpness * (cosines[near] - cosines[near[0]]))
            found[name] = bank.labels.sum_of(near, influence / influence.sum())
        labels = bank.labels.take(near)
        found["closest"] = np.zeros(len(self.places), np.float32)
        np.maximum.at(found["closest"], labels.columns, cosines[near][labels.rows])
        found["covered_known"] = np.where(lookup.covered > 0.6, found["centroid"], 0)

        proposed = {own for name, count in _PROPOSED.items() for own in largest(found[name], count).tolist()}
        subjects = sorted(proposed.union(self._subjects[place] for place in also if place in self._subjects))
        margins = self._margins(subjects, terms, vector)
        likeliest = np.argsort(-margins, kind="stable")[:_LIKELIEST]
        companions = bank.cooccurrence({subjects[n]: 1 / (1 + np.exp(-3 * margins[n])) for n in likeliest})
        uses, absent, held = bank.counts[subjects].T
        columns: dict[str, Any] = {name: values[subjects] for name, values in found.items()}
        columns |= {f"root_{name}": np.sqrt(columns[name]) for name in ("votes", *_SHARPNESS)}
        columns |= {
            "known": np.ones(len(subjects)),
            "uses": np.log(uses),
            "only_once": uses == 1,
            "chosen_when_held": (uses - absent) / (held + 2),
            "held": np.log1p(held),
            "absent_share": absent / (uses + 1),
            "typical": bank.typical(subjects, lookup),
            "companions": np.log1p(companions[subjects]),
            "margin": margins + 1,
            "margin_gap": margins - margins.max(),
            "margin_rank": 1 / (1 + np.argsort(np.argsort(-margins, kind="stable")) / 5),
        }
        places = self.places[subjects].tolist()
        features: dict[str, Mapping[int, float]] = {
            name: dict(zip(places, np.asarray(values, float).tolist(), strict=True)) for name, values in columns.items()
        }
        # How like the library's records the document is, which says how far all the above can be trusted.
        whole = {"closeness": lookup.closeness, "near": cosines[near[:10]].mean(), "best_margin": margins.max()}
        return features | {name: dict.fromkeys([*places, *also], float(value)) for name, value in whole.items()}

    def _margins(self, subjects: list[int], terms: Counter[str], vector: Floats) -> Floats:
        weights = np.zeros(len(self.bank.terms), np.float32)
        columns, values = self.bank.weighted(terms)
        weights[columns] = values
        entries = self.term_weights.take(subjects)
        by_terms = np.bincount(entries.rows, entries.values * weights[entries.columns], len(subjects))
        return np.asarray(by_terms + self.vector_weights[subjects] @ np.append(vector, 1))

    @cached_property
    def _subjects(self) -> dict[int, int]:
        return {place: subject for subject, place in enumerate(self.places.tolist())}
