"""Detection, and each language's words, keys and phrases. No model runs."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import keyphrasekit
from helpers import SAMPLES, write_jsonl
from keyphrasekit.errors import InputError
from keyphrasekit.ranking.routing import by_language
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.text.languages import LISTED, detection, language_of
from keyphrasekit.text.languages.detection import detect, main_language
from other_texts import TEXTS


def candidates(text, code):
    analysis = Analysis(Document(text), code)
    return {phrase.text for phrase in map(analysis.phrase, analysis.ngrams) if phrase}


@pytest.mark.parametrize("code", TEXTS)
def test_a_text_is_detected_and_its_subject_is_a_candidate(code):
    text, subject = TEXTS[code]
    assert detect(Document(text)) == code
    assert subject in candidates(text, "auto")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "42",
        "Databases",
        "quantum computing",
        "Café naïve β-blockers",
        "Schrödinger equation",
        "Spam filtering, text mining, image search, route planning",
        "Phaeoisariopsis griseola; Colletotrichum lindemuthianum; Phaseolus vulgaris",
        "Traffic in Los Angeles and Las Vegas, as seen by von Neumann et al.",
        "Air pollution in 北京 during winter",
        "α-helix",
    ],
)
def test_short_english_stays_english(text):
    assert detect(Document(text)) == "en"


def test_a_title_alone_is_detected_and_the_body_outweighs_it():
    assert detect(Document(title="Künstliche Intelligenz im Gesundheitswesen")) == "de"
    assert detect(Document("机器学习")) == "zh"
    assert detect(Document(TEXTS["es"][0], "Climate change and the decline of groundwater")) == "es"
    assert detect(Document(TEXTS["zh"][0] + "(Internet of Things, Bag of Words and Bank of China)")) == "zh"


def test_english_prose_does_not_wait_for_the_detector(monkeypatch):
    monkeypatch.setattr(detection, "_detector", None)
    assert detect(Document("We compare two ways of spam filtering with a baseline.")) == "en"


def test_a_collection_is_english_only_if_most_of_it_is():
    english, spanish, french = Document("Spam filtering"), Document(TEXTS["es"][0]), Document(TEXTS["fr"][0])
    assert [main_language([]), main_language([english] * 3 + [spanish])] == ["en", "en"]
    assert main_language([english] * 3 + [spanish] * 2 + [french]) == "es"


@pytest.mark.parametrize(
    ("code", "one", "other", "merged"),
    [
        ("fr", "réseau neuronal", "Réseaux neuronaux", True),
        ("fr", "fouille d'opinion", unicodedata.normalize("NFD", "Fouille d’opinions"), True),
        ("fr", "analyse", "analyseur", False),
        ("es", "región", "regiones", True),
        ("es", "país", "países", True),
        ("es", "puerto", "puerta", False),
        ("pt", "eleição regional", "eleições regionais", True),
        ("it", "banca centrale", "banche centrali", True),
        ("de", "erneuerbare Energie", "erneuerbaren Energien", True),
        ("ru", "нейронная сеть", "нейронной сети", True),
        ("ru", "Иран", "Ираном", True),
        ("ru", "Иран", "Ирак", False),
        ("ar", "الذكاء الاصطناعي", "ذَكَاء اصطناعي", True),
        ("zh", "神经网络", "神经 网络", True),
        ("pl", "nowotwory", "nowotworów", True),
    ],
)
def test_which_forms_merge(code, one, other, merged):
    assert (language_of(code).key(one) == language_of(code).key(other)) == merged


@pytest.mark.parametrize(
    ("code", "text", "wanted", "unwanted"),
    [
        ("fr", "L'analyse de la parole est lente.", {"analyse de la parole"}, {"L'analyse", "parole est lente"}),
        ("pt", "Choveu em São Paulo, e as ruas são estreitas.", {"São Paulo"}, {"são estreitas"}),
        ("es", "CALIDAD DEL AGUA EN LA UE", {"CALIDAD DEL AGUA", "UE"}, {"DEL AGUA", "LA UE"}),
        ("de", "Hohe Strompreise belasten Familien.", {"Hohe Strompreise"}, {"belasten", "Strompreise belasten"}),
        (
            "de",
            "Ausbau erneuerbarer Energien: erneuerbare Energien",
            {"erneuerbare Energien"},
            {"erneuerbarer Energien"},
        ),
        ("de", "hohe strompreise belasten familien", {"strompreise"}, set()),
        ("ru", "Россию покинули, а Россия осталась. Война и вода.", {"Россия", "Война", "вода"}, {"Россию"}),
        ("zh", "用BERT模型分析COVID-19疫情", {"BERT模型", "COVID-19"}, {"用BERT"}),
        ("ja", "データベースの設計を学ぶ", {"データベース", "データベースの設計"}, {"設計を学"}),
    ],
)
def test_how_phrases_are_put_together(code, text, wanted, unwanted):
    assert candidates(text, code) & (wanted | unwanted) == wanted


_PIECES = [*" \n-.,'’。、ー\u200c\u200f\u0301\u064e\u0e48\ud800😀𠮷", "l'", "<b>", "X2"]
_PIECES += ["والذكاء", "神经网络", "データ", "ภาษา", "ខ្មែរ", "сети"]


@given(st.lists(st.sampled_from(_PIECES), max_size=25).map("".join), st.sampled_from([*LISTED, "pl", "am", "auto"]))
def test_offsets_are_exact_in_any_script(text, code):
    analysis = Analysis(Document(text), code)
    tokens = [token for sentence in analysis.sentences for token in sentence.tokens]
    assert all(text[token.start : token.end] == token.text != "" for token in tokens)
    assert all(first.end <= second.start for first, second in zip(tokens, tokens[1:], strict=False))  # noqa: RUF007
    for phrase in filter(None, map(analysis.phrase, analysis.ngrams)):
        assert phrase.text in {analysis.slice(**span) for span in phrase.spans}


def test_a_long_run_without_spaces_keeps_its_words():
    assert "神经网络" in candidates("神经网络的" * 600, "auto")


def test_a_stream_is_routed_in_order_without_being_read_to_its_end():
    read = []

    def stream():
        for n in range(40):
            read.append(n)
            yield Analysis(Document(id=n), "en" if n < 2 or n == 30 else "fr")
        raise InputError("row 40")

    def greedy(name):
        return lambda analyses: [(name, analysis.document.id) for analysis in analyses]

    results = by_language(greedy("english"), greedy("other"), stream(), block=8)
    assert [next(results) for _ in range(3)] == [("english", 0), ("english", 1), ("other", 2)]
    assert len(read) == 10
    assert [next(results) for _ in range(37)] == [("english" if n == 30 else "other", n) for n in range(3, 40)]
    with pytest.raises(InputError, match="row 40"):
        next(results)


@pytest.mark.parametrize("code", ["jp", "german", "FR", "", 3])
def test_what_is_no_code_is_refused(code):
    with pytest.raises(InputError, match="ISO 639-1"):
        keyphrasekit.load("extract", SAMPLES / "ensemble-v3", language=code)
    with pytest.raises(InputError, match="ISO 639-1"):
        keyphrasekit.score([["a"]], [["a"]], language=code)


@pytest.mark.parametrize(
    ("code", "predicted", "gold", "text", "stemmer"),
    [
        ("fr", "réseaux d’accès", "Réseau d'accès", "Le réseau d'accès", "snowball-fr"),
        ("ru", "нейронной сети", "нейронная сеть", "Мы обучили нейронную сеть", "snowball-ru"),
        ("zh", "神经 网络", "神经网络", "基于神经网络的方法", "none"),
    ],
)
def test_scoring_takes_a_language(code, predicted, gold, text, stemmer):
    own, default = (keyphrasekit.score([[predicted]], [[gold]], [text], **kw) for kw in ({"language": code}, {}))
    assert (own["present_f1@M"], default["present_f1@M"]) == (1, 0)
    assert f"language:{code}|tokenize:meng|stem:{stemmer}|" in own["signature"]
    assert default["signature"].startswith("protocol:kpgen|tokenize:meng|stem:nltk-porter|")


def test_scoring_keeps_vowel_signs():
    assert keyphrasekit.score([["किला"]], [["केला"]], language="hi")["all_f1@M"] == 0


def test_evaluate_and_compare_take_a_language(run, tmp_path):
    gold = write_jsonl(tmp_path / "gold.jsonl", [{"id": 1, "text": "Сети", "keyphrases": ["нейронная сеть"]}])
    found = write_jsonl(tmp_path / "found.jsonl", [{"id": 1, "keyphrases": ["нейронной сети"]}])
    for command in (["evaluate", gold, "--predictions", found], ["compare", gold, found, found]):
        assert "100.00" not in run(*command)[1]
        assert {"100.00", "snowball-ru"} <= set(
            run(*command, "--language", "ru")[1].replace("|", " ").replace(":", " ").split()
        )


def test_summarize_merges_cases_and_keeps_english_keywords_together(run, tmp_path):
    rows = [
        {"title": "Первая", "text": TEXTS["ru"][0], "keyphrases": ["нейронная сеть", "machine learning"]},
        {"title": "Вторая", "text": TEXTS["ru"][0], "keyphrases": ["нейронные сети"]},
        {"title": "Third", "text": "On the use of machine learning.", "keyphrases": ["Machine Learning"]},
    ]
    tagged = write_jsonl(tmp_path / "tagged.jsonl", rows)
    assert run("summarize", tagged, "-o", tmp_path / "page.html")[1].startswith("Counted 2 phrases in 3 documents")
