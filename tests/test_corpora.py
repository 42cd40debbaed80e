import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import write_jsonl
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.corpora.writers.terminal import text_block
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import Document

LINE = '{"id": "007", "title": "NA", "text": "naïve Bayes", "keyphrases": ["a", "b"]}\n'
DOCUMENT = Document("naïve Bayes", "NA", "007", (("a",), ("b",)))


def read(path, **options):
    return list(read_documents([path], labelled=True, **options))


@pytest.mark.parametrize(
    "content",
    [
        LINE.encode(), LINE.encode("utf-8-sig"), LINE.encode("utf-16"), LINE.encode("cp1252"),
        gzip.compress(LINE.encode()), f"\r\n{LINE.strip()}\r\n\r\n".encode(), LINE.strip().encode(),
        LINE.replace('"text"', '" Abstract "').replace('"keyphrases"', '"Author Keywords"').encode(),
        *(LINE.replace('["a", "b"]', text).encode() for text in ['"a; b;"', "\"['a', 'b']\""]),
    ],
)  # fmt: skip
def test_files_as_people_save_them(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    assert read(tmp_path / "file") == [DOCUMENT]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["a, b", "c"], [["a", "b"], ["c"]]),
        (["a|b", "c, d"], [["a", "b"], ["c, d"]]),
        (["trees, random", "c; d"], [["trees, random"], ["c", "d"]]),
    ],
)
def test_the_separator_is_chosen_for_the_file(tmp_path, cells, expected):
    path = write_jsonl(tmp_path / "a.jsonl", [{"text": "x", "keywords": cell} for cell in cells])
    assert [document.labels for document in read(path)] == expected


@given(st.lists(st.tuples(st.text(), st.text(), st.booleans()), min_size=1, max_size=4))
def test_any_text_survives_json_lines(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "round-trip.jsonl"
    lines = [json.dumps({"title": title, "text": text}, ensure_ascii=escape) for title, text, escape in rows]
    path.write_text("\n".join(lines), encoding="utf-8")
    assert read(path) == [Document(text, title, n) for n, (title, text, _) in enumerate(rows)]


def test_a_folder_of_texts_keeps_line_ends(tmp_path):
    (tmp_path / "b.md").write_bytes(b"two\r\nlines")
    (tmp_path / "a.txt").write_text("{braces} are text")
    (tmp_path / ".hidden.txt").write_text("no")
    assert read(tmp_path) == [
        Document("{braces} are text", id=str(tmp_path / "a.txt")),
        Document("two\r\nlines", id=str(tmp_path / "b.md")),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINE + "\n{oops\n", "a.jsonl, line 3: not JSON Lines"),
        (LINE + "[1]\n", "line 2: expected a JSON object"),
        ('{"summary": "x"}', r"line 1: no text among the keys \['summary'\].*--text-field"),
        (json.dumps({"title": "x", "summary": "word " * 20}), "--text-field"),
        ('{"text": "x", "body": "y"}', r"\['text', 'body'\].*--text-field"),
        ('{"text": 5}', "'text' is int"),
        ('{"text": "x", "keyphrases": [1]}', "each keyphrase must be a string"),
        ("[" * 100_000, "line 1: nested over 100 levels"),
        ('[\n{"text": "x"}\n{"text": "y"}]', "line 3: not JSON"),
        ("%PDF-1.4", r"cannot be read as a PDF"),
        ("a\0b", "NUL"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_are_named_with_their_line(tmp_path, content, message):
    (tmp_path / "a.jsonl").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.jsonl")


def test_a_truncated_archive_is_an_error(tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(LINE.encode() * 100)[:-20])
    with pytest.raises(InputError, match="cannot read"):
        read(tmp_path / "a.jsonl.gz")


def test_a_named_field_settles_the_choice(tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [{"text": "x", "body": "y"}])
    assert read(path, fields={"text": "body"})[0].text == "y"


def test_output_highlights_mentions_and_keeps_text_as_text():
    document = Document("\x1b[2J big nets", id="x")
    found = [{"keyphrase": "nets", "score": 0.5, "present": True, "spans": [{"field": "text", "start": 9, "end": 13}]}]
    assert " [2J big \x1b[1;36mnets\x1b[0m" in text_block(document, found, colour=True)
    assert "\x1b" not in text_block(document, found, colour=False)
