"""The spaCy component, found as a user's program finds it."""

import subprocess
import sys

import pytest
import spacy

from helpers import CORPUS, phrases

TEXTS = [document["text"] for document in CORPUS[:3]] + ["", "🙂 We apply  neural\nnetworks to spam detection."]


@pytest.fixture(scope="module")
def nlp(tiny_model):
    nlp = spacy.blank("en")
    nlp.add_pipe("keyphrasekit", config={"model": str(tiny_model), "options": {"top_k": 3}})
    return nlp


@pytest.mark.parametrize("processes", [2, 1])
def test_every_mention_is_a_span(nlp, tiny, processes):
    for doc, expected in zip(nlp.pipe(TEXTS, n_process=processes), tiny(TEXTS, top_k=3), strict=True):
        mentions = [(p["keyphrase"], span["start"], span["end"], p["score"]) for p in expected for span in p["spans"]]
        group = doc.spans["keyphrases"]
        scored = zip(group, group.attrs["scores"], strict=True)
        assert [(span.id_, span.start_char, span.end_char, score) for span, score in scored] == mentions
        assert phrases(doc._.keyphrases) == phrases(expected)
    assert "neural\nnetworks" in [span.text for span in doc.spans["keyphrases"]]


def test_a_saved_pipeline_loads_in_a_program_that_imports_only_spacy(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    code = f"import spacy; doc = spacy.load({str(tmp_path)!r})({TEXTS[0]!r}); print(list(doc.spans['keyphrases']))"
    assert "neural networks" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
