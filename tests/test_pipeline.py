import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import CORPUS, phrases
from keyphrasekit import pipeline

TASK = "keyphrase-generation"
DOCUMENTS = [{"title": d["title"], "text": d["text"]} for d in CORPUS[::7]]


def test_importing_the_package_and_its_command_line_stays_light():
    code = "import sys, keyphrasekit.cli.main; print({'torch', 'transformers', 'nltk', 'datasets'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_result_has_the_shape_of_the_input(tiny):
    import datasets
    import pandas as pd

    texts = [document["text"] for document in DOCUMENTS]
    expected = [tiny(text) for text in texts]
    assert all(expected)
    assert json.loads(json.dumps(expected)) == expected
    assert tiny([]) == []
    assert tiny(texts[:1]) == expected[:1]
    assert tiny({"abstract": texts[0]}) == tiny({"title": float("nan"), "text": texts[0]}) == expected[0]
    data = datasets.Dataset.from_dict({"text": texts})
    for many in (texts, tuple(texts), pd.Series(texts, index=texts), pd.DataFrame({"text": texts}), data["text"]):
        assert tiny(many) == expected
    for stream in (iter(texts), (text for text in texts), data, data.to_iterable_dataset()):
        results = tiny(stream)
        assert isinstance(results, Iterator)
        assert list(results) == expected


def test_an_endless_iterator_is_read_lazily(tiny):
    assert next(tiny(iter(lambda: DOCUMENTS[0], None))) == tiny(DOCUMENTS[0])


@pytest.mark.parametrize("backend", ["ctranslate2", "transformers"])
def test_a_result_does_not_depend_on_its_batch(tiny_model, backend):
    generate = pipeline(TASK, model=tiny_model, backend=backend, min_score=0, device="cpu")
    documents = [*DOCUMENTS, "", DOCUMENTS[0]["text"] * 6, "!!!", DOCUMENTS[1]]
    alone = [generate(document) for document in documents]
    assert generate(documents, batch_size=3) == alone
    assert generate(documents[::-1])[::-1] == alone
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(generate, documents)) == alone


@pytest.mark.parametrize("num_beams", [1, 4])
def test_the_back_ends_agree(tiny, tiny_model, num_beams):
    reference = pipeline(TASK, model=tiny_model, backend="transformers")
    assert [type(p.tagger.model.generator.decoder).__name__ for p in (tiny, reference)] == [
        "Int8Decoder",
        "TorchDecoder",
    ]
    fast, slow = (p(DOCUMENTS, ranking="paper", top_k=3, num_beams=num_beams) for p in (tiny, reference))
    same = [(a, b) for a, b in zip(fast, slow, strict=True) if phrases(a) == phrases(b)]
    assert len(same) >= len(DOCUMENTS) - 1
    assert all(a[0]["score"] == pytest.approx(b[0]["score"], abs=0.05) for a, b in same)


def test_options_at_construction_are_defaults_for_each_call(tiny, tiny_model):
    generate = pipeline(TASK, model=tiny_model, top_k=1, kind="absent")
    assert [p["present"] for p in generate(DOCUMENTS[0])] == [False]
    assert generate(DOCUMENTS[0], top_k=None, kind="all") == tiny(DOCUMENTS[0])
    assert generate.postprocess(generate.forward(generate.preprocess(DOCUMENTS[0]))) == generate(DOCUMENTS[0])


def test_transformers_pipeline_opens_a_saved_folder(tiny, tmp_path):
    import transformers

    tiny.save_pretrained(tmp_path / "copy")
    generate = transformers.pipeline(TASK, model=str(tmp_path / "copy"), top_k=2)
    assert isinstance(generate, transformers.Pipeline)
    assert generate(DOCUMENTS) == tiny(DOCUMENTS, top_k=2)


@pytest.mark.parametrize("item", [None, 3, b"bytes", {"body": "x"}, {"title": "x", "body": "y"}, {"text": 3}, ["a"]])
def test_a_bad_document_is_named_by_its_position(tiny, item):
    with pytest.raises((TypeError, ValueError), match="document 1"):
        tiny(["fine", item])
    results = tiny(iter([DOCUMENTS[0], item]))
    assert next(results) == tiny(DOCUMENTS[0])
    with pytest.raises((TypeError, ValueError), match="document 1"):
        next(results)


@pytest.mark.parametrize("text", ["word " * 2_200_000, "x" * 1_000_000], ids=["11 MB", "one word"])
def test_a_huge_document_is_refused(tiny, text):
    with pytest.raises(ValueError, match="limit of 750,000: raise max_chars"):
        tiny(text)


def test_the_limit_can_be_raised(tiny):
    assert tiny("x" * 1_000_000, max_chars=1_000_000) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topk": 3}, "did you mean 'top_k'"),
        ({"top_k": 0}, "top_k"),
        ({"top_k": True}, "top_k"),
        ({"min_score": 2}, "min_score"),
        ({"diversity": float("nan")}, "diversity"),
        ({"kind": "missing"}, "kind"),
        ({"exclude": "restaurant"}, "list of phrases"),
        ({"vocabulary": []}, "empty"),
        ({"num_beams": 1.5}, "num_beams"),
        ({"ranking": "paper", "diversity": 0.5}, "conflicts"),
        ({"backend": "onnx"}, "backend"),
    ],
)
def test_a_bad_option_is_an_error(tiny, tiny_model, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tiny("text", **options)
    with pytest.raises((TypeError, ValueError), match=message):
        pipeline(TASK, model=tiny_model, **options)


def test_a_folder_that_is_no_generator_is_named(tiny_bart, tiny_model, tmp_path):
    import transformers

    with pytest.raises(ValueError, match="not a keyphrase generator"):
        transformers.pipeline(TASK, model=str(tiny_bart))
    newer = shutil.copytree(tiny_model, tmp_path / "newer")
    (newer / "config.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ValueError, match="format version 99: upgrade"):
        pipeline(TASK, model=newer)
    damaged = shutil.copytree(tiny_model, tmp_path / "damaged")
    (damaged / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ValueError, match="damaged"):
        pipeline(TASK, model=damaged)


def test_explain_gives_each_phrases_sources_and_the_beams_that_wrote_it(tiny, tiny_ranked):
    beams = tiny.beams(CORPUS[0])
    assert set(beams[0]["text"].split("; ")) == set(CORPUS[0]["keyphrases"])
    for ranking in ("beams", "paper"):
        explained = tiny(CORPUS[0], ranking=ranking, explain=True)
        assert [{key: p[key] for key in p.keys() - {"sources", "beams"}} for p in explained] == tiny(
            CORPUS[0], ranking=ranking
        )
        assert (explained[0]["sources"], explained[0]["beams"][0]) == (["beams"], beams[0])
    ranked = pipeline("keyphrase-generation", tiny_ranked)(CORPUS[0], explain=True, min_score=0)
    assert {source for phrase in ranked for source in phrase["sources"]} == {"beams", "spans", "bank", "nouns"}
    for phrase in ranked:
        assert all(phrase["keyphrase"].lower()[:4] in beam["text"] for beam in phrase["beams"])
        assert bool(phrase["beams"]) == ("beams" in phrase["sources"])


def test_what_a_lightly_trained_model_wrote_can_be_scored(recipe_for, run, tmp_path):
    assert run(*recipe_for(tmp_path / "m", "search.min_new_tokens=6"))[0] == 0
    light = pipeline("keyphrase-generation", tmp_path / "m")
    written = {" ".join(piece.split()) for beam in light.beams(CORPUS[0]) for piece in beam["text"].split(";")}
    found = phrases(light(CORPUS[0], ranking="paper"))
    assert len(found) > len(light(CORPUS[0], ranking="beams", min_score=0))
    assert {phrase.lower() for phrase in found} <= {phrase.lower() for phrase in written}
