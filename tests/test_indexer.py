"""`adapt --vocabulary`, and its model in use and behind Annif's routes."""

import json
import os
import random
import subprocess
import sys
import zipfile

import httpx
import pytest

import keyphrasekit
from helpers import SAMPLES, free_port, phrases, serving, two_domains, write_jsonl
from keyphrasekit.cli.main import main
from keyphrasekit.corpora.documents import read_rows
from keyphrasekit.corpora.subjects import read_subjects
from keyphrasekit.corpora.vocabularies import read_vocabulary
from keyphrasekit.errors import InputError

THESAURUS = SAMPLES / "vocabularies/thesaurus.ttl"
BASE = "https://example.org/"
TOKEN = "a-token-for-tests"
HIDDEN = {"kitchen": "Cookery", "sky": "Astronomy"}  # headings that no text holds


def indexed(count, seed):
    """Each record has its domain's heading, its two nouns, and in half of the cases one more that nothing predicts."""
    draw = random.Random(seed)
    rows = two_domains(count, seed)
    for row in rows:
        labels = [HIDDEN[row["id"].partition("-")[0]], *row.pop("keyphrases"), *["Chance"] * (draw.random() < 0.5)]
        row["subjects"] = [{"uri": f"x:{label.lower()}", "label": label} for label in labels]
    return rows


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    rows = indexed(400, seed=1)
    labels = {subject["uri"]: subject["label"] for row in rows for subject in row["subjects"]} | {"x:owls": "Owls"}
    (folder / "vocabulary.tsv").write_text("".join(f"<{uri}>\t{label}\n" for uri, label in sorted(labels.items())))
    rows[0]["subjects"] += [{"uri": "x:gone", "label": "<b>Gone</b>"}]
    write_jsonl(folder / "records.jsonl", rows)
    return folder


@pytest.fixture(scope="module")
def indexer(library, tiny_embedder):
    flags = ["--vocabulary", library / "vocabulary.tsv", "--embedder", tiny_embedder, "-o", library / "model"]
    assert main(list(map(str, ["adapt", library / "records.jsonl", *flags]))) == 0
    return library / "model"


def test_it_learns_headings_that_no_text_holds_and_its_scores_are_chances(indexer):
    rows = indexed(100, seed=2)
    results = keyphrasekit.load(model=indexer)(rows, min_score=0)
    scores = [{own["uri"]: own["score"] for own in found} for found in results]
    for row, found, own in zip(rows, results, scores, strict=True):
        assert (
            found[0]["uri"] in [subject["uri"] for subject in row["subjects"]],
            own[row["subjects"][0]["uri"]] > 0.7,
        ) == (True, True)
    assert sum(own["x:chance"] for own in scores) / len(rows) == pytest.approx(0.5, abs=0.12)
    assert sum(sum(own.values()) for own in scores) / len(rows) == pytest.approx(3.5, abs=0.5)


def test_the_folder_is_whole_and_quotes_no_record(indexer, run, refused, library, tmp_path):
    assert {path.suffix for path in indexer.rglob("*.*")} == {".json", ".safetensors", ".md", ".html"}
    assert not any(str(library.parent).encode() in path.read_bytes() for path in indexer.rglob("*.*"))
    report = (indexer / "report.html").read_text(encoding="utf-8")
    assert all(part in report for part in ("frequent@10", "rare@10", "&lt;b&gt;Gone")) and "This is about" not in report
    [row] = indexed(1, seed=3)
    pipeline = keyphrasekit.pipeline("keyphrase-generation", indexer)
    pipeline.save_pretrained(tmp_path / "copy")
    assert keyphrasekit.load("extract", tmp_path / "copy")(row) == pipeline(row) != []
    assert pipeline(["", "Owls hunt."], min_score=0, kind="present")[1][0]["uri"] == "x:owls"  # no record has had it
    assert "its own vocabulary" in refused("tag", "--text", "a", "--model", indexer, "--vocabulary", THESAURUS)
    out = run("evaluate", write_jsonl(tmp_path / "gold.jsonl", indexed(20, seed=4)), "--model", indexer, "--json")[1]
    assert json.loads(out)["ndcg@5"] > 0.7


@pytest.mark.hub
def test_it_goes_to_the_hub_like_any_model(indexer, loopback):
    done = loopback.command("push", indexer, "me/indexer")
    assert (done.returncode, "left out" in done.stderr) == (0, False), done.stderr
    [row] = indexed(1, seed=3)
    code = f"import keyphrasekit; result = keyphrasekit.load(model='me/indexer')({row})"
    assert loopback.result(code) == keyphrasekit.load(model=indexer)(row)
    assert "report.html" not in loopback.repos["model", "me/indexer"].files


def test_a_stored_indexer_of_format_1_still_opens():
    [row] = indexed(1, seed=3)
    assert phrases(keyphrasekit.load(model=SAMPLES / "indexer-v1")(row, kind="absent", top_k=1)) == ["Cookery"]


def test_what_cannot_be_learned_is_refused(library, tiny_embedder, refused, tmp_path):
    command = ["adapt", library / "records.jsonl", "-o", tmp_path / "m", "--embedder", tiny_embedder, "--vocabulary"]
    assert "0 have any: subjects that the vocabulary lacks" in refused(*command, THESAURUS)
    assert "is an indexer" in refused(
        "adapt", library / "records.jsonl", "-o", tmp_path / "m", "--model", SAMPLES / "indexer-v1"
    )
    assert "no key 'Subjects'" in refused(*command, THESAURUS, "--keyphrases-field", "Subjects")
    assert "time_budget does not apply" in refused(*command, library / "vocabulary.tsv", "--time-budget", 5)
    with pytest.raises(InputError, match="it takes 40 records"):
        keyphrasekit.adapt(
            write_jsonl(tmp_path / "few.jsonl", indexed(9, 1)), tmp_path / "m", vocabulary=library / "vocabulary.tsv"
        )
    assert not (tmp_path / "m").exists()


PUBMED = (
    "PMID- 1\nTI  - T\nAB  - Text.\nMH  - *Diabetes Mellitus, Type 2/drug therapy\nMH  - Blood Pressure\nOT  - Owls\n"
)
PUBMED_XML = """<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID>
<Article><ArticleTitle>T</ArticleTitle></Article>
<MeshHeadingList><MeshHeading><DescriptorName>Diabetes Mellitus, Type 2</DescriptorName></MeshHeading><MeshHeading>
<DescriptorName>Blood Pressure</DescriptorName></MeshHeading></MeshHeadingList>
</MedlineCitation></PubmedArticle></PubmedArticleSet>"""


@pytest.mark.parametrize(
    "files",
    [
        {"a.tsv": f"Text.\t<{BASE}diabetes> <{BASE}tension>\n"},
        {"a.csv": f"text,subject_uris\nText.,{BASE}diabetes {BASE}tension\n"},
        {"a.csv": 'Abstract,Keywords\nText.,"Diabetes Mellitus, Type 2; blood pressure"\n'},
        {"a.csv": 'Abstract,Subjects\nText.,"T2DM, Blood Pressure"\n'},
        {"a.csv": 'Abstract,Subjects\nText.,"Diabetes Mellitus, Type 2/therapy, Blood Pressure"\n'},
        {"a.csv": "Abstract,Subject,Subject\nText.,T2DM,Blood Pressure\n"},
        {"a.csv": "text,subjects,keywords,keyphrase_source\nText.,T2DM; Blood Pressure,ours,keyphrasekit\n"},
        {"a.jsonl": json.dumps({"text": "Text.", "subjects": [{"label": "T2DM"}, {"uri": f"{BASE}tension"}]})},
        {"a.txt": "Text.", "a.tsv": f"<{BASE}diabetes>\tT2DM\n<{BASE}tension>\tBlood Pressure\n"},
        {"a.txt": "Text.", "a.key": "Diabetes Mellitus, Type 2\nBlood Pressure\n"},
        {"a.txt": "Text.", "a.tsv": f"Diabetes Mellitus, Type 2\n<{BASE}tension>", "README.md": "", "b.key": ""},
        {"a.nbib": PUBMED},
        {"a.xml": PUBMED_XML},
    ],
    ids="+".join,
)
def test_subjects_as_libraries_keep_them(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    subjects, unknown = read_subjects(list(read_rows([tmp_path])), read_vocabulary(THESAURUS))
    assert (subjects, unknown) == ([[f"{BASE}diabetes", f"{BASE}tension"]], {})


def test_our_own_filling_is_no_subject_until_someone_edits_it(tmp_path):
    cells = ["Poisons,Poisons,keyphrasekit", "Pressure,Poisons,keyphrasekit"]
    (tmp_path / "a.csv").write_text(
        "text,subjects,predicted_keyphrases,keyphrase_source\n" + "".join(f"T,{c}\n" for c in cells)
    )
    assert read_subjects(list(read_rows([tmp_path])), read_vocabulary(THESAURUS))[0] == [[], [f"{BASE}pressure"]]


@pytest.fixture(scope="module")
def address():
    port = free_port()
    models = ["--model", f"own={SAMPLES / 'indexer-v1'}", "--model", "plain=extract"]
    command = [sys.executable, "-m", "keyphrasekit", "serve", *models, "--vocabulary", THESAURUS, "--preset", "fast"]
    with serving([*command, "--port", port], port, env=os.environ | {"KEYPHRASEKIT_TOKEN": TOKEN}) as address:
        yield address


def test_annifs_client_works_unchanged(address, monkeypatch):
    from annif_client import AnnifClient

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    client = AnnifClient(f"{address}/v1/".replace("//", f"//anyone:{TOKEN}@"))
    assert (client.api_info["version"], [own["project_id"] for own in client.projects]) == ("0.1.0", ["own", "plain"])
    assert client.get_project("plain")["vocab"]["size"] == 7
    rows = indexed(2, seed=5)
    expected = [
        [own["uri"] for own in found] for found in keyphrasekit.load(model=SAMPLES / "indexer-v1")(rows, top_k=3)
    ]
    assert [own["uri"] for own in client.suggest("own", rows[0]["text"], limit=3)] == expected[0]
    batch = client.suggest_batch("own", [{"text": row["text"], "document_id": row["id"]} for row in rows], limit=3)
    assert {own["document_id"]: [r["uri"] for r in own["results"]] for own in batch} == dict(
        zip((row["id"] for row in rows), expected, strict=True)
    )
    assert all(own["score"] >= 0.6 for own in client.suggest("own", rows[0]["text"], threshold=0.6))
    with pytest.raises(ValueError, match="no such project"):
        client.suggest("other", "text")


def test_annifs_languages_and_refusals(address):
    with httpx.Client(base_url=f"{address}/v1/projects/plain", auth=("", TOKEN), trust_env=False) as client:
        [result] = client.post("/suggest", data={"text": "On T2DM.", "limit": 1, "language": "de"}).json()["results"]
        assert result == {
            "uri": f"{BASE}diabetes",
            "label": "Typ-2-Diabetes",
            "notation": "C1",
            "score": result["score"],
        }
        refused = [
            client.post("/suggest", data={"text": "a", "language": "fi"}),
            client.post("/suggest", data={"limit": 1}),
            client.post("/suggest-batch", json={"documents": [{"text": "a"}] * 33}),
            client.post("/learn", json=[]),
            client.get("/", auth=("", "wrong")),
        ]
    assert [own.status_code for own in refused] == [400, 400, 400, 403, 401]
    assert {own.headers["content-type"] for own in refused} == {"application/problem+json"}


@pytest.mark.slow
def test_the_routes_keep_to_annifs_openapi_file(address, tmp_path):
    download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--ignore-requires-python", "annif==1.4.3"]
    subprocess.run(download, cwd=tmp_path, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        specification = wheel.extract("annif/openapi/annif.yaml", tmp_path)
    (tmp_path / "schemathesis.toml").write_text('[parameters]\nproject_id = "plain"\n')
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    flags = [
        "--url",
        f"{address}/v1",
        "--checks",
        checks,
        "--auth",
        f"a:{TOKEN}",
        "--max-examples",
        "25",
        "--seed",
        "1",
    ]
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        specification,
        "--exclude-path",
        "/detect-language",
        *flags,
    ]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "127.0.0.1"}
    )
    assert (done.returncode, " passed" in done.stdout) == (0, True), done.stdout + done.stderr
