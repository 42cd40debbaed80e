"""The one test of "the same document"."""

import hashlib

import pytest

from helpers import ABSTRACT
from keyphrasekit.sources.spans.corpus_record import CorpusRecord
from keyphrasekit.text.document import Document
from keyphrasekit.text.identity import without_repeats

PAPER = Document(**ABSTRACT)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("[No abstract available]", 2),
        ("NA", 2),
        ("", 2),
        ("This article has been withdrawn at the request of the authors. We apologize for any inconvenience.", 2),
        ("Presents the introductory welcome message from the conference proceedings, with the officers' thanks.", 3),
    ],
)
def test_different_titles_over_boilerplate_are_different_documents(text, count):
    documents = [Document(text, f"Part {n}") for n in range(count)]
    assert without_repeats([documents, documents]) == [documents, []]


def test_numbers_count():
    documents = [Document(f"{PAPER.text} The dose was {dose} mg.") for dose in ("15", "1.5", "16")]
    assert without_repeats([documents]) == [documents]
    assert [document in CorpusRecord.of(documents[:1]) for document in documents] == [True, False, False]


@pytest.mark.parametrize(
    "copy",
    [Document(PAPER.text.upper(), "Another title"), Document(PAPER.text), Document(f"{PAPER.title}. {PAPER.text}")],
)
def test_a_copy_is_known_again(copy):
    assert without_repeats([[PAPER], [copy]]) == [[PAPER], []]
    assert copy in CorpusRecord.of([PAPER])


def test_the_hashes_of_a_stored_record_are_recognised():
    record = CorpusRecord({}, [hashlib.sha256(b"atitleandtexts").hexdigest()[:12]])
    assert Document("and 2 texts", "A title") in record.including([PAPER])
