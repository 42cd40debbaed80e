"""The bank, and the ranker as a recipe builds it."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from far_texts import FAR
from helpers import ABSTRACT, CORPUS, SAMPLES, count_passes, phrases, two_domains, write_jsonl
from keyphrasekit import load, pipeline, score
from keyphrasekit.errors import InputError
from keyphrasekit.runtime.ctranslate2_backend import Int8Decoder
from keyphrasekit.sources.bank import Bank
from keyphrasekit.sources.beams.configuration import GeneratorConfig
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.text.keys import product_key
from keyphrasekit.training.bank.building import build_bank
from keyphrasekit.training.bank.joining import join_banks
from keyphrasekit.training.ranker.network import fit_network


def terms(text):
    return Analysis(Document(text)).terms


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    rows = [*CORPUS, {"title": "", "text": "On Neural Network pruning.", "keyphrases": ["Neural Network", "of", "xml"]}]
    documents = [Document(r["text"], r["title"], keyphrases=tuple((p,) for p in r["keyphrases"])) for r in rows]
    folder = tmp_path_factory.mktemp("bank")
    build_bank(documents, lambda texts: np.ones((len(texts), 2), np.float32)).save(folder)
    return Bank.load(folder)


def test_the_bank_holds_no_run_of_a_texts_words(bank, tmp_path):
    bank.save(tmp_path)
    stored = json.loads((tmp_path / "bank.json").read_text())
    assert set(stored) == {"phrases", "keys", "terms"}
    labels = {phrase.lower() for row in CORPUS for phrase in row["keyphrases"]} | {"xml"}
    assert {phrase.lower() for phrase in stored["phrases"]} == labels
    assert stored["terms"] == sorted(stored["terms"])  # so their order says nothing of a text
    assert max(len(term.split()) for term in stored["terms"]) == 2
    assert "survey" in stored["terms"]
    assert "prune" not in stored["terms"]  # only one document has it


def test_the_bank_counts_and_spells_its_phrases(bank):
    counts = dict(zip(bank.phrases, bank.counts.tolist(), strict=True))
    assert counts["neural networks"] == [13, 0, 13]
    assert counts["deep learning"] == [12, 12, 0]
    assert counts["XML"] == [1, 1, 36]
    assert "of" not in counts


def test_joined_banks_answer_for_both(bank, tmp_path):
    rows = [("Otters and neural networks.", ("neural networks", "otters")), ("Otters eat salmon.", ("diet",))] * 2
    documents = [Document(text, keyphrases=tuple((p,) for p in own)) for text, own in rows]
    join_banks(bank, build_bank(documents, lambda texts: np.ones((len(texts), 2), np.float32), bank.basis)).save(
        tmp_path
    )
    joined = Bank.load(tmp_path)
    counts = dict(zip(joined.phrases, joined.counts.tolist(), strict=True))
    assert (counts["neural networks"], counts["deep learning"], counts["diet"]) == ([15, 0, 15], [12, 12, 0], [2, 2, 0])
    assert np.bincount(joined.labels.columns).tolist() == joined.counts[:, 0].tolist()
    size = len(CORPUS) + 1 + len(rows)
    assert joined.idf[joined.terms.index("otter")] == pytest.approx(np.log((size + 1) / 4), abs=0.01)
    assert joined.phrases[joined.look_up(terms("They eat salmon")).votes.argmax()] == "diet"
    old = terms("Decision trees for spam detection")
    assert joined.phrases[joined.look_up(old).votes.argmax()] == bank.phrases[bank.look_up(old).votes.argmax()]


def test_the_bank_offers_the_labels_of_similar_documents(bank):
    found = bank.look_up(terms("Decision trees for spam detection"))
    votes = Counter(dict(zip(bank.phrases, found.votes.tolist(), strict=True)))
    assert votes["classification"] > 3 * max(votes["deep learning"], votes["evolution"])
    assert found.covered[bank.phrases.index("spam detection")] == 1
    assert bank.familiarity(terms("The cost of a field study")) > bank.familiarity(terms("Tomato soup")) == 0


def test_the_network_gives_probabilities_and_a_later_fit_moves_them():
    random = np.random.default_rng(0)
    chances = random.random(20_000)
    rows = [{"spans.x": chance} for chance in chances]
    network = fit_network(rows, (random.random(len(rows)) < chances).tolist(), seed=1)
    probe = [{"spans.x": x} for x in (0.2, 0.5, 0.8)]
    assert network(probe) == pytest.approx([0.2, 0.5, 0.8], abs=0.05)
    assert fit_network(rows[:3000], [False] * 3000, seed=1, start=network)(probe)[1] < 0.3


def test_the_ranker_finds_what_the_beams_cannot(tiny_ranked, tiny):
    generate, documents = pipeline("keyphrase-generation", model=tiny_ranked), two_domains(20, seed=9)
    gold = [document["keyphrases"] for document in documents]
    ranked, beams = (score(generate(documents, ranking=r), gold)["all_f1@M"] for r in ("auto", "beams"))
    assert ranked > beams + 0.3
    for ranking in ("paper", "beams"):
        assert generate(CORPUS[:3], ranking=ranking) == tiny(CORPUS[:3], ranking=ranking)
    assert generate(documents[::-1], min_score=0)[-1] == generate(documents[0], min_score=0)
    assert generate.postprocess(generate.forward(generate.preprocess(documents[0]))) == generate(documents[0])
    assert generate(["", "the of"]) == [[], []]


def test_a_span_model_that_learned_the_banks_search_runs_once(
    run, ensemble_recipe_for, ranker_recipe_for, tmp_path, monkeypatch
):
    assert run(*ensemble_recipe_for(tmp_path / "ensemble", "encoders.tiny.bank_weight=0.05"))[0] == 0
    assert run(*ranker_recipe_for(tmp_path / "m", f"spans={tmp_path}/ensemble/encoders/tiny"))[0] == 0
    passes = count_passes(monkeypatch)
    tagger = load(model=tmp_path / "m", device="cpu")
    [document] = two_domains(1, seed=9)
    assert set(phrases(tagger(document, top_k=2))) == set(document["keyphrases"])
    assert len(passes) == 1


def test_a_generator_that_learned_it_is_asked_for_one_absent_phrase_a_beam(
    run, ranker_recipe_for, tiny_model, tmp_path, monkeypatch
):
    generator = shutil.copytree(tiny_model, tmp_path / "generator")
    replace(GeneratorConfig.read(generator), writes_absent=True).write(generator)
    assert run(*ranker_recipe_for(tmp_path / "m", f"generator={generator}", "absent_beams=3"))[0] == 0
    tagger = load(model=tmp_path / "m", device="cpu")
    asked = []
    submit = Int8Decoder._submit

    def record(decoder, sources, *given, **options):
        text = tagger.model.generator.weights.tokenizer.decode(sources[0])
        asked.append((text.startswith("[absent]"), options["num_beams"]))
        return submit(decoder, sources, *given, **options)

    monkeypatch.setattr(Int8Decoder, "_submit", record)
    [document] = two_domains(1, seed=9)
    assert set(phrases(tagger(document, top_k=2))) == set(document["keyphrases"])
    tagger(document, num_beams=2)
    tagger(document, ranking="beams", num_beams=4)
    tagger(document, preset="fast")
    assert asked == [(True, 3), (False, 2), (True, 3), (False, 4)]


def test_the_folder_is_whole_and_names_no_path(tiny_ranked):
    card = (tiny_ranked / "README.md").read_text()
    assert all(part in card for part in ("Texts written for the tests.", "Share that is gold", "| lrft |"))
    for path in (path for path in tiny_ranked.rglob("*") if path.suffix in (".json", ".md")):
        assert str(tiny_ranked.parents[1]) not in path.read_text(), path


def test_documents_that_a_source_has_seen_cannot_fit_the_ranker(refused, ranker_recipe_for, domains, tmp_path):
    assert "ranker: no document" in refused(*ranker_recipe_for(tmp_path / "m", f"ranker=[{domains / 'heads.jsonl'}]"))


def test_a_rerun_resumes_and_another_bank_is_refused(run, refused, ranker_recipe_for, tiny_ranked, tmp_path):
    work = shutil.copytree(tiny_ranked.with_name("model-checkpoints"), tmp_path / "model-checkpoints")
    beams = (work / "beams.jsonl").read_bytes()
    (work / "beams.jsonl").write_bytes(beams[: len(beams) * 9 // 10])
    assert run(*ranker_recipe_for(tmp_path / "model"))[0] == 0
    for name in ("ranker/network.safetensors", "ranker/ranker.json"):
        assert (tmp_path / "model" / name).read_bytes() == (tiny_ranked / name).read_bytes()
    other = write_jsonl(tmp_path / "other.jsonl", CORPUS)
    assert "another bank" in refused(*ranker_recipe_for(tmp_path / "model", f"bank=[{other}]"))


@pytest.fixture
def stored(tmp_path):
    folder = shutil.copytree(SAMPLES / "generator-v1", tmp_path / "model")
    shutil.copytree(SAMPLES / "ranker-v1", folder / "ranker")
    return folder


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_stored_ranker_opens(stored, version):
    shutil.rmtree(stored / "ranker")
    shutil.copytree(SAMPLES / f"ranker-v{version}", stored / "ranker")
    [document] = two_domains(1, seed=9)
    assert set(phrases(pipeline("keyphrase-generation", model=stored)(document, top_k=2))) == set(
        document["keyphrases"]
    )


@pytest.mark.parametrize(
    "name", ["ranker.json", "bank.json", "bank.safetensors", "network.safetensors", "spans/model.safetensors"]
)
def test_a_damaged_ranker_is_one_line(stored, refused, name):
    (stored / "ranker" / name).write_bytes(b"{")
    assert "damaged" in refused("tag", "--text", "garlic", "--model", stored)


def test_a_newer_ranker_asks_for_an_upgrade(stored):
    path = stored / "ranker/ranker.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="upgrade"):
        pipeline("keyphrase-generation", model=stored)


@pytest.mark.shipped
@pytest.mark.parametrize("name", FAR)
def test_far_from_computing_nothing_is_suggested_from_computing(shipped, name):
    computing = {"algorithm", "computer", "computing", "data", "design", "learning", "network", "retrieval", "web"}
    suggested = phrases(shipped(FAR[name], kind="absent"))
    assert not computing & {word for phrase in suggested for word in product_key(phrase)}
    assert shipped(FAR[name], kind="present")


@pytest.mark.shipped
@pytest.mark.parametrize("backend", ["ctranslate2", "transformers"])
def test_each_beam_holds_one_absent_phrase(backend):
    model = load(backend=backend, device="cpu").model
    analysis = Analysis(Document(**FAR["medicine-knee"]))
    [(_, beams)] = model.generator.decode([analysis], model.ranker.settings.absent_search, absent=True)
    [window] = model.generator.read(analysis, beams)
    assert max(len(beam.phrases) for beam in window) == 1
    assert len({phrase.key for beam in window for phrase in beam.phrases if not phrase.spans}) >= 3
    assert 0.01 < sum(beam.probability for beam in window) <= 1


@pytest.mark.shipped
def test_near_computing_the_bank_adds_absent_phrases(shipped):
    found, by_beams = (set(phrases(shipped(ABSTRACT, kind="absent", top_k=10, ranking=r))) for r in ("auto", "beams"))
    assert (found - by_beams) & set(shipped.tagger.model.ranker.bank.phrases)
