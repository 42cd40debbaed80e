"""Vocabularies as people have them, and their entries in a text and in every output."""

import csv
import gzip
import json
import pickle
import shutil

import pyarrow.parquet
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

import keyphrasekit
from helpers import SAMPLES, mentions, phrases, write_jsonl
from keyphrasekit.corpora.vocabularies import read_vocabulary
from keyphrasekit.errors import InputError
from keyphrasekit.runtime.embeddings import MeanEmbedder
from keyphrasekit.scoring.subjects import score_subjects
from keyphrasekit.sources.vocabulary.matches import find_entries
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.text.vocabulary import of_dict

THESAURUS = SAMPLES / "vocabularies/thesaurus.ttl"
BASE = "https://example.org/"
TEXT = "Type 2 diabetes mellitus raises blood pressure. In T2DM, sugar is no gift, and a pet helps."
FAST = ["--method", "extract", "--preset", "fast"]


def found(vocabulary, text):
    matches = find_entries(vocabulary, Analysis(Document(text)))
    return {vocabulary.entries[place].label: mentions(text, spans) for place, spans in matches.items()}


def test_skos_gives_the_concepts_in_use_with_their_labels_and_hierarchy():
    vocabulary = read_vocabulary(THESAURUS)
    assert [entry.uri.removeprefix(BASE) for entry in vocabulary.entries] == [
        "diabetes", "disease", "mercury", "pet", "poison", "pressure", "tension",
    ]  # fmt: skip
    diabetes = vocabulary.entries[0]
    assert (diabetes.label, diabetes.notation, diabetes.synonyms) == (
        "Diabetes Mellitus, Type 2",
        "C1",
        (("T2DM", "en"),),
    )
    assert (vocabulary.broader(0), vocabulary.languages) == ([1], ["de", "en", "fr"])


@pytest.mark.parametrize("form", ["xml", "pretty-xml", "nt", "latin-1", "gzip", "utf-16"])
def test_every_serialisation_gives_the_same(tmp_path, form):
    graph = rdflib.Graph().parse(THESAURUS)
    turtle = THESAURUS.read_text(encoding="utf-8")
    content = {
        "latin-1": lambda: graph.serialize(format="xml").replace("utf-8", "ISO-8859-1").encode("latin-1"),
        "gzip": lambda: gzip.compress(turtle.encode()),
        "utf-16": lambda: turtle.replace("\n", "\r\n").encode("utf-16"),
    }.get(form, lambda: graph.serialize(format=form).encode())()
    (tmp_path / "download").write_bytes(content)
    assert read_vocabulary(tmp_path / "download").entries == read_vocabulary(THESAURUS).entries


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("annif.tsv", "<x:1>\tCysts, Renal\tN1\n\n<x:2>\tCafé\n"),
        ("saved.txt", '\ufeffx:1\t"Cysts, Renal"\tN1\r\nx:2\tCafé\t\r\n'),
        ("annif.csv", 'uri,notation,label_de,label_en\nx:1,N1,Nierenzysten,"Cysts, Renal"\nx:2,,,Café\n'),
        ("titled.csv", '# Title\nuri,notation,label_fi,label_en-GB\nx:1,N1,a,"Cysts, Renal"\nx:0,,,\nx:2,,b,Café\n'),
        ("rows.json", '[{"uri": "x:1", "label": "Cysts, Renal", "notation": "N1"}, {"uri": "x:2", "label": "Café"}]'),
        ("excel.csv", "\ufeffID;Preferred label;Notation;Synonyms\r\nx:1;Cysts, Renal;N1;a|b\r\nx:2;Café;;\r\n"),
    ],
)
def test_tables(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert [entry[:3] for entry in read_vocabulary(tmp_path / name).entries] == [
        ("Cysts, Renal", "x:1", "N1"), ("Café", "x:2", None),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Cysts, Renal\n\n Café\n"),
        ("a.csv", '"Cysts, Renal"\r\nCafé\r\n'),
        ("a.json", '["Cysts, Renal", "Café"]'),
    ],
)
def test_a_plain_list_has_no_ids(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert [entry[:2] for entry in read_vocabulary(tmp_path / name).entries] == [("Cysts, Renal", None), ("Café", None)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "\n \n", "a.txt holds no entries"),
        ("a.csv", "uri,label_en\n", "a.csv holds no entries"),
        ("a.ttl", "<x:a> <x:b> <x:c> .", "no concept in it has a skos:prefLabel"),
        ("a.ttl", "@prefix a: <x:> .\n\na:b a:c", "a.ttl cannot be read as Turtle"),
        ("a.rdf", '<?xml version="1.0"?>\n<a><b></a>', "a.rdf cannot be read as RDF/XML"),
        ("a.tsv", "<x:1>\tOwls\nBats\thttp://x/2\n", "a.tsv, line 2: expected a URI"),
        ("a.tsv", "DescriptorUI\tDescriptorName\nD1\tOwls\n", "line 1: expected a URI, a tab and a label, or a header"),
        ("a.txt", "<http://x/1> Owls\n<http://x/2> Bats\n", "is no list of labels"),
        ("a.obo", "[Term]\nid: X:1\nname: owl\n", "is no list of labels"),
        ("a.csv", 'D1,"Cysts, Renal"\nD2,Owls\n', "needs the columns uri and label"),
        ("a.json", '{"D1": {"label": "Asthma", "notation": "C08"}}', "has the key 'label', where a language"),
        ("a.csv", "uri,label\nx:1,Cysts, Renal\n", "a.csv, line 2: it has more cells than the header"),
        ("a.csv", "code,word\n1,Owls\n", "needs the columns uri and label"),
        ("a.json", '{"@context": {}}', "Save JSON-LD as Turtle"),
        ("a.json", '{"x:1": 5}', "must be a label or a list of labels"),
        ("a.xlsx", "PK", "a vocabulary must be SKOS"),
    ],
)
def test_a_file_without_entries_is_an_error(tmp_path, refused, name, content, message):
    (tmp_path / name).write_text(content)
    assert message in refused("tag", "--text", "Owls.", "--vocabulary", tmp_path / name, *FAST)


def test_the_real_stw(shared):
    vocabulary = read_vocabulary(shared / "data/stw/stw.ttl")
    assert "http://zbw.eu/stw/descriptor/10042-6" not in vocabulary.places  # deprecated
    assert found(vocabulary, "We use a small economy model.")["Small open economy"] == ["small economy model"]


def test_headings_match_the_texts_wording():
    vocabulary = read_vocabulary(THESAURUS)
    assert found(vocabulary, TEXT) == {
        "Diabetes Mellitus, Type 2": ["Type 2 diabetes mellitus", "T2DM"],
        "Blood Pressure": ["blood pressure"],
        "Pressure": ["pressure"],
    }
    assert list(found(vocabulary, "PET shows Mercury.")) == ["Mercury (planet)", "Positron-Emission Tomography"]
    assert list(found(vocabulary, "Das Gift ist für die Tiere sehr gefährlich und wirkt schnell.")) == ["Poisons"]


def test_an_indexers_names_are_resolved():
    vocabulary = read_vocabulary(THESAURUS)
    names = [f"<{BASE}diabetes>", "diabetes", "C1", "t2dm", "Typ-2-Diabetes", "Diabetes Mellitus, Type 2/*drug therapy"]
    assert [vocabulary.resolve(name) for name in (*names, "Sugar")] == [0] * 6 + [None]
    names = ["Poisons.", "Poisons -- History", "Poisons/adverse effects/*toxicity", "Poisons/output devices"]
    assert [vocabulary.resolve(name) for name in names] == [4, 4, 4, None]
    assert of_dict({"a": ["Mercury", "Hg"], "b": ["Mercury", "Hermes"]}).resolve("Mercury") is None


@pytest.fixture(scope="module")
def fast():
    return keyphrasekit.load("extract", preset="fast")


def test_a_dict_and_a_plain_list(fast):
    [result] = fast(TEXT, vocabulary={"D1": {"de": "Blutdruck", "en": ["Pressure, Blood", "Tension"]}, 2: "Owls"})
    assert (result["keyphrase"], result["uri"], mentions(TEXT, result["spans"])) == (
        "Pressure, Blood",
        "D1",
        ["blood pressure"],
    )
    listed = fast(TEXT, vocabulary=["Pressure, Blood", "Gift", "PET", "Owls"])
    assert (set(phrases(listed)), any("uri" in own for own in listed)) == ({"Pressure, Blood", "Gift", "PET"}, False)


def test_a_broader_concept_gets_a_share_and_a_nested_one_falls_behind(fast):
    results = {own["keyphrase"]: own for own in fast(TEXT, vocabulary=THESAURUS, min_score=0, explain=True)}
    assert results["Pressure"]["score"] < results["Blood Pressure"]["score"] / 4
    assert "Positron-Emission Tomography" not in results
    broader = results["Metabolic Diseases"]
    assert (broader["sources"], broader["present"]) == (["narrower"], False)


def test_a_class_falls_behind_the_descriptor_of_its_name(fast, tmp_path):
    (tmp_path / "a.tsv").write_text("<x:1>\tV.05 Blood pressure\tV.05\n<x:2>\tBlood pressure\n")
    assert [own["uri"] for own in fast(TEXT, vocabulary=tmp_path / "a.tsv", top_k=2)] == ["x:2", "x:1"]


def test_every_output_keeps_the_uri_and_can_be_scored(run, tmp_path):
    uri = f"{BASE}diabetes"
    gold = write_jsonl(
        tmp_path / "in.jsonl", [{"id": 1, "text": TEXT, "subjects": [{"uri": uri}, {"uri": f"{BASE}mercury"}]}]
    )
    command = ["tag", gold, "--vocabulary", THESAURUS, "--top-k", 1, *FAST]
    for name in ("a.jsonl", "a.csv", "a.xlsx", "a.parquet", "a.ris", "a.bib", "a.html", "long.csv", "long.parquet"):
        assert run(*command, "-o", tmp_path / name, *["--long"] * name.startswith("long"))[0] == 0
        if name.endswith((".ris", ".html")):
            assert uri in (tmp_path / name).read_text(encoding="utf-8")
        else:
            scores = json.loads(run("evaluate", gold, "--predictions", tmp_path / name, "--json")[1])
            assert (scores["precision@5"], scores["recall@5"]) == (1, 0.5), name
    assert f"<{uri}>" in run(*command, "--format", "text")[1]
    assert pyarrow.parquet.read_table(tmp_path / "a.parquet")["predicted_keyphrases"].to_pylist()[0][0]["uri"] == uri
    assert uri in [cell.value for cell in load_workbook(tmp_path / "a.xlsx").active[2]]
    [row] = csv.DictReader((tmp_path / "long.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["uri"], row["notation"]) == (uri, "C1")


def test_evaluate_resolves_labels_and_counts_the_unknown(run, refused, tmp_path):
    (tmp_path / "gold.csv").write_text(f'abstract,subjects\n"{TEXT}","T2DM; Blood Pressure; Owls"\n')
    status, out, err = run("evaluate", tmp_path / "gold.csv", "--vocabulary", THESAURUS, "--k", 1, *FAST)
    assert (status, "left out, 1 in all: Owls (1)" in err) == (0, True)
    assert out.splitlines()[1].split() == ["all@1", "100.00", "50.00", "66.67", "66.67", "to", "66.67", "1.000"]
    run("tag", tmp_path / "gold.csv", "--vocabulary", THESAURUS, "-o", tmp_path / "found.jsonl", *FAST)
    assert "pass --vocabulary" in refused("evaluate", tmp_path / "gold.csv", "--predictions", tmp_path / "found.jsonl")


@given(st.permutations(range(8)), st.sets(st.integers(0, 7), min_size=1), st.integers(1, 8))
def test_ndcg_is_scikit_learns_and_the_groups_add_up(order, gold, k):
    from sklearn.metrics import ndcg_score

    uses = {str(n): 3 * n for n in range(8)}  # 4 to 7 are frequent
    scores = score_subjects([[{"uri": str(n)} for n in order]], [list(map(str, gold))], [k], uses)
    assert scores[f"ndcg@{k}"] == pytest.approx(ndcg_score([[n in gold for n in order]], [range(8, 0, -1)], k=k))
    frequent = sum(n >= 4 for n in gold)
    hits = scores[f"frequent_recall@{k}"] * frequent + scores[f"rare_recall@{k}"] * (len(gold) - frequent)
    assert hits == pytest.approx(len(gold.intersection(order[:k]))) == scores[f"f1@{k}"] * (k + len(gold)) / 2


def test_a_pickle_names_the_file_and_notices_a_change(tmp_path):
    file = shutil.copy(THESAURUS, tmp_path)
    tagger = keyphrasekit.load("extract", preset="fast", vocabulary=file)
    pickled = pickle.dumps(tagger)
    assert (b"Mercury" in pickled, pickle.loads(pickled)(TEXT)) == (False, tagger(TEXT))
    (tmp_path / THESAURUS.name).write_bytes(THESAURUS.read_bytes().replace(b"T2DM", b"NIDDM"))
    with pytest.raises(InputError, match="or its vocabulary has changed"):
        pickle.loads(pickled)


@pytest.mark.shipped
def test_meaning_finds_a_heading_that_the_text_lacks_and_is_cached_by_content(shipped, tmp_path, monkeypatch):
    labels = ["Myocardial Infarction", "Astronomy", "Cheese", "Taxation", "Acetylsalicylic Acid", "Railways"]
    text = "After a heart attack, most patients take aspirin for life, which protects the heart muscle."
    embedded = []
    call = MeanEmbedder.__call__
    monkeypatch.setattr(MeanEmbedder, "__call__", lambda own, texts: embedded.extend(texts) or call(own, texts))
    for name in ("a.tsv", "copy.tsv"):
        (tmp_path / name).write_text("".join(f"<x:{n}>\t{label}\n" for n, label in enumerate(labels)))
        best = shipped(text, vocabulary=tmp_path / name, top_k=2)
        assert (set(phrases(best)), best[0]["present"]) == ({"Myocardial Infarction", "Acetylsalicylic Acid"}, False)
    assert embedded.count("Cheese") == 1
    assert shipped("", vocabulary=tmp_path / "a.tsv") == []
