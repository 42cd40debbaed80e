"""What the demo's tabs compute. It has no state, so one visitor's text cannot reach another."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.limits import limited
from keyphrasekit.corpora.vocabularies import read_vocabulary
from keyphrasekit.errors import InputError, check_choice
from keyphrasekit.generation.pseudo_labels import PseudoLabel, mine, title_phrases
from keyphrasekit.runtime.embeddings import Embed
from keyphrasekit.scoring.scores import PROTOCOLS, score, scoring_key
from keyphrasekit.text.document import Document
from keyphrasekit.text.languages.detection import detect
from keyphrasekit.text.vocabulary import Vocabulary

MAX_CHARS = 10_000
MAX_PHRASES = 100
MAX_ROWS = 200
MAX_FILE_CHARS = 400_000
MAX_ENTRIES = 10_000
MAX_MB = 4
MAX_UNPACKED_MB = 20
_LEAST_SHOWN = 0.005  # a lower score would be shown as 0.00
_LEAST_SUGGESTED = 0.02


@dataclass(frozen=True)
class Service:
    """`taggers` has the keys `generate` and `extract`."""

    taggers: dict[str, Any]
    embed: Embed

    def tag(
        self, document: Document, top_k: int, style: str = "keywords", vocabulary: Vocabulary | None = None
    ) -> dict[str, Any]:
        """Each method's best present phrases, and the generator's best absent ones."""
        generated = self.taggers["generate"](document, min_score=_LEAST_SHOWN, style=style, vocabulary=vocabulary)
        present = [phrase for phrase in generated if phrase["present"]]
        absent = [phrase for phrase in generated if not phrase["present"] and phrase["score"] >= _LEAST_SUGGESTED]
        return {
            "generate": present[:top_k] + absent[:top_k],
            "extract": self.taggers["extract"](
                document, top_k=top_k, min_score=_LEAST_SHOWN, style=style, vocabulary=vocabulary
            ),
        }

    def why(self, document: Document, top_k: int = 5) -> dict[str, Any]:
        """The phrases of `tag` with their votes, the diagnosis, and the weights and votes under two strategies."""
        extract = self.taggers["extract"]
        found = {"keyphrases": extract(document, explain=True, top_k=top_k, min_score=_LEAST_SHOWN)}
        for strategy in ("adaptive", "weighted"):
            found |= extract.diagnose(document, strategy)
            phrases = extract(document, strategy=strategy, explain=True, top_k=top_k, min_score=_LEAST_SHOWN)
            found[strategy] = {"weights": found.pop("weights"), "keyphrases": phrases}
        ranking = extract(document, strategy="average", explain=True, min_score=0)  # no learner has weight 0
        firsts = {name: max(ranking, key=lambda p: p["votes"][name]) for name in extract.learners if ranking}
        found["first_choices"] = {name: p["keyphrase"] for name, p in firsts.items() if p["votes"][name]}
        topics = zip(found.pop("topic_words", None) or extract.topic_words, found["topics"], strict=True)
        return found | {"topics": [{"words": words, "share": share} for words, share in topics]}

    def pseudo_label(self, document: Document) -> PseudoLabel:
        """TPG's training example."""
        if not (document.title.strip() and document.text.strip()):
            raise InputError("Pseudo labels need both a title and a body.")
        if detect(document) != "en":
            raise InputError("Pseudo labels teach the generator, which is for English, and this text is not English.")
        return mine([title_phrases(document)], self.embed)[0]


def uploaded_vocabulary(file: str | None) -> Vocabulary | None:
    """A visitor's vocabulary, within the limit. Nothing of it is written to disk."""
    if not file:
        return None
    try:
        with limited({"max_unpacked": MAX_UNPACKED_MB}):
            vocabulary = read_vocabulary(file)
    except InputError as error:
        raise InputError(str(error).replace(file, Path(file).name)) from None
    if len(vocabulary.entries) > MAX_ENTRIES:
        raise InputError(
            f"The vocabulary has {len(vocabulary.entries):,} entries, and this demo takes {MAX_ENTRIES:,}."
        )
    vocabulary.on_disk = False
    return vocabulary


def checked(title: str | None, text: str | None, place: str = "The text") -> Document:
    """A document within the limit."""
    document = Document(text or "", title or "")
    if (size := len(document.title) + len(document.text)) > MAX_CHARS:
        raise InputError(f"{place} has {size:,} characters, and this demo takes {MAX_CHARS:,}.")
    return document


def match(predictions: str, gold: str, document: Document, protocol: str) -> dict[str, Any]:
    """The scores of one document, and whether each phrase matches one on the other side, in their language."""
    predicted = _phrases(predictions, "predictions")
    references = _phrases(gold, "gold phrases")

    check_choice("The protocol", protocol, PROTOCOLS)
    language = detect(document if document.text.strip() else Document(", ".join(references)))
    scored = partial(score, protocol=protocol, language=language)

    def matches(phrase: str, others: list[str]) -> bool:
        return bool(scored([[phrase]], [others], k=["M"])["all_precision@M"])

    pairs = ((own, other) for own in predicted for other in references if own.casefold() != other.casefold())
    key = partial(scoring_key, rules=PROTOCOLS[protocol], language=language)
    loose = [(own, other) for own, other in pairs if key(own) == key(other) and matches(own, [other])]
    return {
        "loose_matches": [{"prediction": own, "gold": other, "key": " ".join(key(own))} for own, other in loose],
        "scores": scored([predicted], [references], [document] if document.text.strip() else None, [5, "M"]),
        "predictions": {phrase: matches(phrase, references) for phrase in predicted},
        "gold": {phrase: matches(phrase, predicted) for phrase in references},
    }


def _phrases(text: str | None, name: str) -> list[str]:
    lines = checked("", text, f"The list of {name}").text.replace(";", "\n").splitlines()
    phrases = [line.strip() for line in lines if line.strip()]
    if not 0 < len(phrases) <= MAX_PHRASES:
        raise InputError(f"Give 1 to {MAX_PHRASES} {name}, one on each line.")
    return phrases
