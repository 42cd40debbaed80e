"""Draw the documents on every subject for BART, the shared encoder, the phrase bank, the ranker and the ensemble.

    python datasets_scripts/all_subjects.py CORPORA runs/subjects

CORPORA holds what shipped_corpus.py reads, and also fields, general and duc: see docs/benchmarks.md.
No test file is read.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from shipped_corpus import SOURCES, scaled, shuffled, without_general_terms, write_drawn

from keyphrasekit.corpora.documents import read_documents, read_rows
from keyphrasekit.generation.labels import labelled_example
from keyphrasekit.generation.matching import label_key
from keyphrasekit.text.document import Document

# For each source: how many documents are set aside for the ranker and the diagnosis, and how many the encoder learns
# from in each of two rounds. The figures for `fields` are for each of its subjects, which evens them out.
SHARES = {
    "fields": (70, 480, 500),
    "acm": (600, 2_400, 5_600),
    "kp20k": (149, 1_000, 1_000),
    "kp20k-tokenised": (98, 500, 600),
    "general": (300, 1_700, 700),
    "stackexchange": (200, 800, 600),
}
FILES = {"fields": "fields/train.jsonl.gz", "general": "general/train.jsonl.gz"}
# The encoder and BART learn nothing from these subjects, so that a trial can show how they do on a new one.
LEFT_OUT = ("economics", "materials", "philosophy", "veterinary")
QUESTIONS = ("general", "stackexchange")
DIAGNOSED = {"abstracts": 1_100, "questions": 500}
BART = 4_400  # labelled documents, beside the 5,000 that it has from shipped_corpus.py
TITLED = 550  # documents from `fields`, and as many from `general/unlabelled`, for pseudo labels
VALIDATION = {"fields": 500, "acm": 150, "kp20k_sample": 200, "general": 100, "stackexchange": 50}
MORE_QUESTIONS = 175  # from each validation file of questions, for the ensemble alone
TUNING_STORIES = 35


def subjects(corpora: Path, source: str) -> dict[str | None, list[Document]]:
    """A source's training documents in a seeded order, by the subject that it names."""
    cited = {document.id for document in read_documents([corpora / "acm_search/cited.jsonl"])}
    groups = defaultdict(list)
    for row in read_rows([corpora / (FILES.get(source) or SOURCES[source][0])], labelled=True):
        if row.document.id not in cited:
            groups[row.record.get("field")].append(replace(row.document, id=f"{source}:{row.document.id}"))
    return {subject: shuffled(documents) for subject, documents in groups.items()}


def with_known_absent(documents: Iterable[Document], uses: Counter[tuple[str, ...]]) -> Iterable[Document]:
    """Those that have an absent keyphrase in common use. A rare one teaches little."""
    for document in documents:
        if any(uses[label_key(phrase)] >= 3 for phrase in labelled_example(document, "natural").absent):
            yield document


def titled(corpora: Path, abstracts: list[Document]) -> list[Document]:
    """Documents for pseudo labels, on many subjects and of many kinds. Long ones are cut, to save time."""
    others = shuffled(list(read_documents((corpora / "general").glob("unlabelled.jsonl*"))))
    chosen = [document for document in abstracts if str(document.id).startswith("fields")][-scaled(TITLED) :] + others[
        : scaled(TITLED)
    ]
    return shuffled([replace(d, text=" ".join(d.text.split()[:130]), keyphrases=()) for d in chosen])


def as_pasted(abstracts: list[Document]) -> Iterable[Document]:
    """A fifth of them without a title, and half of those short. Otherwise the ranker takes such texts for questions."""
    for place, document in enumerate(abstracts):
        opening = " ".join(document.text.split()[:50])
        text = {0: document.text, 1: document.text, 2: opening, 3: document.title or opening}.get(place % 20)
        yield replace(document, title="", text=text) if text else document


def with_leads(stories: Iterable[Document]) -> Iterable[Document]:
    """Each news story, and its opening with the keyphrases that it holds, since people paste short stories too."""
    for story in stories:
        yield story
        lead = replace(story, id=f"{story.id}:lead", text=" ".join(story.text.split()[:150]))
        yield replace(lead, keyphrases=tuple((phrase,) for phrase in labelled_example(lead, "natural").present))


def news(corpora: Path) -> dict[str, list[Document]]:
    """The files of news. DUC's validation stories are only ever scored."""
    files = (next((corpora / "duc").glob(f"{split}.jsonl*")) for split in ("train", "validation"))
    train, validation = (list(read_documents([file], labelled=True)) for file in files)
    return {
        "diagnosis-news": list(with_leads(train[scaled(TUNING_STORIES) : scaled(len(train))])),
        "tuning-news": list(with_leads(train[: scaled(TUNING_STORIES)])),
        "held-out-news": validation[: scaled(len(validation))],
    }


def draw(corpora: Path) -> dict[str, list[Document]]:
    """Every file to write, by name. Those set aside were also set aside by shipped_corpus.py, so no part saw them."""
    files = defaultdict(list)
    left_out = set()
    for source, shares in SHARES.items():
        aside, learned, more = map(scaled, shares)
        domain = "questions" if source in QUESTIONS else "abstracts"
        for subject, documents in subjects(corpora, source).items():
            files[f"unseen-{domain}"] += documents[:aside]
            rest = documents[aside:]
            if source in ("acm", "kp20k", "kp20k-tokenised"):
                rest = [without_general_terms(document) for document in rest]
            if subject in LEFT_OUT:
                left_out |= {document.id for document in documents}
            else:
                files[f"encoder-{domain}"] += rest[-learned:]
                files[f"more-{domain}"] += (rest[-learned:] + rest[:-learned])[-more:]  # new ones, while they last
                files["trial-bank"] += rest
            files["bank"] += rest
    for source, size in VALIDATION.items():
        domain = "questions" if source in QUESTIONS else "abstracts"
        documents = list(read_documents((corpora / source).glob("validation.jsonl*"), labelled=True))
        files[f"validation-{domain}"] += shuffled(documents)[: scaled(size)]
        files[f"extra-{domain}"] += shuffled(documents)[scaled(size) :][
            : scaled(MORE_QUESTIONS) * (source in QUESTIONS)
        ]
    for row in read_rows((corpora / "fields").glob("validation.jsonl*"), labelled=True):
        if row.record["field"] in LEFT_OUT:
            left_out.add(row.document.id)
            files["left-out"].append(row.document)
    drawn = {name: shuffled(documents) for name, documents in files.items()}
    uses = Counter(key for document in drawn["trial-bank"] for key in set(map(label_key, document.labels)))
    learned = shuffled(drawn["encoder-abstracts"] + drawn["encoder-questions"][::2])
    drawn["lrft"] = list(itertools.islice(with_known_absent(learned, uses), scaled(BART)))
    drawn["tpg"] = titled(corpora, drawn["encoder-abstracts"])
    unseen = {domain: drawn.pop(f"unseen-{domain}") for domain in DIAGNOSED}
    drawn |= news(corpora)
    stories = drawn["tuning-news"] + drawn["diagnosis-news"]
    others = shuffled([*as_pasted(unseen["abstracts"]), *unseen["questions"], *stories[1::2]])
    drawn["ranker"] = others + stories[::2]
    for domain, size in DIAGNOSED.items():
        validation = drawn.pop(f"validation-{domain}")
        drawn[f"diagnosis-{domain}"] = unseen[domain][: scaled(size)]
        scored = validation + drawn.pop(f"extra-{domain}")
        drawn[f"tuning-{domain}"] = scored[::2]
        drawn[f"held-out-{domain}"] = scored[1::2]
        drawn.setdefault("validation", []).extend(validation)
    for name in ("ranker", "validation"):
        drawn[f"trial-{name}"] = [document for document in drawn[name] if document.id not in left_out]
    return drawn


if __name__ == "__main__":
    write_drawn(draw, __doc__)
