"""A labelled document as a training example: section 3.2 of Kang and Shin (2024)."""

import random
from dataclasses import dataclass

from keyphrasekit.generation.matching import label_index, label_key
from keyphrasekit.sources.beams.forms import ask_for_absent, write_phrase, write_source
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document, Span

ORDERS = ("pres-abs", "abs-pres", "random")


@dataclass(frozen=True)
class LabelledExample:
    """Title and body as one source. Present phrases are in the text's order, and absent ones in the labeller's."""

    source: str
    present: list[str]
    absent: list[str]

    def ordered(self, order: str, seed: str) -> list[str]:
        """All phrases, in one of `ORDERS`."""
        phrases = self.absent + self.present if order == "abs-pres" else self.present + self.absent
        return random.Random(seed).sample(phrases, len(phrases)) if order == "random" else phrases

    def absent_only(self) -> "LabelledExample":
        """The example that teaches a model to write absent phrases when asked. Without any, it stays as it is."""
        return LabelledExample(ask_for_absent(self.source), [], self.absent) if self.absent else self


def labelled_example(document: Document, form: str, masking: random.Random | None = None) -> LabelledExample:
    """Split a document's keyphrases into present and absent ones, without repeats.

    With `masking`, a random half of the present phrases is masked and so becomes absent. That is the idea of KPDrop,
    and gives a small labelled set many more absent phrases to learn from.
    """
    analysis = Analysis(document)
    distinct: dict[tuple[str, ...], str] = {}
    for label in document.labels:
        distinct.setdefault(label_key(label, form), label)
    index = label_index(analysis, form)
    mentions = {label: index.find(label) for key, label in distinct.items() if key}
    present = [label for label, spans in mentions.items() if spans]
    chosen = masking.sample(present, (len(present) + 1) // 2) if masking else []
    masked = [span for label in chosen for span in mentions[label]]
    mentions = {label: [s for s in spans if not _overlaps(s, masked)] for label, spans in mentions.items()}

    present = [label for label, spans in mentions.items() if spans]
    present.sort(key=lambda label: (mentions[label][0]["field"] != "title", mentions[label][0]["start"]))
    absent = [label for label, spans in mentions.items() if not spans]
    source = write_source(analysis, form, masked)
    return LabelledExample(source, [write_phrase(p, form) for p in present], [write_phrase(p, form) for p in absent])


def _overlaps(span: Span, others: list[Span]) -> bool:
    return any(o["field"] == span["field"] and o["start"] < span["end"] and span["start"] < o["end"] for o in others)
