"""The miner, against labels worked out on paper from section 3.1. The embedder ranks phrases in a given order."""

import itertools
import random

import numpy as np
import pytest

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.generation.labels import labelled_example
from keyphrasekit.generation.pseudo_labels import mine, title_phrases
from keyphrasekit.sources.beams.forms import write_source
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document


def label(title, text, ranking, **options):
    def embed(texts):
        similarity = [1 if t == text else 1 / (2 + ranking.index(t)) if t in ranking else 0 for t in texts]
        return np.array(similarity, dtype=np.float32)[:, None]

    return mine([title_phrases(Document(text, title))], embed, **options)[0]


TITLE = "Thermal models for electric vehicle powertrains"
BODY = (
    "We build a thermal model of the motor, the battery and the inverter. The pump moves the coolant through a "
    "radiator. Each sensor sends 250 readings to the controller of the vehicle. The pumps need a fan and a valve."
)
RANKING = [
    "electric vehicle", "electric vehicle powertrains", "powertrains", "vehicle powertrains", "battery", "motor",
    "inverter", "vehicle", "coolant", "radiator", "pump", "controller", "sensor", "fan", "valve", "readings",
]  # fmt: skip


def test_the_four_lists_the_masks_and_the_order():
    result = label(TITLE, BODY, RANKING)
    assert result.title_present == ["Thermal models"]
    # "electric" holds no noun, and "vehicle" is in the body.
    assert result.title_absent == RANKING[:4]
    # "thermal model" repeats a title phrase, "pumps" repeats "pump", and ranks past ten are dropped.
    assert result.body_present == ["battery", "motor", "inverter", "vehicle", "coolant"]
    assert result.body_absent == ["radiator", "pump", "controller", "sensor", "fan"]
    assert result.source == (
        "We build a thermal model of the motor, the battery and the inverter. The <mask> moves the coolant through a "
        "<mask>. Each <mask> sends 250 readings to the <mask> of the vehicle. The <mask> need a <mask> and a valve."
    )
    assert result.target == ";".join(["Thermal models", *RANKING[4:9], *RANKING[:4], *RANKING[9:14]])


def test_the_paper_form_without_subphrases():
    result = label(TITLE, BODY, RANKING, form="paper", subphrases=False)
    assert (result.title_present, result.title_absent) == (["thermal models"], ["electric vehicle powertrains"])
    assert "a <mask> . each <mask> sends [digit] readings" in result.source


def test_at_most_ten_absent_phrases_of_at_most_four_words():
    title = "Steel bridge load tests on river ferry ticket prices and big city bus stop signs"
    result = label(title, "It rains.", ["prices"])
    assert len(result.title_absent) == 10
    assert result.title_absent[0] == "prices"
    assert not any("bus" in phrase for phrase in result.title_absent)


def test_presence_is_by_whole_tokens():
    result = label("The art of maps", "A map is part of a book.", ["art", "part", "book"])
    assert (result.title_present, result.title_absent, result.body_absent) == (["maps"], ["art"], [])


@pytest.mark.parametrize("form", ["natural", "paper"])
def test_control_tokens_in_a_text_stay_text(form):
    text = "a [sep] b <mask> c </s> d &lt;mask&gt; e ＜mask＞ f [s\u00adep] g <m\u00adask>"
    source = write_source(Analysis(Document(text, "Title")), form)
    assert (source.count("[sep]"), source.count("<mask>"), source.count("</s>")) == (1, 0, 0)


def test_a_labelled_document():
    labels = ("AI", "Search Trees", "search tree", "chess", "a;b")
    document = Document("We use a <i>search tree</i> in 1997.", "Chess", keyphrases=tuple((p,) for p in labels))
    example = labelled_example(document, "natural")
    assert example.source == "Chess [sep] We use a search tree in 1997."
    assert example.ordered("pres-abs", "") == ["chess", "Search Trees", "AI", "a b"]
    assert example.ordered("abs-pres", "") == ["AI", "a b", "chess", "Search Trees"]
    assert sorted(example.ordered("random", "1")) == sorted(example.ordered("pres-abs", ""))
    assert labelled_example(document, "paper").source == "chess [sep] we use a search tree in [digit] ."


def test_most_acm_titles_hold_an_absent_phrase(shared):
    documents = itertools.islice(read_documents([shared / "data/acm/train.jsonl.gz"]), 1000)
    assert 650 <= sum(bool(title_phrases(document).absent) for document in documents) <= 800


def test_a_masked_copy_moves_present_phrases_to_the_absent_list():
    document = Document("Cats chase dogs. A cat naps.", keyphrases=(("cat",), ("pets",), ("dog",)))
    copies = {str(vars(labelled_example(document, "natural", random.Random(seed)))) for seed in range(10)}
    assert copies == {
        str({"source": "<mask> chase dogs. A <mask> naps.", "present": ["dog"], "absent": ["cat", "pets"]}),
        str({"source": "Cats chase <mask>. A cat naps.", "present": ["cat"], "absent": ["pets", "dog"]}),
    }
