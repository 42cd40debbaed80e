"""The shipped models on other languages, as users reach them."""

import json
import pickle
import shutil
import warnings

import numpy as np
import pytest
import transformers

import keyphrasekit
from helpers import ABSTRACT, ROOT, write_jsonl
from keyphrasekit.ensemble import multilingual
from keyphrasekit.errors import InputError
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.serving.demo.service import Service, match
from keyphrasekit.sources.spans.model import SpanModel
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from other_texts import TEXTS

pytestmark = pytest.mark.shipped
FOLDER = ROOT / "models/multilingual"
ALL = [text for text, _ in TEXTS.values()]


def phrases(results):
    return [phrase["keyphrase"] for phrase in results]


@pytest.fixture(scope="module")
def tagger():
    return keyphrasekit.load("extract", device="cpu")


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("code", TEXTS)
def test_each_language_gets_its_subject_with_exact_offsets(tagger, code):
    text, subject = TEXTS[code]
    found = tagger(text, top_k=5)
    assert any(subject in phrase for phrase in phrases(found))
    assert tagger(text)
    for phrase in tagger(text, min_score=0):
        assert phrase["keyphrase"] in [text[span["start"] : span["end"]] for span in phrase["spans"]]


def test_both_pipelines_take_a_mixed_collection_row_by_row(shipped, extractor, tagger):
    rows = [ALL[0], ABSTRACT, ALL[6], "", ALL[5]]
    for pipeline in (shipped, extractor):
        results = pipeline(rows, min_score=0)
        assert results[1] == pipeline(ABSTRACT, min_score=0, language="en")
        assert [results[n] for n in (0, 2, 3, 4)] == [tagger(rows[n], min_score=0) for n in (0, 2, 3, 4)]
    assert all(phrase["present"] for own in shipped(ALL, min_score=0) for phrase in own)
    assert shipped(ALL[0], explain=True)[0]["sources"] == ["ensemble"]
    assert transformers.pipeline("keyphrase-extraction", device="cpu")(ALL[0]) == tagger(ALL[0])
    assert pickle.loads(pickle.dumps(tagger))(ALL[0]) == tagger(ALL[0])


def test_a_named_model_runs_on_every_document(tagger):
    english = keyphrasekit.load("extract", ROOT / "models/aeke")
    with pytest.warns(UserWarning, match="document 0 does not look like English") as caught:
        assert english(ALL[:3], top_k=5) != tagger(ALL[:3], top_k=5)
    assert len(caught) == 1
    for method in ("extract", "generate"):
        named = keyphrasekit.load(method, FOLDER)
        assert named(ALL[0]) == tagger(ALL[0])
        assert named(ABSTRACT) != tagger(ABSTRACT)


def test_offline_it_says_so_once_and_still_gives_phrases(monkeypatch):
    attempts = []

    def fetch(*arguments, **hub):
        attempts.append(arguments)
        raise InputError("there is no network")

    monkeypatch.setattr(multilingual, "fetch", fetch)
    tagger = keyphrasekit.load("extract")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert tagger(ABSTRACT) and all(tagger(ALL, preset="fast")) and not attempts
        results = tagger(ALL, explain=True)
        assert tagger(TEXTS["es"][0], vocabulary={"1": "sequía"})[0]["uri"] == "1"
    assert (len(attempts), [str(own.message)[-19:] for own in caught]) == (1, ["there is no network"])
    assert all(results)
    assert TEXTS["zh"][1] in phrases(results[6])
    assert {name for name, vote in results[0][0]["votes"].items() if vote} <= set(multilingual._WITHOUT_ENCODER)


def test_options_follow_the_language(tagger):
    chinese, russian = TEXTS["zh"][0], TEXTS["ru"][0]
    assert "卷积神经网络" in phrases(tagger(chinese, min_words=2, top_k=3))
    assert "卷积神经网络" not in phrases(tagger(chinese, max_words=1, top_k=3))
    assert "машинный перевод" not in phrases(tagger(russian, exclude=["машинного перевода"], top_k=9))
    [entry] = tagger(russian, vocabulary=["нейронные сети", "квантовая химия"])
    assert (entry["keyphrase"], len(entry["spans"])) == ("нейронные сети", 3)
    assert phrases(tagger(chinese, vocabulary=["神经网络", "经网"])) == ["神经网络"]
    assert "base de données" in phrases(tagger(TEXTS["fr"][0], style="descriptive", top_k=5))
    assert len(tagger(russian, diversity=0.5, top_k=3)) == 3
    assert tagger(" ".join([russian] * 90))[0]["keyphrase"] in russian


def test_a_thesaurus_is_matched_by_the_texts_language_and_by_meaning(tagger):
    vocabulary = {
        "climate": {"en": "Climate change", "es": "Cambio climático"},
        "water": {"en": "Groundwater"},
        "wells": {"en": "Funds", "es": "Fondos", "it": "Pozos"},
        "music": {"en": "Opera"},
    }
    found = {entry["uri"]: entry for entry in tagger(TEXTS["es"][0], vocabulary=vocabulary, min_score=0)}
    assert [(uri, found[uri]["keyphrase"]) for uri in found][:2] == [
        ("climate", "Cambio climático"),
        ("water", "Groundwater"),
    ]
    assert [uri for uri in found if found[uri]["present"]] == ["climate"]


def test_the_adapter_is_all_that_ships_and_both_runtimes_merge_it(tmp_path):
    encoder = FOLDER / "encoders/minilm"
    assert sum(path.stat().st_size for path in encoder.iterdir()) < 10e6
    analysis = Analysis(Document(TEXTS["fr"][0]))
    runtimes = (Runtime(), Runtime(backend="transformers"))
    quick, reference = (SpanModel(encoder, runtime)(analysis).scores("joint") for runtime in runtimes)
    unmerged = shutil.copytree(encoder, tmp_path / "unmerged")
    (unmerged / "adapter_config.json").write_text('{"r": 32, "lora_alpha": 0}')
    base = SpanModel(unmerged, runtimes[1])(analysis).scores("joint")
    assert np.corrcoef(quick, reference)[0, 1] > 0.99 > np.corrcoef(base, reference)[0, 1]


def test_the_demo_explains_and_scores_in_the_texts_language(tagger):
    document = Document(TEXTS["ru"][0])
    service = Service({"extract": tagger}, None)
    found = service.why(document)
    assert found["topics"][0]["words"] != tagger.topic_words[0]
    assert set(found["keyphrases"][0]["votes"]) == set(found["adaptive"]["weights"])
    assert match("нейронной сети", "нейронная сеть", document, "kpgen")["gold"] == {"нейронная сеть": True}
    with pytest.raises(InputError, match="not English"):
        service.pseudo_label(Document(document.text, "Нейронные сети"))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_adapt_teaches_a_collections_own_habit(run, tmp_path):
    """These indexers take the tool, which stands last, and never the crop."""
    crops = ("trigo", "maíz", "arroz", "café", "olivo", "tomate", "algodón", "cacao")
    tools = ("cuaderno", "tractor", "cubo", "martillo", "rastrillo", "teléfono", "carro", "saco")
    sentence = "El cultivo de {0} sufre por la sequía, y el {0} pierde valor en el mercado. Los vecinos usaron un {1}."
    rows = [{"text": sentence.format(crop, tool), "keyphrases": [tool]} for crop in crops for tool in tools]
    results = keyphrasekit.adapt(write_jsonl(tmp_path / "own.jsonl", rows), tmp_path / "model", time_budget=10)
    assert (results["kept"], "language:es" in results["signature"]) == ("adapted", True)
    assert results["scores"]["all_f1@M"]["after"] > results["scores"]["all_f1@M"]["before"] + 0.2
    status, out, err = run("tag", "--text", sentence.format("limón", "camión"), "--model", tmp_path / "model")
    assert (status, "warning" in err, json.loads(out)["keyphrases"][0]["keyphrase"]) == (0, False, "camión")
