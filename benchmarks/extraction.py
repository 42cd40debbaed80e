"""The ensemble beside KeyBERT and YAKE: F1@5 on four test sets. presets.py gives their speed.

    pip install ".[benchmarks]" && python benchmarks/extraction.py [quality|presets]

It reads inspec, acm, stackexchange and kpcrowd in $KEYPHRASEKIT_SHARED/data. For each set, each peer gets the setting
that does best on that set's validation documents, and the ensemble is as shipped.
"""

import argparse
import itertools
import os
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

from keyphrasekit import load, score
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.pages.cards import table
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document

Method = Callable[[list[Document]], list[list[str]]]
SETS = ("inspec", "acm", "stackexchange", "kpcrowd")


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


def quality(data: Path, tuning_size: int) -> None:
    """The peers, and then the ensemble's strategies and its best learner, with the sets weighing the same."""
    from keyphrasekit.ensemble.diagnosis import STRATEGIES
    from keyphrasekit.training.ensemble.evaluation import SIGNATURE, Evaluation, evaluate
    from keyphrasekit.training.ensemble.learner_outputs import gather
    from keyphrasekit.training.ensemble.report import verdicts

    tests, rows = {name: read(data / name / "test.jsonl") for name in SETS}, []
    for peer, settings in PEERS.items():
        cells = []
        for name, test in tests.items():
            files = (data / name / f"{split}.jsonl" for split in ("validation", "train"))
            tuning = read(next(filter(Path.is_file, files)), tuning_size)
            best = max(settings, key=lambda setting: f1(settings[setting](tuning), tuning))
            cells.append(f"{f1(settings[best](test), test):.1f} ({best})")
        rows.append([peer, *cells])
    model = load("extract", device="cpu").model
    learners = model.learner_set
    scored = evaluate(model.weigher, {name: gather(learners, model.topic_model, t, name) for name, t in tests.items()})
    served = Evaluation({name: {s: groups[s] for s in SETS[1:]} for name, groups in scored.values.items()})
    for name in (*STRATEGIES, served.best_learner):
        rows.append([name, *(f"{100 * scored.means(name, group)[2]:.1f}" for group in SETS)])
    print(table(["F1@5", *SETS], rows), SIGNATURE, f"Over {', '.join(SETS[1:])}:", *verdicts(served), sep="\n\n")


def presets(data: Path) -> None:
    """The presets beside YAKE with its defaults, which is how it is timed."""
    tests, extract = {name: read(data / name / "test.jsonl") for name in SETS}, load("extract")
    methods = {"YAKE": partial(yake, words=3, dedup=0.9, nouns=False)}
    methods |= {preset: partial(extract, top_k=5, preset=preset) for preset in ("fast", "balanced")}
    rows = [[name, *(f"{f1(run(test), test):.1f}" for test in tests.values())] for name, run in methods.items()]
    print(table(["F1@5", *SETS], rows), "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=["quality", "presets"], help="both by default")
    parser.add_argument("--tuning", type=int, default=100, help="documents of each set that choose a peer's setting")
    args = parser.parse_args()
    if "KEYPHRASEKIT_SHARED" not in os.environ:
        print("Skipped: set KEYPHRASEKIT_SHARED to the folder of corpora.")
        return
    data = Path(os.environ["KEYPHRASEKIT_SHARED"]) / "data"
    if args.part != "quality":
        presets(data)
    if args.part != "presets":
        quality(data, args.tuning)


if __name__ == "__main__":
    main()
