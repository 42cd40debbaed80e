"""A learner that weighs the trained learners' scores against a phrase's counts, place and edges.

In a language that they never saw, the heads often take a piece of a phrase, and counts then say more. A vote on ranks
cannot weigh the two for each phrase.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from keyphrasekit.ensemble.stacker_features import stacker_rows
from keyphrasekit.ranking.features import Row
from keyphrasekit.ranking.network import NETWORK_FILE, Network
from keyphrasekit.sources.learners.inputs import LearnerInput
from keyphrasekit.sources.learners.light import LightExtractor
from keyphrasekit.sources.learners.supervised import supervised
from keyphrasekit.store.atomic import write_text
from keyphrasekit.store.config import read_json
from keyphrasekit.text.candidates import Scores
from keyphrasekit.text.keys import Key

FEATURES_FILE = "features.json"
NEW_LANGUAGE = "new_language"


@dataclass(frozen=True)
class Stacker:
    """Its folder has its own copy of the lexical learner, so an ensemble can do without that one."""

    encoder: str
    lexical: LightExtractor
    network: Network

    @classmethod
    def load(cls, folder: Path, encoder: str) -> "Stacker":
        """What `save` wrote."""
        network = Network.load(folder / NETWORK_FILE, read_json(folder / FEATURES_FILE))
        return cls(encoder, LightExtractor.load(folder), network)

    def save(self, folder: Path) -> None:
        """Write its files."""
        self.lexical.save(folder)
        self.network.save(folder / NETWORK_FILE)
        write_text(folder / FEATURES_FILE, json.dumps(self.network.features) + "\n")

    def __call__(self, doc: LearnerInput) -> Scores:
        """The probability of each n-gram that some learner ranks high."""
        rows = features(doc, self.encoder, self.lexical)
        return dict(zip(rows, self.network(list(rows.values())).tolist(), strict=True))


def features(doc: LearnerInput, encoder: str, lexical: LightExtractor) -> dict[Key, Row]:
    """The rows that a stacker reads."""
    settings = doc.encoded(encoder).settings
    learned: dict[str, Scores] = {head: supervised(doc, encoder, head) for head in settings.heads}
    chances = lexical(doc.analysis)
    learned["lexical"] = dict(zip(chances, np.log(np.array(list(chances.values())) + 1e-9).tolist(), strict=True))
    is_new = doc.analysis.language.code not in settings.languages
    return {key: row | {NEW_LANGUAGE: is_new} for key, row in stacker_rows(doc, learned, encoder).items()}
