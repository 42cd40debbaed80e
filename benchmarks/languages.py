"""Other languages, beside YAKE and multilingual KeyBERT: F1@5 against all gold, or with --speed documents a second.

    python benchmarks/languages.py CORPORA/languages

Ours gets no option, so it must detect the language. The peers are told it, and get its stop list, and Chinese cut into
words. Their settings are chosen on validation documents; fr_news has none, and takes those of pt_news. The peers'
settings and phrases are kept in --output. For --speed, run nothing else meanwhile.
"""

import argparse
import itertools
import json
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import yake
from keybert import KeyBERT
from sentence_transformers import SentenceTransformer
from sklearn.feature_extraction.text import CountVectorizer
from stopwordsiso import stopwords

import keyphrasekit
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.pages.cards import table
from keyphrasekit.runtime.embeddings import MULTILINGUAL
from keyphrasekit.scoring.inputs import read_cases
from keyphrasekit.scoring.intervals import interval, resampled
from keyphrasekit.store.files import fetch
from keyphrasekit.text.document import Document
from keyphrasekit.text.languages import language_of

SETS = ("fr_papers", "fr_news", "pt_news", "ru_news", "zh_papers")
TUNING_CHARS = 120_000
TIMED = 40  # documents


def text_for_peers(document: Document, code: str) -> str:
    text = f"{document.title}. {document.text}" if document.title else document.text
    return " ".join(token.text for token in language_of(code).tokenize(text)) if code == "zh" else text


def run_yake(documents: list[Document], code: str, words: int, variant: float) -> list[list[str]]:
    """`variant` is its limit for repeats."""
    extractor = yake.KeywordExtractor(lan=code, n=words, dedup_lim=variant, top=10)
    return [[phrase for phrase, _ in extractor.extract_keywords(text_for_peers(d, code))] for d in documents]


@cache
def keybert_model() -> KeyBERT:
    return KeyBERT(SentenceTransformer(str(fetch(*MULTILINGUAL)), device="cpu"))


def run_keybert(documents: list[Document], code: str, words: int, variant: float) -> list[list[str]]:
    """`variant` is its diversity. One call takes every document, so a candidate is embedded only once."""
    vectorizer = CountVectorizer(ngram_range=(1, words), stop_words=sorted(stopwords(code)))
    texts = [text_for_peers(document, code) for document in documents]
    found = keybert_model().extract_keywords(
        texts, vectorizer=vectorizer, top_n=5, use_mmr=bool(variant), diversity=variant
    )
    return [[phrase for phrase, _ in own] for own in found]


PEERS = {
    "YAKE": (run_yake, list(itertools.product((1, 2, 3), (0.9, 0.7, 0.5)))),
    "KeyBERT": (run_keybert, list(itertools.product((1, 2), (0, 0.4)))),
}


def f1(predictions: list, documents: list[Document], code: str):
    """On the documents, and then on resamples of them."""
    cases = read_cases(predictions, [document.keyphrases for document in documents])
    return 100 * resampled(cases, [5], "pke", language=code)["all_f1@5"]


def kept(path: Path, work: Callable[[], object]):
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(work()), encoding="utf-8")
    return json.loads(path.read_bytes())


def best_settings(peer: str, corpus: Path) -> tuple[int, float]:
    documents = list(read_documents(corpus.glob("validation.jsonl*"), labelled=True))
    sizes = itertools.accumulate(len(document.text) for document in documents)
    documents = [document for document, size in zip(documents, sizes, strict=True) if size < TUNING_CHARS]
    run, grid = PEERS[peer]
    code = corpus.name[:2]
    return max(grid, key=lambda settings: f1(run(documents, code, *settings), documents, code)[0])


def rate(system: Callable[[list[Document]], object], documents: list[Document]) -> float:
    system(documents[-2:])
    start = time.perf_counter()
    system(documents[:TIMED])
    return len(documents[:TIMED]) / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--only-peers", action="store_true", help="fill --output, and show nothing")
    parser.add_argument("--output", type=Path, default=Path("runs/languages-benchmark"))
    args = parser.parse_args()

    rows = []
    for name in SETS:
        code = name[:2]
        documents = list(read_documents((args.corpora / name).glob("test.jsonl*"), labelled=True))
        tuning = args.corpora / ("pt_news" if name == "fr_news" else name)
        peers = {}
        for peer, (run, _) in PEERS.items():
            words, variant = kept(
                args.output / f"{peer}-{tuning.name}-settings.json", partial(best_settings, peer, tuning)
            )
            peers[peer] = partial(run, code=code, words=words, variant=variant)
        theirs = [kept(args.output / f"{peer}-{name}.json", partial(run, documents)) for peer, run in peers.items()]
        if args.only_peers:
            continue
        ours = [partial(keyphrasekit.load("extract", preset=preset), top_k=5) for preset in ("balanced", "fast")]
        if args.speed:
            rates = [rate(system, documents) for system in (*ours, *peers.values())]
            rows.append([name, *(f"{value:.1f}" for value in rates), f"{rates[0] / rates[-1]:.1f}"])
            continue
        scores = [f1(found, documents, code) for found in (*(tag(documents) for tag in ours), *theirs)]
        lead = interval(scores[0] - max(scores[2:], key=lambda values: values[0]))
        rows.append([name, *(f"{values[0]:.1f}" for values in scores), "{:+.1f} ({:.1f} to {:.1f})".format(*lead)])
    if rows:
        print(table(["", "Default", "Fast", *PEERS, "Default / KeyBERT" if args.speed else "Lead over both"], rows))


if __name__ == "__main__":
    main()
