"""The demo's results as HTML, without a server or a model."""

from types import SimpleNamespace

import pytest

from keyphrasekit.corpora.writers.terminal import marked_pieces
from keyphrasekit.pages.templating import render
from keyphrasekit.serving.demo.wording import MEANINGS, learner_meaning
from keyphrasekit.text.document import Document

TEXT = "<b>graph</b> cuts"
SPAN = {"field": "text", "start": 3, "end": 8}
PHRASE = {"keyphrase": TEXT, "score": 0.5, "present": True, "spans": [SPAN], "votes": {"yake": 0.25}}
VOTE = {"weights": {"yake": 0.75}, "keyphrases": [PHRASE]}
LISTS = {"title_present": [TEXT], "body_present": [], "title_absent": [TEXT], "body_absent": []}
SCORES = {"all_precision@M": 0.5, "all_recall@M": 0.25, "all_f1@M": 1 / 3, "signature": "protocol:kpgen"}
VIEWS = {
    "tag": {
        "document": Document(TEXT, "A title"),
        "found": {"generate": [PHRASE, PHRASE | {"present": False, "spans": []}], "extract": []},
        "methods": {"generate": "Generation", "extract": "Extraction"},
        "meanings": MEANINGS,
        "marked_pieces": marked_pieces,
    },
    "why": {
        "topics": [{"words": [TEXT, "flow"], "share": 1.0}],
        "difficulty": 0.5,
        "discrimination": 0.5,
        "adaptive": VOTE,
        "weighted": VOTE,
        "keyphrases": [PHRASE],
        "meaning": learner_meaning,
    },
    "pseudo_labels": {"label": SimpleNamespace(source=f"{TEXT} <mask> end", **LISTS), "mask": "<mask>"},
    "score": {
        "predictions": {TEXT: True},
        "gold": {TEXT: False},
        "scores": SCORES,
        "loose_matches": [dict.fromkeys(("prediction", "gold", "key"), TEXT)],
    },
    "file": {
        "rows": [SimpleNamespace(row=SimpleNamespace(document=Document(TEXT)), found=[PHRASE, {"keyphrase": "flow"}])],
        "notes": [TEXT],
    },
}


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("tag", '<p class="text" dir="auto">&lt;b&gt;<mark>graph</mark>&lt;/b&gt; cuts</p>'),
        ("why", "</span>0.25</td>"),
        ("pseudo_labels", "cuts <mark>&lt;mask&gt;</mark> end</p>"),
        ("score", '<td class="number">33.3</td>'),
        ("file", "cuts; flow</td>"),
    ],
)
def test_a_view_shows_the_result_and_keeps_text_as_text(view, expected):
    html = render(f"demo/{view}.html", **VIEWS[view])
    assert expected in html
    assert "<b>" not in html
