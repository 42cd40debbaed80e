"""`fit-ensemble`, with learners that users bring."""

import json
import re
import shutil
import sys
from types import ModuleType

import numpy as np
import pytest

from helpers import phrases, two_domains, write_jsonl
from keyphrasekit import fit_ensemble, pipeline
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.sources.spans.model import SpanModel
from keyphrasekit.store.uploads import pack
from keyphrasekit.training.ensemble.diagnosers import fit_diagnoser

TASK = "keyphrase-extraction"
ROWS = two_domains(120, seed=2)
HEADS = [f"tiny-{head}" for head in ("span", "tag", "chunk", "rank", "joint")]
MODULE = """
import re
calls = []

def after_about(text):
    calls.append(text)
    return [("not in the text", 1.0), *((word.upper(), 0.5) for word in re.findall(r"about (\\w+)", text))]

def broken(text):
    raise KeyError("no model")

def one_string(text):
    return "a, b"
"""
pytestmark = pytest.mark.filterwarnings("ignore:Too few documents")


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """A user's module in the working directory, and a cache of its own."""
    (tmp_path / "mine.py").write_text(MODULE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KEYPHRASEKIT_CACHE", str(tmp_path / "cache"))
    yield
    sys.modules.pop("mine", None)


@pytest.fixture
def command(tiny_ensemble, domains, tmp_path):
    def command(*flags, labelled=domains / "labelled.jsonl"):
        return ["fit-ensemble", labelled, "--model", tiny_ensemble, "--topics", 2, "-o", tmp_path / "out", *flags]

    return command


def test_adaptive_weights_follow_two_specialists(tiny_ensemble, domains, tmp_path):
    """Each file of predictions is right in one domain and wrong in the other, so no fixed weights can serve both."""
    learners = []
    for name in ("kitchen", "sky"):
        nouns = [[word.strip(".,") for word in row["text"].split()[1:18:3]] for row in ROWS]
        rows = [
            {"id": row["id"], "keyphrases": row["keyphrases"] if row["id"].startswith(name) else wrong}
            for row, wrong in zip(ROWS, nouns, strict=True)
        ]
        learners.append(f"{name}={write_jsonl(tmp_path / f'{name}.jsonl', rows[::-1])}")
    options = {"model": tiny_ensemble, "learners": learners, "without": HEADS, "topics": 2}
    results = fit_ensemble(domains / "labelled.jsonl", tmp_path / "out", **options)
    assert results["documents"] == {"diagnosis": 72, "tuning": 18, "held_out": 30}
    assert results["strategy"] == "adaptive"

    extract = pipeline(TASK, model=tmp_path / "out", learners=learners)
    for row in ROWS[:4]:
        weights = extract.diagnose(row)["weights"]
        assert max(weights, key=weights.get) == row["id"].split("-")[0]
        assert set(phrases(extract(row, top_k=2))) == set(row["keyphrases"])
    with pytest.raises(ValueError, match="no predictions for the document with id new"):
        extract({"id": "new", "text": "The moon."})
    with pytest.raises(ValueError, match="'kitchen' came from a file"):
        pipeline(TASK, model=tmp_path / "out")


def test_the_first_line_has_the_verdict_and_the_better_strategy_is_the_default(run, command, tmp_path):
    status, out, _ = run(*command())
    assert status == 0
    assert re.match(r"Adaptive weights .*: [+-]\d+\.\d points of F1@5 \(95% interval \S+ to \S+\) against fixed", out)
    adaptive, fixed = map(float, re.search(r"(\S+) with adaptive weights, (\S+) with fixed", out).groups())
    better = "adaptive" if adaptive >= fixed else "weighted"
    assert f"The default is {better}" in out.splitlines()[0]
    extract = pipeline(TASK, model=tmp_path / "out")
    assert extract.diagnose(ROWS[0]) == extract.diagnose(ROWS[0], strategy=better)
    assert extract(ROWS[0]) == extract(ROWS[0], strategy=better)


def test_the_lexical_learner_stays_as_it_was_when_the_fast_model_is_fitted_again(
    run, ensemble_recipe_for, domains, tmp_path
):
    first, second = tmp_path / "first", tmp_path / "second"
    assert run(*ensemble_recipe_for(first, "light=20", "unsupervised=[]"))[0] == 0
    fit_ensemble(domains / "labelled.jsonl", second, model=first, topics=2)
    files = [folder / name for folder in (first, second) for name in ("lexical/light.safetensors", "light.safetensors")]
    assert [file.read_bytes() == files[0].read_bytes() for file in files] == [True, True, True, False]
    assert "lexical/light.safetensors" in pack(second, "me/model").files
    assert set(phrases(pipeline(TASK, model=second)(ROWS[0], strategy="lexical", top_k=2))) == set(
        ROWS[0]["keyphrases"]
    )


def test_a_function_is_never_cached_and_runs_only_for_who_chose_it(run, command, mine, tmp_path, monkeypatch):
    status, out, _ = run(*command("--learner", "mine:after_about"))
    assert (status, "for the best learner, after_about" in out) == (0, True)
    calls = sys.modules["mine"].calls
    assert len(calls) == len(ROWS)
    first = (tmp_path / "out/config.json").read_text()
    with monkeypatch.context() as patch:
        patch.setattr(SpanModel, "encoder", None)
        assert run(*command("--learner", "mine:after_about", "--overwrite"))[0] == 0
    assert (len(calls), (tmp_path / "out/config.json").read_text()) == (2 * len(ROWS), first)
    assert {path.name.partition("-")[0] for path in (tmp_path / "cache").iterdir()} == {"learners", "int8"}
    assert (tmp_path / "out/light.safetensors").is_file()

    assert phrases(pipeline(TASK, model="out")(ROWS[0], strategy="after_about")) == ROWS[0]["keyphrases"]
    shutil.rmtree(tmp_path / "cache")  # as for someone who was sent the folder
    with pytest.raises(ValueError, match="wants to run the function mine:after_about"):
        pipeline(TASK, model="out")
    assert pipeline(TASK, model="out", learners=["mine:after_about"])(ROWS[0])


def test_a_function_without_a_file_is_never_taken_from_the_cache(tiny_extractor, monkeypatch):
    from keyphrasekit.ensemble.learner_set import LearnerSet
    from keyphrasekit.ensemble.user_learners import open_learner
    from keyphrasekit.text.document import Document
    from keyphrasekit.training.ensemble.learner_outputs import gather

    monkeypatch.setitem(sys.modules, "notebook", notebook := ModuleType("notebook"))
    for word in ("moon", "star"):
        exec(f"word = {word!r}\ndef find(text): return [word]", vars(notebook))
        learners = LearnerSet([open_learner("notebook:find", Runtime())], tiny_extractor.tagger.model.encoders)
        [outputs] = gather(learners, tiny_extractor.tagger.model.topic_model, [Document("The moon is no star.")], "")
        assert outputs.ranks.phrases == [word]


def test_a_generator_is_saved_with_the_ensemble(run, command, corpus, tiny_model, tiny, tmp_path):
    shutil.copytree(tiny_model, tmp_path / "gone")
    (tmp_path / "gone/report.html").write_text("A private title")
    assert run(*command("--learner", f"bart={tmp_path / 'gone'}", labelled=corpus))[0] == 0
    shutil.rmtree(tmp_path / "gone")
    assert not (tmp_path / "out/generators/bart/report.html").exists()
    document = json.loads(corpus.read_text().splitlines()[0])
    expected = phrases(tiny(document, kind="present", top_k=2))
    assert phrases(pipeline(TASK, model=tmp_path / "out")(document, strategy="bart", top_k=2)) == expected != []


def test_the_report_says_what_was_found_and_what_was_too_little(run, command, domains, tmp_path):
    rows = [*ROWS[:30], ROWS[0], {"text": "No labels.", "keyphrases": []}, *two_domains(3, seed=1)]
    held_out = write_jsonl(tmp_path / "<script>alert(1).jsonl", ROWS[30:40])
    flags = ["--held-out", held_out, "--held-out", write_jsonl(tmp_path / "b.jsonl", ROWS[40:50])]
    assert run(*command(*flags, labelled=write_jsonl(tmp_path / "few.jsonl", rows)))[0] == 0
    report, card = ((tmp_path / "out" / name).read_text() for name in ("report.html", "README.md"))
    notes = [
        "Too few documents for a reliable",
        "1 that have no keyphrases",
        "1 that repeat another",
        "3 that were used",
    ]
    for expected in (*notes, "garlic", "NeuralCD", "DINA", "RMSE", "95% interval", "&lt;script&gt;", *HEADS):
        assert expected in report
    assert "<script" not in report + card
    for file in filter(lambda path: path.is_file(), (tmp_path / "out").rglob("*")):
        assert file.suffix in (".json", ".safetensors", ".md", ".html", ".txt")
        assert file.stat().st_mode == (tmp_path / "b.jsonl").stat().st_mode
        assert str(tmp_path.parent).encode() not in file.read_bytes()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--learner", "mine:broken"], "mine:broken failed on document"),
        (["--learner", "mine:one_string"], "not a list of phrases"),
        (["--learner", "mine:nothing"], "cannot import"),
        (["--learner", "x=missing.jsonl"], "names no file"),
        (["--learner", "x=part.jsonl"], "no predictions for the document with id"),
        (["--learner", "yake=mine:after_about"], "is taken"),
        (["--without", "rake"], "without"),
        (["--min-hits", "3"], "lower min_hits"),
        (["--min-hits", "6"], "over 5"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(run, command, mine, tmp_path, flags, message):
    write_jsonl(tmp_path / "part.jsonl", [{"id": row["id"], "keyphrases": row["keyphrases"]} for row in ROWS[:50]])
    status, _, err = run(*command(*flags, labelled=write_jsonl(tmp_path / "some.jsonl", ROWS[30:60])))
    assert (status, message in err.splitlines()[-1]) == (2, True), err
    assert not (tmp_path / "out").exists()


def test_too_few_documents_or_a_folder_in_use_are_refused(refused, command, tiny_ensemble, tmp_path):
    assert "too few documents" in refused(*command(labelled=write_jsonl(tmp_path / "few.jsonl", ROWS[:9])))
    assert "cannot be written" in refused(*command("-o", tmp_path / "few.jsonl/x"))
    assert "--overwrite" in refused(*command("-o", tiny_ensemble))
    assert "other than an ensemble" in refused(*command("-o", tmp_path, "--overwrite"))


def test_the_papers_diagnosers_start_from_xavier_and_take_twenty_slow_epochs(monkeypatch):
    import torch

    steps = []
    step = torch.optim.Adam.step
    monkeypatch.setattr(torch.optim.Adam, "step", lambda own: steps.append(own.param_groups[0]["lr"]) or step(own))
    responses = np.random.default_rng(0).random((20, 3)) < 0.5  # one batch an epoch
    model, _ = fit_diagnoser("IRT", responses, np.arange(20) % 2, 2, seed=1, as_published=True)
    assert steps == [2e-4] * 20
    assert model.ability[:, 1].abs().min() > 0  # IRT never trains those
