"""What the demo's tabs compute. It has no state, so one visitor's text cannot reach another."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.columns import OURS, suggestion_column
from keyphrasekit.corpora.lines import Broken
from keyphrasekit.corpora.readers.formats import read_records
from keyphrasekit.corpora.readers.layouts import usual_keys
from keyphrasekit.corpora.readers.workbooks import unpacked_size
from keyphrasekit.corpora.records import read_record
from keyphrasekit.errors import InputError, check_choice
from keyphrasekit.generation.pseudo_labels import PseudoLabel, mine, title_phrases
from keyphrasekit.runtime.embeddings import Embed
from keyphrasekit.scoring.scores import score
from keyphrasekit.text.document import Document

MAX_CHARS = 10_000
MAX_PHRASES = 100
MAX_ROWS = 200
MAX_FILE_CHARS = 400_000
MAX_MB = 2
MAX_UNPACKED_MB = 20
FILE_TYPES = (".csv", ".tsv", ".xlsx", ".jsonl")


@dataclass(frozen=True)
class Service:
    """`taggers` has the keys `generate` and `extract`."""

    taggers: dict[str, Any]
    embed: Embed

    def tag(self, document: Document, top_k: int) -> dict[str, Any]:
        """Each method's best present phrases, and the generator's best absent ones."""
        generated = self.taggers["generate"](document, min_score=0)
        present = [phrase for phrase in generated if phrase["present"]]
        absent = [phrase for phrase in generated if not phrase["present"]]
        return {
            "generate": present[:top_k] + absent[:top_k],
            "extract": self.taggers["extract"](document, top_k=top_k),
        }

    def why(self, document: Document) -> dict[str, Any]:
        """The diagnosis, and the weights and votes under adaptive and under fixed weights."""
        extract = self.taggers["extract"]
        found: dict[str, Any] = {}
        for strategy in ("adaptive", "weighted"):
            found |= extract.diagnose(document, strategy)
            phrases = extract(document, strategy=strategy, explain=True, top_k=5)
            found[strategy] = {"weights": found.pop("weights"), "keyphrases": phrases}
        ranking = extract(document, strategy="average", explain=True, min_score=0)  # no learner has weight 0
        firsts = {name: max(ranking, key=lambda p: p["votes"][name]) for name in extract.learners if ranking}
        found["first_choices"] = {name: p["keyphrase"] for name, p in firsts.items() if p["votes"][name]}
        topics = zip(extract.topic_words, found["topics"], strict=True)
        return found | {"topics": [{"words": words, "share": share} for words, share in topics]}

    def pseudo_label(self, document: Document) -> PseudoLabel:
        """TPG's training example."""
        if not (document.title.strip() and document.text.strip()):
            raise InputError("Pseudo labels need both a title and a body.")
        return mine([title_phrases(document)], self.embed)[0]

    def tag_file(
        self, path: Path, method: str, top_k: int, progress: Callable[[list[Any]], Iterable[Any]]
    ) -> list[tuple[Document, dict[str, Any]]]:
        """Each row's document, and the row with a column of the phrases, and in generation one of the suggestions."""
        check_choice("The method", method, self.taggers)
        rows = _read_rows(path)
        column = OURS
        while any(column in record for _, record in rows):
            column += "_2"
        tagged = []
        for document, record in progress(rows):
            found = self.taggers[method](document, top_k=top_k)
            cells: dict[str, Any] = {column: [phrase["keyphrase"] for phrase in found]}
            if method == "generate":
                cells[suggestion_column(column)] = [phrase["keyphrase"] for phrase in found if not phrase["present"]]
            if path.suffix.lower() != ".jsonl":
                cells = {name: "; ".join(phrases) for name, phrases in cells.items()}
            tagged.append((document, record | cells))
        return tagged


def checked(title: str | None, text: str | None, place: str = "The text") -> Document:
    """A document within the limit."""
    document = Document(text or "", title or "")
    if (size := len(document.title) + len(document.text)) > MAX_CHARS:
        raise InputError(f"{place} has {size:,} characters, and this demo takes {MAX_CHARS:,}.")
    return document


def match(predictions: str, gold: str, document: Document, protocol: str) -> dict[str, Any]:
    """The scores of one document, and whether each phrase matches one on the other side."""
    predicted = _phrases(predictions, "predictions")
    references = _phrases(gold, "gold phrases")

    def matches(phrase: str, others: list[str]) -> bool:
        return bool(score([[phrase]], [others], k=["M"], protocol=protocol)["all_precision@M"])

    return {
        "scores": score([predicted], [references], [document] if document.text.strip() else None, [5, "M"], protocol),
        "predictions": {phrase: matches(phrase, references) for phrase in predicted},
        "gold": {phrase: matches(phrase, predicted) for phrase in references},
    }


def _phrases(text: str | None, name: str) -> list[str]:
    lines = checked("", text, f"The list of {name}").text.replace(";", "\n").splitlines()
    phrases = [line.strip() for line in lines if line.strip()]
    if not 0 < len(phrases) <= MAX_PHRASES:
        raise InputError(f"Give 1 to {MAX_PHRASES} {name}, one on each line.")
    return phrases


def _read_rows(path: Path) -> list[tuple[Document, dict[str, Any]]]:
    check_choice("The file's type", path.suffix.lower(), FILE_TYPES)
    with path.open("rb") as file:
        if file.read(2) == b"\x1f\x8b":
            raise InputError(f"{path} is gzipped, and this demo takes only unpacked files.")
    if unpacked_size(path) > MAX_UNPACKED_MB * 1e6:
        raise InputError(f"{path} unpacks to more than the {MAX_UNPACKED_MB} MB that this demo takes.")
    records = read_records(str(path), {})
    rows = []
    for n, (place, record) in enumerate(islice(records, MAX_ROWS + 1)):
        if isinstance(record, Broken):
            raise InputError(record.problem)
        document = read_record(usual_keys(record), place, n, {}, None)
        rows.append((checked(document.title, document.text, place), record))
    if not 0 < len(rows) <= MAX_ROWS:
        raise InputError(f"{path} must have 1 to {MAX_ROWS} rows. For more, run keyphrasekit tag on your own machine.")
    if (size := sum(len(document.title) + len(document.text) for document, _ in rows)) > MAX_FILE_CHARS:
        raise InputError(f"{path} has {size:,} characters of text, and this demo takes {MAX_FILE_CHARS:,}.")
    return rows
