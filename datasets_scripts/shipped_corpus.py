"""Draw the one seeded list of 20,000 labelled documents behind every shipped model, and each model's share of it.

    python datasets_scripts/shipped_corpus.py CORPORA runs/corpus

CORPORA holds acm, acm_search, kp20k_sample, stackexchange and kpcrowd: see docs/datasets.md. No test file is read.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import math
import os
import random
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.generation.labels import labelled_example
from keyphrasekit.generation.matching import label_key
from keyphrasekit.store.atomic import write_text
from keyphrasekit.text.document import Document

SEED = 1
# Each source's file, how many of its documents are on the list, and how many of those are set aside for a ranker.
SOURCES = {
    "acm": ("acm/train.jsonl.gz", 15_180, 1_518),
    "kp20k": ("kp20k_sample/train.jsonl", 1_485, 149),
    "kp20k-tokenised": ("kp20k_sample/train_tokenised.jsonl", 985, 98),
    "stackexchange": ("stackexchange/train.jsonl", 2_000, 200),
    "kpcrowd": ("kpcrowd/train.jsonl", 350, 35),  # its other 60 stories serve as validation data
}
LRFT_SIZE = 5_000  # over all rounds
LRFT_FIRST = 1_200
# The ensemble's domains: their sources, and how many of each source's documents the heads leave for the diagnosis.
DOMAINS = {
    "abstracts": {"acm": 700, "kp20k": 250, "kp20k-tokenised": 150},
    "questions": {"stackexchange": 600},
    "news": {"kpcrowd": 110},
}
# The ACM classification's general terms. Some records list them among the author's keyphrases.
GENERAL_TERMS = frozenset(
    "algorithms,design,documentation,economics,experimentation,human factors,languages,legal aspects,management,"
    "measurement,performance,reliability,security,standardization,theory,verification".split(",")
)


def scaled(count: int) -> int:
    """A number of documents under the variable SCALE, with which every recipe can be tried in minutes."""
    return math.ceil(count * float(os.environ.get("SCALE", 1)))


def shuffled(documents: list[Document]) -> list[Document]:
    """An order that depends on the ids and the seed alone: not on the file's order, nor on Python's version."""
    return sorted(documents, key=lambda document: hashlib.sha256(f"{SEED}:{document.id}".encode()).digest())


def without_general_terms(document: Document) -> Document:
    """One such term may be a real keyphrase. Two or more are the classification."""
    kept = tuple(variants for variants in document.keyphrases if variants[0].lower() not in GENERAL_TERMS)
    return replace(document, keyphrases=kept) if len(document.keyphrases) - len(kept) > 1 else document


def lrft_rounds(kp20k: list[Document], acm: list[Document]) -> tuple[list[Document], list[Document]]:
    """A plain sample, and then abstracts with many keyphrases, which teach more for the same encoder time.

    Lists of over 12 are left out, since many of them are machine-made.
    """
    pool = shuffled(kp20k + acm[: max(0, scaled(LRFT_SIZE) - len(kp20k))])
    first = random.Random(SEED).sample(pool, len(pool))[: scaled(LRFT_FIRST)]
    used = {document.id for document in first}
    others = [without_general_terms(document) for document in kp20k + acm if document.id not in used]
    rich = [d for d in others if (4 if str(d.id).startswith("kp20k") else 6) <= len(d.keyphrases) <= 12]
    return first, shuffled(rich[: scaled(LRFT_SIZE - LRFT_FIRST)])


def absent_round(labelled: list[Document]) -> list[Document]:
    """Those abstracts again that have an absent keyphrase in common use, with the commonest keyphrases first.

    Beams reach only the first absent phrase or two of a target, so those places go to phrases that can be learned.
    """
    uses = Counter(key for document in labelled for key in set(map(label_key, document.labels)))
    chosen = []
    for document in map(without_general_terms, labelled):
        example = labelled_example(document, "natural")
        if len(example.present) >= 2 and any(uses[label_key(phrase)] >= 3 for phrase in example.absent):
            ordered = sorted(document.keyphrases, key=lambda variants: -uses[label_key(variants[0])])
            chosen.append(replace(document, keyphrases=tuple(ordered)))
    return shuffled(chosen)


def ensemble_files(
    train: dict[str, list[Document]], validation: dict[str, list[Document]]
) -> dict[str, list[Document]]:
    """For each domain: documents for the heads, others for the diagnosis, and validation documents in two halves."""
    files = {}
    for domain, sources in DOMAINS.items():
        # KP20k's abstracts are broader than ACM's, so they come first, in case a recipe takes only a part.
        heads = [document for name, aside in reversed(sources.items()) for document in train[name][scaled(aside) :]]
        files[f"heads-{domain}"] = list(map(without_general_terms, heads))
        files[f"diagnosis-{domain}"] = [
            document for name, aside in sources.items() for document in train[name][: scaled(aside)]
        ]
        files[f"tuning-{domain}"] = validation[domain][::2]
        files[f"held-out-{domain}"] = validation[domain][1::2]
    return files


def draw(corpora: Path) -> dict[str, list[Document]]:
    """Every file to write, by name."""
    cited = {document.id for document in read_documents([corpora / "acm_search/cited.jsonl"])}

    def load(name: str, file: str) -> list[Document]:
        documents = read_documents([corpora / file], labelled=True)
        return shuffled([replace(d, id=f"{name}:{d.id}") for d in documents if d.id not in cited])

    everything = {name: load(name, file) for name, (file, _, _) in SOURCES.items()}
    ranker = []
    train = {}
    for name, (_, size, aside) in SOURCES.items():
        ranker += everything[name][: scaled(aside)]
        train[name] = everything[name][scaled(aside) : scaled(size)]

    lrft_first, lrft_second = lrft_rounds(train["kp20k"] + train["kp20k-tokenised"], train["acm"])
    unlabelled = load("acm", "acm/unlabelled.jsonl.gz")
    questions = train["stackexchange"]
    news = train["kpcrowd"]
    # TPG on science alone hurts on news, so both rounds mix in other domains. Their labels are not used.
    first = unlabelled[: scaled(1_700)] + questions[: scaled(250)] + news[: scaled(60)]
    second = unlabelled[scaled(1_700) : scaled(4_700)] + questions[scaled(250) : scaled(700)] + news[scaled(60) :]
    validation = load("acm", "acm/validation.jsonl")[: scaled(500)]
    validation += load("kp20k-validation", "kp20k_sample/validation.jsonl")[: scaled(500)]
    validation_news = everything["kpcrowd"][scaled(SOURCES["kpcrowd"][1]) :][: scaled(60)]
    by_domain = {
        "abstracts": shuffled(validation),
        "questions": load("stackexchange", "stackexchange/validation.jsonl")[: scaled(500)],
        "news": validation_news,
    }
    seen = shuffled([document for documents in train.values() for document in documents])
    return ensemble_files(train, by_domain) | {
        "train": seen,
        # The crowd gave a news story about fifty labels, most of them single words. No result should look like that.
        "bank": [without_general_terms(document) for document in seen if not str(document.id).startswith("kpcrowd")],
        "ranker": [document for document in shuffled(ranker) if not str(document.id).startswith("kpcrowd")],
        "lrft-first": lrft_first,
        "lrft-second": lrft_second,
        "lrft-third": absent_round(lrft_first + lrft_second),
        "tpg-first": shuffled([replace(document, keyphrases=()) for document in first]),
        "tpg-second": shuffled([replace(document, keyphrases=()) for document in second]),
        "validation": shuffled(validation),
        "validation-news": validation_news,
    }


def write_drawn(draw: Callable[[Path], Mapping[str, list[Document]]], description: str | None) -> None:
    """The command line of a script that draws documents from CORPORA, and writes each list as a file."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    for name, documents in draw(args.corpora).items():
        rows = ({"id": d.id, "title": d.title, "text": d.text, "keyphrases": d.labels} for d in documents)
        write_text(args.output / f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        digest = hashlib.sha256("\n".join(str(document.id) for document in documents).encode()).hexdigest()
        print(f"{name}: {len(documents):,} documents, ids {digest[:12]}")


if __name__ == "__main__":
    write_drawn(draw, __doc__)
