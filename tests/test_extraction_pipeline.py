import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import SAMPLES, phrases, two_domains, write_jsonl
from keyphrasekit import pipeline

TASK = "keyphrase-extraction"
TEXTS = [row["text"] for row in two_domains(4, seed=7)]


def test_a_result_has_the_shape_of_its_input_and_does_not_depend_on_its_batch(tiny_extractor):
    texts = [*TEXTS, "", " ".join(TEXTS) * 3, "!!!"]
    alone = [tiny_extractor(text) for text in texts]
    assert list(map(bool, alone)) == [True] * 4 + [False, True, False]
    assert json.loads(json.dumps(alone)) == alone
    assert tiny_extractor(texts[:1]) == alone[:1]
    assert tiny_extractor(texts[::-1], batch_size=3)[::-1] == list(tiny_extractor(iter(texts))) == alone
    assert next(tiny_extractor(iter(lambda: texts[0], None))) == alone[0]
    assert tiny_extractor.postprocess(tiny_extractor.forward(tiny_extractor.preprocess(texts[0]))) == alone[0]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tiny_extractor, texts)) == alone


def test_a_bad_document_is_named_after_those_before_it(tiny_extractor):
    results = tiny_extractor(iter([TEXTS[0], None]))
    assert next(results) == tiny_extractor(TEXTS[0])
    with pytest.raises(TypeError, match="document 1"):
        next(results)
    with pytest.raises(ValueError, match="raise max_chars"):
        tiny_extractor("x" * 1_000_000)


@pytest.mark.parametrize("strategy", ["adaptive", "paper", "weighted", "average", "yake"])
def test_the_votes_add_up_to_the_score_and_stay_within_the_weights(tiny_extractor, strategy):
    diagnosis = tiny_extractor.diagnose(TEXTS[0], strategy=strategy)
    assert list(diagnosis) == ["topics", "difficulty", "discrimination", "weights"]
    assert (sum(diagnosis["topics"]), sum(diagnosis["weights"].values())) == pytest.approx((1, 1))
    result = tiny_extractor(TEXTS[0], strategy=strategy, explain=True, top_k=5)
    assert phrases(result) == phrases(tiny_extractor(TEXTS[0], strategy=strategy, top_k=5))
    assert len(result) == 5
    for phrase in result:
        assert list(phrase["votes"]) == tiny_extractor.learners
        assert sum(phrase["votes"].values()) == pytest.approx(phrase["score"], abs=1e-3)
        assert all(vote <= diagnosis["weights"][name] + 1e-9 for name, vote in phrase["votes"].items())


def test_the_shared_options(tiny_extractor):
    text = "A restaurant review praised the restaurants. Neural networks cut CO2."
    kept = phrases(tiny_extractor(text, exclude=["restaurant"], min_score=0, strategy="average"))
    assert ("restaurant review" in kept, {"restaurant", "restaurants"} & set(kept)) == (True, set())
    assert set(phrases(tiny_extractor(text, vocabulary=["Neural Network", "CO2", "Moon"]))) == {"Neural Network", "CO2"}
    assert tiny_extractor(text, kind="absent") == []


@pytest.mark.parametrize(
    ("options", "message"),
    [({"strategy": "best"}, "strategy"), ({"explain": "yes"}, "explain"), ({"num_beams": 2}, "no option 'num_beams'")],
)
def test_a_bad_option_is_an_error(tiny_extractor, tiny_ensemble, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tiny_extractor("text", **options)
    with pytest.raises((TypeError, ValueError), match=message):
        pipeline(TASK, model=tiny_ensemble, **options)


def test_transformers_pipeline_opens_a_saved_folder(tiny_extractor, tmp_path):
    import transformers

    tiny_extractor.save_pretrained(tmp_path / "copy")
    assert transformers.pipeline(TASK, model=str(tmp_path / "copy"), device="cpu")(TEXTS) == tiny_extractor(TEXTS)


@pytest.mark.parametrize(
    "file",
    ["config.json", "diagnosis.safetensors", "topics.json"]
    + [f"encoders/tiny/{name}" for name in ("model.safetensors", "heads.json", "corpus.json", "tokenizer.json")],
)
def test_a_damaged_folder_is_named(refused, tiny_ensemble, tmp_path, file):
    copy = shutil.copytree(tiny_ensemble, tmp_path / "copy")
    (copy / file).write_bytes(b"cut short")
    assert str(copy) in refused("tag", "--method", "extract", "--model", copy, "--text", TEXTS[0])


def test_a_model_for_the_other_task_is_named(refused, tiny_ensemble, tiny_model):
    assert "not a keyphrase ensemble" in refused("tag", "--method", "extract", "--model", tiny_model, "--text", "a")
    assert "--method extract" in refused("tag", "--model", tiny_ensemble, "--text", "a")


def test_the_command_line_tags_and_evaluates(run, tiny_ensemble, tiny_extractor, tmp_path):
    file, flags = write_jsonl(tmp_path / "in.jsonl", two_domains(4, seed=7)), ["--method", "extract", "--model"]
    out = run("tag", file, *flags, tiny_ensemble, "--explain", "--strategy", "paper")[1]
    expected = tiny_extractor(TEXTS, explain=True, strategy="paper")
    assert [json.loads(line)["keyphrases"] for line in out.splitlines()] == expected
    shown = run("tag", file, *flags, tiny_ensemble, "--explain", "--strategy", "yake", "--format", "text")[1]
    assert "yake 1.00" in shown
    assert json.loads(run("evaluate", file, *flags, tiny_ensemble, "--json")[1])["all_f1@M"] > 0.4


@pytest.mark.parametrize(("version", "other"), [(1, "butter"), (2, "butter"), (3, "flour"), (4, "flour")])
def test_a_stored_ensemble_opens(version, other):
    extract = pipeline(TASK, model=SAMPLES / f"ensemble-v{version}")
    assert len(extract.learners) == 14 + (version == 4)
    assert set(phrases(extract(TEXTS[0], top_k=2))) == {other, "vinegar"}  # what it gave when it was written


def test_a_long_documents_votes_add_up_and_its_mentions_are_the_whole_texts(tiny_extractor):
    text = " ".join(TEXTS * 80)
    short, long, after = tiny_extractor([TEXTS[0], text, TEXTS[1]], strategy="average", explain=True, top_k=30)
    assert [short, after] == tiny_extractor(TEXTS[:2], strategy="average", explain=True, top_k=30)
    assert [phrase["score"] for phrase in long] == sorted((phrase["score"] for phrase in long), reverse=True)
    for phrase in long:
        assert sum(phrase["votes"].values()) == pytest.approx(phrase["score"], abs=1e-3)
        assert len(phrase["spans"]) % 80 == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"style": "long"}, "style"),
        ({"style": "descriptive", "explain": True}, "explain"),
    ],
)
def test_a_style_that_cannot_be_had_is_refused(tiny_extractor, options, message):
    with pytest.raises(ValueError, match=message):
        tiny_extractor("text", **options)
