"""Present phrases on papers, questions and news, beside KeyBERT and YAKE. presets.py gives their speed.

    pip install ".[benchmarks]" && python benchmarks/extraction.py CORPORA ours peers strategies

Scores are F1@5 against all gold phrases. For each set, a peer gets the setting that does best on its other documents,
and our models are as shipped. `duc` has no test file, so its validation stories, which nothing is tuned on, serve.
"""

import argparse
import itertools
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

from keyphrasekit import load, score
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.pages.cards import table
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document

Method = Callable[[list[Document]], list[list[str]]]
DOMAINS = {"papers": ("acm", "fields"), "questions": ("stackexchange", "general"), "news": ("duc",)}
SETS = ("inspec", *itertools.chain(*DOMAINS.values()), "kpcrowd")
OURS = {
    "extract": {"method": "extract"},
    "extract-descriptive": {"method": "extract", "style": "descriptive"},
    "extract-fast": {"method": "extract", "preset": "fast"},
    "generate": {},
    "generate-descriptive": {"style": "descriptive"},
}


def whole(document: Document) -> str:
    return ". ".join(filter(None, [document.title, document.text]))


@cache
def noun_phrases(text: str) -> list[str]:
    """Our graph learners' candidates, in lower case."""
    doc = Analysis(Document(text))
    return [" ".join(word.text for word in doc.words[slice(*found[0])]).lower() for found in doc.nouns.values()]


@cache
def keybert_model() -> object:
    from keybert import KeyBERT

    return KeyBERT("sentence-transformers/all-MiniLM-L6-v2")


def keybert(documents: list[Document], words: int | None, **options: object) -> list[list[str]]:
    """With n-grams of up to that many `words`, or else with noun phrases."""
    from sklearn.feature_extraction.text import CountVectorizer

    candidates = (
        {"keyphrase_ngram_range": (1, words)} if words else {"vectorizer": CountVectorizer(analyzer=noun_phrases)}
    )
    found = keybert_model().extract_keywords(list(map(whole, documents)), **candidates, **options)
    return [[phrase for phrase, _ in pairs] for pairs in found]


def yake(documents: list[Document], words: int, dedup: float, nouns: bool) -> list[list[str]]:
    """With `nouns`, its ranking is filtered to noun phrases."""
    from yake import KeywordExtractor

    extractor = KeywordExtractor(lan="en", n=words, dedup_lim=dedup, top=10_000 if nouns else 10)
    return [
        [phrase for phrase, _ in extractor.extract_keywords(text) if not nouns or phrase.lower() in noun_phrases(text)]
        for text in map(whole, documents)
    ]


# They give ten, so that variants of one phrase cost them no place among the five. MMR's order holds only for five.
PEERS: dict[str, dict[str, Method]] = {
    "KeyBERT": {
        "single words": partial(keybert, words=1, top_n=10),
        "1- and 2-grams": partial(keybert, words=2, top_n=10),
        "1- to 3-grams": partial(keybert, words=3, top_n=10),
        "noun phrases": partial(keybert, words=None, top_n=10),
        "noun phrases, MMR 0.2": partial(keybert, words=None, use_mmr=True, diversity=0.2),
        "single words, MMR 0.2": partial(keybert, words=1, use_mmr=True, diversity=0.2),
    },
    "YAKE": {
        **{f"n={n}, dedup {d}": partial(yake, words=n, dedup=d, nouns=False) for n in (1, 2, 3) for d in (0.9, 0.7)},
        **{f"n={n}, noun phrases": partial(yake, words=n, dedup=1, nouns=True) for n in (1, 2, 3, 4)},
    },
}


def f1(predictions: Iterable[list], documents: list[Document]) -> float:
    return 100 * score(list(predictions), [d.keyphrases for d in documents], k=[5], protocol="pke")["all_f1@5"]


def read(path: Path, limit: int | None = None) -> list[Document]:
    return list(itertools.islice(read_documents([path], labelled=True), limit))


def splits(corpora: Path, name: str) -> list[Path]:
    """A set's file to score, and then its file to tune on."""
    return [path for split in ("test", "validation", "train") for path in (corpora / name).glob(f"{split}.jsonl*")][:2]


def ours(args: argparse.Namespace) -> None:
    tests = [read(splits(args.corpora, name)[0]) for name in args.sets]
    taggers = {name: load(top_k=5, **OURS[name]) for name in args.rows}
    rows = [[name, *(f"{f1(tagger(test), test):.1f}" for test in tests)] for name, tagger in taggers.items()]
    print(table(["F1@5", *args.sets], rows), "\n", flush=True)


def peers(args: argparse.Namespace) -> None:
    rows = [[peer] for peer in PEERS]
    for name in args.sets:
        scored, other = splits(args.corpora, name)
        test = read(scored)
        tuning = read(other, args.tuning)
        for row, settings in zip(rows, PEERS.values(), strict=True):
            best = max(settings, key=lambda setting: f1(settings[setting](tuning), tuning))
            row.append(f"{f1(settings[best](test), test):.1f} ({best})")
    print(table(["F1@5", *args.sets], rows), "\n", flush=True)


def strategies(args: argparse.Namespace) -> None:
    """The ensemble's strategies and its best learner, with the domains weighing the same."""
    from keyphrasekit.ensemble.diagnosis import STRATEGIES
    from keyphrasekit.training.ensemble.evaluation import evaluate
    from keyphrasekit.training.ensemble.learner_outputs import gather
    from keyphrasekit.training.ensemble.report import verdicts

    model = load("extract", device="cpu").model
    outputs = {}
    for domain, names in DOMAINS.items():
        documents = [document for name in names for document in read(splits(args.corpora, name)[0], 500)]
        outputs[domain] = gather(model.learner_set, model.topic_model, documents, domain)
    scored = evaluate(model.weigher, outputs)
    shown = (*STRATEGIES, scored.best_learner, "multipartiterank")
    rows = [[name, *(f"{100 * scored.means(name, domain)[2]:.1f}" for domain in (*DOMAINS, None))] for name in shown]
    print(table(["F1@5", *DOMAINS, "Mean"], rows), *verdicts(scored), sep="\n\n", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (ours, peers, strategies)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("parts", nargs="+", choices=list(parts))
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--rows", nargs="+", choices=list(OURS), default=list(OURS))
    parser.add_argument("--tuning", type=int, default=100, help="documents of each set that choose a peer's setting")
    args = parser.parse_args()
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
