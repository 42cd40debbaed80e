"""The default ranking on labelled files: its scores, its nested phrases, its calibration, and what each source adds.

    python benchmarks/ranker.py CORPORA/fields/test.jsonl --tokenised tpg/*.jsonl --refit runs/subjects/ranker.jsonl

F1@5 is what `kind="present"` or `kind="absent"` gives with `top_k=5`, and F1@M what no option gives. With --refit the
network is fitted again for each set of sources, without the others' candidates and evidence.
"""

import argparse
from pathlib import Path
from statistics import fmean

from keyphrasekit import load
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.pages.cards import table
from keyphrasekit.ranking.pool import SOURCES
from keyphrasekit.text.keys import parts_of, product_key, stem_key
from keyphrasekit.training.ranker import fitting
from keyphrasekit.training.ranker.journal import BeamJournal

KEYS = ("present_f1@5", "absent_f1@5", "present_f1@M", "absent_f1@M")
WIDTHS = (8, 20, 8, 4)  # as in the shipped recipe
SOURCE_SETS = (("spans",), ("bank",), ("spans", "beams"), ("spans", "bank"), ("spans", "bank", "nouns"), SOURCES)


def nested_share(lists: fitting.Ranked) -> float:
    """The share of phrases whose stems are a run of another's in the same list."""
    keys = [[stem_key(product_key(phrase["keyphrase"])) for phrase in own] for own in lists]
    return fmean(any(key in parts_of(other) for other in own) for own in keys for key in own)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--tokenised", nargs="+", type=Path, default=[], help="files that are also given a mean")
    parser.add_argument("--model")
    parser.add_argument("--num-beams", type=int)
    parser.add_argument("--refit", type=Path, metavar="FILE", help="the ranker's own documents")
    parser.add_argument("--cache", type=Path, default=Path("runs/beams"), help="where beams are kept")
    args = parser.parse_args()

    tagger = load(model=args.model)
    ranker = tagger.model.ranker
    journal = BeamJournal(args.cache / f"{tagger.digest}.jsonl", tagger.folder, ranker)
    sets = {}
    for path in args.tokenised + args.files:
        documents = list(read_documents([path], labelled=True))
        sets[path] = documents, journal.features(documents, path.stem, args.num_beams)

    def scores(sources: tuple[str, ...]) -> dict[str, list[float]]:
        rows = {}
        for path, (documents, features) in sets.items():
            lists = fitting.rank_all(ranker, (own.only(*sources) for own in features))
            found = fitting.headline(lists, documents, ranker.settings, "none" if path in args.tokenised else "meng")
            near_half = (share for band, _, share in fitting.calibration(lists, documents) if band.startswith("0.45"))
            name = path.parent.name if path.name.startswith(("test.", "validation.")) else path.stem
            rows[name] = [found[key] for key in KEYS]
            rows[name] += nested_share(fitting.above_cuts(lists, ranker.settings)), next(near_half, float("nan"))
            if len(rows) == len(args.tokenised):
                rows["mean"] = list(map(fmean, zip(*rows.values(), strict=True)))
        return rows

    own = scores(SOURCES)
    header = ["", *KEYS, "nested", "gold near 0.5"]
    print(table(header, ([name, *(f"{100 * value:.1f}" for value in row)] for name, row in own.items())), flush=True)
    if args.refit:
        unseen = list(read_documents([args.refit], labelled=True))
        features = journal.mixed_features(unseen, WIDTHS)
        names = [name for name in own if name not in [path.stem for path in args.tokenised]]
        rows = []
        for sources in SOURCE_SETS:
            ranker.network = fitting.learn([own.only(*sources) for own in features], unseen, seed=1)
            found = scores(sources)
            rows.append([" + ".join(sources), *(f"{100 * found[n][0]:.1f} / {100 * found[n][1]:.1f}" for n in names)])
        print("\n" + table(["Present / absent F1@5", *names], rows))


if __name__ == "__main__":
    main()
