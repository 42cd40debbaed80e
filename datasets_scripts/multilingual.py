"""Draw the documents for the multilingual ensemble: English, Russian and Chinese.

    python datasets_scripts/multilingual.py CORPORA runs/languages

No test file is read, and nothing in French or Portuguese, so that those show what a new language gets.
"""

import itertools
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from all_subjects import subjects
from shipped_corpus import scaled, shuffled, without_general_terms, write_drawn

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document

EACH_SUBJECT = 380
COMPUTING = 4_400
# In words. Most keyphrases come early, so openings teach more in the same time.
STORY_LEAD = 200
ABSTRACT_LEAD = 90
STACKED = 450  # abstracts from each of two corpora
LEAST = 40  # of a file's documents at any scale, or there would be too few for topics
ASIDE = 150  # of each language's training documents, for the diagnosis


def head_first(document: Document, link: str) -> Document:
    """The document with each noun phrase turned round, as Romance languages and Arabic build theirs.

    "statistical machine translation" becomes "translation of machine statistical", in the text and in the labels.
    Without this, the heads learn that a keyphrase holds no preposition and ends in its noun.
    """
    analysis = Analysis(document, "en")
    tokens = [(sentence.field, token) for sentence in analysis.sentences for token in sentence.tokens]
    is_noun = {word.key: tag.startswith("NN") for word, tag in zip(analysis.words, analysis.tags, strict=True)}

    def turned(words: list[str], field: str) -> str:
        if field == "text" and all(word[0].isupper() for word in words):  # a name
            return " ".join(words)
        linked = [f"{link} {word}" if is_noun.get(analysis.language.key(word)) else word for word in words[-2::-1]]
        return " ".join([words[-1], *linked])

    texts = {"title": document.title, "text": document.text}
    inside = {}
    for start, end in sorted((m for mentions in analysis.nouns.values() for m in mentions), reverse=True):
        field = tokens[start][0]
        words = [token.text for _, token in tokens[start:end]]
        text = texts[field]
        texts[field] = text[: tokens[start][1].start] + turned(words, field) + text[tokens[end - 1][1].end :]
        for first in range(len(words)):
            for last in range(first + 2, len(words) + 1):
                part = words[first:last]
                inside[analysis.language.key(" ".join(part))] = turned(part, field)
    labels = [inside.get(analysis.language.key(label), label) for label in document.labels]
    return replace(document, **texts, keyphrases=tuple((label,) for label in labels))


def lead(document: Document, words: int = STORY_LEAD) -> Document:
    """A document's first sentences."""
    opening = " ".join(document.text.split()[:words])
    return replace(document, text=re.sub(r"(?<=[.!?]) [^.!?]*$", "", opening))


def mixed(documents: Iterable[Document]) -> list[Document]:
    """English documents, of which half are turned round, with "of" or with the "de" of many Romance languages."""
    links = itertools.cycle([None, "of", None, "de"])
    return [head_first(document, link) if link else document for document, link in zip(documents, links, strict=False)]


def draw(corpora: Path) -> dict[str, list[Document]]:
    """Every file to write, by name."""

    def read(name: str, split: str) -> list[Document]:
        documents = shuffled(list(read_documents((corpora / name).glob(f"{split}.jsonl*"), labelled=True)))
        return documents[: max(LEAST, scaled(len(documents)))]

    fields = [document for own in subjects(corpora, "fields").values() for document in own[-scaled(EACH_SUBJECT) :]]
    computing = map(without_general_terms, subjects(corpora, "acm")[None][-scaled(COMPUTING) :])
    abstracts = [lead(d, ABSTRACT_LEAD) if n % 3 else d for n, d in enumerate(shuffled([*fields, *computing]))]
    stories = read("duc", "train")
    files = {
        "english": mixed(abstracts),
        "readers": mixed(map(lead, stories[: len(stories) // 2] + read("kpcrowd", "train"))),
    }
    aside = max(LEAST // 4, scaled(ASIDE))
    unseen = {"english": (read("fields", "validation")[: 2 * aside + scaled(200)], 2 * aside)}
    unseen["readers"] = (stories[len(stories) // 2 :] + read("duc", "validation"), len(stories) // 2)
    for name, corpus in (("russian", "languages/ru_news"), ("chinese", "languages/zh_papers")):
        documents = read(corpus, "train")
        files[name] = list(map(lead, documents[aside:]))
        unseen[name] = (documents[:aside] + read(corpus, "validation"), aside)
    others = [*read("fields", "validation")[-scaled(STACKED) :], *read("acm", "validation")[: scaled(STACKED)]]
    files["stacker"] = [head_first(d, "of") if n % 3 else d for n, d in enumerate(map(without_general_terms, others))]
    files["stacker"] += [head_first(story, "of") for story in stories[len(stories) // 2 :]]
    for name, (documents, diagnosed) in unseen.items():
        files[f"diagnosis-{name}"] = documents[:diagnosed]
        files[f"tuning-{name}"] = documents[diagnosed::2]
        files[f"held-out-{name}"] = documents[diagnosed + 1 :: 2]
    return files


if __name__ == "__main__":
    write_drawn(draw, __doc__)
