"""`adapt` on the tiny models."""

import json
import random
import re
import shutil
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from helpers import CORPUS, phrases, two_domains, write_jsonl
from keyphrasekit import adapt, pipeline, score
from keyphrasekit.errors import InputError
from keyphrasekit.generation.salient_spans import salient_spans
from keyphrasekit.ranking.configuration import RankerConfig
from keyphrasekit.sources.bank import Bank
from keyphrasekit.sources.spans.corpus_record import CorpusRecord
from keyphrasekit.store.folders import folder_digest
from keyphrasekit.text.document import Document
from keyphrasekit.training.adapt.collection import Collection, make_collection, read_given
from keyphrasekit.training.adapt.plan import Rates, make_plan
from keyphrasekit.training.adapt.report import judge

NOUNS = "otter badger heron salmon beaver falcon lizard spider walrus donkey rabbit turtle weasel parrot".split()


def animals(count, seed, labelled=1.0, titles=True):
    """Here the keyphrases are the first two nouns, where the first model learned to take those after "about"."""
    draw, rows = random.Random(seed), []
    for n in range(count):
        a, b, c, d, e, f = draw.sample(NOUNS, 6)
        text = f"The {a} and the {b} are near the {c}. This is about {d}, and it is also about {e}."
        title = f"<b>Notes</b> on the {f}" if titles else ""
        rows.append({"id": n, "title": title, "text": text, "keywords": f"{a}; {b}" if n < labelled * count else " "})
    return rows


@pytest.fixture(scope="module")
def adapted(tmp_path_factory, tiny_ranked):
    folder = tmp_path_factory.mktemp("adapted")
    documents = write_jsonl(folder / "docs.jsonl", animals(150, seed=1, labelled=0.8))
    return folder / "model", adapt(documents, folder / "model", model=tiny_ranked)


def test_it_learns_another_way_of_labelling(adapted, tiny_ranked):
    folder, results = adapted
    assert results["documents"] == {"held_out": 24, "ranker": 24, "labelled": 72, "unlabelled": 30}
    assert results["verdict"] == "better"
    new = animals(20, seed=5)
    gold = [row["keywords"].split("; ") for row in new]
    before, after = (score(pipeline("keyphrase-generation", m)(new), gold)["all_f1@O"] for m in (tiny_ranked, folder))
    assert after > before + 0.15
    report = (folder / "report.html").read_text()
    assert results["summary"] in report
    assert "Notes" not in report
    assert "&lt;b&gt;Notes" in (folder.with_name("model-checkpoints") / "examples.html").read_text()
    assert results["kept"] == "adapted"
    assert "Texts written for the tests." in (folder / "README.md").read_text()


def test_held_out_documents_are_in_no_stage(adapted):
    folder, _ = adapted
    work = folder.with_name("model-checkpoints")
    parts = make_collection(read_given([str(folder.with_name("docs.jsonl"))], [], None, 10**6), (), 1).split(24, 24)
    record = CorpusRecord.load(folder / "ranker/spans")
    assert all(document in record for document in parts.labelled)
    seen = CorpusRecord.load(folder / "ranker")
    assert [sum(document in seen for document in part) for part in parts] == [0, 24, 72, 0]
    assert not any(document in record for document in parts.held_out + parts.ranker)
    assert len(json.loads((work / "tpg.json").read_text())) == 72 + 30
    assert json.loads((work / "bart/lrft/report.json").read_text())["rows"] == 72
    assert pipeline("keyphrase-generation", model=folder).tagger.model.ranker.bank.labels.height == 84 + 72


def test_a_text_is_in_one_part_only(tmp_path):
    rows = animals(40, seed=1)
    copies = [row | {"text": row["text"].upper(), "title": "Other", "keywords": ""} for row in rows]
    copies += [{"text": f"{row['title']}. {row['text']}"} for row in rows]
    files = [str(write_jsonl(tmp_path / f"{n}.jsonl", group)) for n, group in enumerate((copies + rows, rows[:5]))]
    seen = [Document(row["text"], row["title"], row["id"], (tuple(row["keywords"].split("; ")),)) for row in rows[5:15]]
    collection = make_collection(read_given(files[:1], files[1:], None, 10**6), CorpusRecord.of(seen), 1)
    parts = collection.split(5, 5)
    assert [len(part) for part in parts] == [5, 5, 30, 0]
    assert {document.id for document in parts.held_out} == set(range(5))
    assert all(document.id >= 15 for document in parts.ranker)


@pytest.mark.hub
def test_the_folder_comes_back_the_same_from_the_hub(loopback, adapted):
    folder, documents = adapted[0], [{"text": row["text"]} for row in animals(3, seed=6)]
    done = loopback.command("push", folder, "me/adapted")
    assert (done.returncode, "left out" in done.stderr) == (0, False), done.stderr
    code = f"from keyphrasekit import pipeline\nresult = pipeline('keyphrase-generation', 'me/adapted')({documents})"
    assert loopback.result(code) == pipeline("keyphrase-generation", model=folder)(documents)


def test_a_killed_run_resumes_to_the_same_model(adapted, tiny_ranked, run, refused, tmp_path):
    folder, results = adapted
    work = tmp_path / "model-checkpoints"
    work.mkdir()
    shutil.copy(folder.with_name("model-checkpoints") / "adapt.json", work)  # the same plan, however busy the machine
    command = ["adapt", folder.with_name("docs.jsonl"), "-o", tmp_path / "model", "--model", tiny_ranked]
    with subprocess.Popen([sys.executable, "-m", "keyphrasekit", *command], stderr=subprocess.DEVNULL) as process:
        while not (work / "bart/lrft/plan.json").is_file() and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    assert not (tmp_path / "model").exists()
    assert "another time budget" in refused(*command, "--time-budget", 2)
    status, out, err = run(*command)
    assert (status, "Resuming" in err, "Stage tpg" in err) == (0, True, False)
    assert re.search(r"LRFT +72 documents, 3 passes", err)
    assert results["verdict"] in out
    [new] = animals(1, seed=5)
    ours, theirs = (pipeline("keyphrase-generation", model=f)(new, top_k=2) for f in (tmp_path / "model", folder))
    assert phrases(ours) == phrases(theirs)


def test_without_labels_or_titles_it_says_so(run, tiny_ranked, tmp_path):
    documents = write_jsonl(tmp_path / "docs.jsonl", animals(30, seed=2, labelled=0, titles=False))
    first = shutil.copytree(tiny_ranked, tmp_path / "first")  # as in format 1, where a bank can be replaced
    replace(RankerConfig.read(first / "ranker"), least_familiarity=0.5).write(first / "ranker")
    status, out, err = run("adapt", documents, "-o", tmp_path / "model", "--model", first)
    assert (status, "LRFT" in err) == (0, False)
    assert "salient spans" in err
    assert "only TPG runs" in err
    assert "Nothing was measured" in out
    assert json.loads((tmp_path / "model/ranker/ranker.json").read_text())["least_familiarity"] > 0
    assert set(json.loads((tmp_path / "model/ranker/bank.json").read_text())["phrases"]) <= set(NOUNS)
    assert pipeline("keyphrase-generation", model=tmp_path / "model")(animals(1, seed=5)[0], top_k=2)


def test_a_collection_on_known_subjects_keeps_the_first_bank(tiny_ranked, tmp_path):
    rows = [{"text": row["text"]} for row in two_domains(30, seed=11)]
    adapt(write_jsonl(tmp_path / "docs.jsonl", rows), tmp_path / "model", model=tiny_ranked)
    first, second = (Bank.load(folder / "ranker") for folder in (tiny_ranked, tmp_path / "model"))
    assert set(first.stem_keys) <= set(second.stem_keys)
    assert second.labels.height == first.labels.height + 30 - 5 - 3  # less examples and those set aside


def test_salient_spans_set_a_document_apart():
    first = salient_spans([Document(row["text"]) for row in CORPUS])[0]
    assert first.phrases[:2] == ["image search", "neural networks"]
    row = first.row("natural")
    assert first.phrases[2] not in row["source"]
    assert set(row["target"].split(";")) == set(first.phrases)


@pytest.mark.parametrize("minutes", [4, 30, 600])
@pytest.mark.parametrize(("labelled", "unlabelled"), [(0, 30), (20, 0), (500, 500), (30_000, 100_000)])
def test_a_plan_fits_its_budget(minutes, labelled, unlabelled):
    rates = Rates(tagging=0.3, bart=0.5, spans=0.15, mining=0.1, banking=0.01, overhead=40)
    plan = make_plan(Collection([None] * labelled, [None] * unlabelled, [], labelled, []), rates, minutes, spent=20)
    used = sum(plan.seconds(rates)) + 60
    assert used <= 60 * minutes
    assert used > 50 * minutes or plan.tpg == labelled + unlabelled - plan.held_out - plan.ranker
    assert (plan.tpg > 0, plan.lrft > 0, plan.spans > 0) == (True, labelled > 0, labelled > 0)


def test_a_budget_that_is_too_short_names_one_that_is_enough():
    collection, rates = Collection([None] * 500, [], [], 500, []), Rates(1, 2, 1, 0.1, 0.01, 60)
    with pytest.raises(InputError, match="at least") as caught:
        make_plan(collection, rates, 1, spent=30)
    assert make_plan(collection, rates, int(re.search(r"least (\d+)", str(caught.value))[1]), spent=30).lrft


@pytest.mark.parametrize(
    ("change", "low", "high", "documents", "verdict", "words"),
    [
        (-0.05, -0.08, -0.02, 100, "worse", "is worse"),
        (-0.01, -0.04, 0.02, 100, "unclear", "scores worse"),
        (0.2, 0.1, 0.3, 4, "unclear", "scores better"),
    ],
)
def test_the_verdict_is_plain(change, low, high, documents, verdict, words):
    found, summary = judge(
        {"before": 0.3, "after": 0.3 + change, "change": change, "low": low, "high": high}, documents
    )
    assert (found, words in summary) == (verdict, True)


def test_mistakes_are_one_line(refused, tiny_ranked, tiny_model, adapted, tmp_path):
    few = write_jsonl(tmp_path / "few.jsonl", animals(5, seed=1))
    command = ("adapt", few, "--model", tiny_ranked, "-o")
    assert "too few documents" in refused(*command, tmp_path / "new")
    assert "time_budget" in refused(*command, tmp_path / "new", "--time-budget", "nan")
    assert "would be lost" in refused(*command, tiny_ranked)
    assert "other than a generator" in refused(*command, tmp_path)
    assert "--overwrite" in refused(*command, adapted[0], "--checkpoints", tmp_path / "work")
    assert "has no ranker" in refused("adapt", few, "--model", tiny_model, "-o", tmp_path / "new")
    assert sorted(tmp_path.iterdir()) == [few]


def test_a_model_that_scores_lower_is_not_saved(tiny_ranked, run, tmp_path):
    """The held-out labels are the first model's own phrases, so learning another way of labelling can only hurt."""
    documents = write_jsonl(tmp_path / "docs.jsonl", animals(60, seed=7))
    rows = two_domains(25, seed=8)
    found = pipeline("keyphrase-generation", model=tiny_ranked)(rows, top_k=5)
    rows = [row | {"keyphrases": phrases(own)} for row, own in zip(rows, found, strict=True)]
    held_out = write_jsonl(tmp_path / "held-out.jsonl", rows)
    first = shutil.copytree(tiny_ranked, tmp_path / "first")
    (first / "report.html").write_text("A private title")
    status, out, _ = run("adapt", documents, "--held-out", held_out, "--model", first, "-o", tmp_path / "model")
    assert (status, out.splitlines()[-1].endswith("the first model, unchanged.")) == (0, True), out
    assert folder_digest(tmp_path / "model") == folder_digest(first)
    assert "private" not in (tmp_path / "model/report.html").read_text()
