"""`preset`, on both pipelines, and what starting up costs."""

import subprocess
import sys

import pytest

from helpers import ABSTRACT, CORPUS, phrases, two_domains
from keyphrasekit import pipeline, score
from keyphrasekit.errors import InputError
from keyphrasekit.runtime.ctranslate2_backend import Int8Decoder


def test_fast_generation_never_loads_bart(tiny_ranked, monkeypatch):
    monkeypatch.setattr("keyphrasekit.runtime.choice.Runtime.decoder", None)
    generate, [document] = pipeline("keyphrase-generation", tiny_ranked, preset="fast"), two_domains(1, seed=9)
    assert set(phrases(generate(document, top_k=2))) == set(document["keyphrases"])
    assert generate.postprocess(generate.forward(generate.preprocess(document))) == generate(document)


@pytest.mark.shipped
@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({}, {(8, 8)}),
        ({"preset": "best"}, {(8, 8), (20, 32)}),
        ({"num_beams": 3}, {(8, 8), (3, 32)}),
        ({"ranking": "beams"}, {(20, 32)}),
    ],
)
def test_only_the_default_search_is_short(shipped, monkeypatch, options, wanted):
    searches, decode = [], Int8Decoder.decode
    monkeypatch.setattr(Int8Decoder, "decode", lambda *given: searches.append(given[2]) or decode(*given))
    assert shipped(CORPUS[0], **options)
    assert {(search.num_beams, search.max_new_tokens) for search in searches} == wanted


def test_without_a_ranker_fast_is_fewer_beams_and_best_is_the_default(tiny):
    assert tiny(CORPUS[0], preset="best") == tiny(CORPUS[0])
    assert tiny(CORPUS[0], preset="fast") == tiny(CORPUS[0], num_beams=4)


def test_a_recipe_trains_the_fast_extractor(run, ensemble_recipe_for, tiny_ensemble, tmp_path):
    checkpoints = f"checkpoints={tiny_ensemble}-checkpoints"
    assert run(*ensemble_recipe_for(tmp_path / "m", checkpoints, "light=48"))[0] == 0
    documents = two_domains(20, seed=9)
    with_light, without = (
        score(
            pipeline("keyphrase-extraction", model, preset="fast")(documents, top_k=2),
            [d["keyphrases"] for d in documents],
        )
        for model in (tmp_path / "m", tiny_ensemble)
    )
    assert with_light["all_f1@M"] > 0.9
    assert without["all_f1@M"] > 0.9


def test_what_a_preset_cannot_do_is_refused(tiny, tiny_extractor):
    for find, options in ((tiny, {"num_beams": 2}), (tiny, {"ranking": "paper"}), (tiny_extractor, {"explain": True})):
        with pytest.raises(InputError, match="conflicts with preset='fast'"):
            find("x", preset="fast", **options)
    with pytest.raises(InputError, match="fast, balanced, best"):
        tiny("x", preset="quick")


@pytest.mark.shipped
@pytest.mark.parametrize("preset", ["fast", "balanced", "best"])
@pytest.mark.parametrize("name", ["shipped", "extractor"])
def test_every_preset_finds_the_subject_whatever_the_batch(request, name, preset):
    find = request.getfixturevalue(name)
    alone = find(ABSTRACT, preset=preset)
    assert "Traffic Forecasting" in phrases(alone)
    assert find([CORPUS[0], "", ABSTRACT], preset=preset)[1:] == [[], alone]


def test_help_imports_nothing_heavy():
    code = "import sys, contextlib\nfrom keyphrasekit.cli.main import main\n"
    code += "with contextlib.suppress(SystemExit): main(['--help'])\n"
    code += "assert not {'torch', 'transformers', 'numpy', 'nltk', 'pyarrow'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
