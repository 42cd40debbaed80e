"""The default ranking's scores on labelled files, and what each of its three sources adds.

    python benchmarks/ranker.py --tokenised tpg_published/test/*.jsonl --refit runs/corpus/ranker.jsonl

F1@5 is what `kind="present"` or `kind="absent"` gives with `top_k=5`, and F1@M what no option gives. With --refit the
network is fitted again for each set of sources, without the others' candidates and evidence.
"""

import argparse
import itertools
from pathlib import Path
from statistics import fmean

from keyphrasekit import load
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.pages.cards import table
from keyphrasekit.ranking.pool import SOURCES
from keyphrasekit.training.ranker import fitting
from keyphrasekit.training.ranker.journal import BeamJournal

KEYS = ("present_f1@5", "present_f1@M", "absent_f1@5", "absent_f1@M")
WIDTHS = (8, 20, 8, 4)  # as in the shipped recipe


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

    def scores(network, sources=SOURCES) -> dict[str, list[float]]:
        ranker.network = network
        rows = {}
        for path, (documents, features) in sets.items():
            lists = [list(ranker.rank(own.only(*sources))) for own in features]
            found = fitting.headline(lists, documents, ranker.settings, "none" if path in args.tokenised else "meng")
            rows[path.parent.name if path.stem in ("test", "validation") else path.stem] = [found[key] for key in KEYS]
            if len(rows) == len(args.tokenised):
                rows["mean"] = list(map(fmean, zip(*rows.values(), strict=True)))
        return rows

    own = scores(ranker.network)
    print(table(["", *KEYS], ([name, *(f"{100 * v:.2f}" for v in row)] for name, row in own.items())), flush=True)
    if args.refit:
        unseen = list(read_documents([args.refit], labelled=True))
        shares = [(unseen[n :: len(WIDTHS)], width) for n, width in enumerate(WIDTHS)]
        features = [own for part, width in shares for own in journal.features(part, "refit", width)]
        documents, rows = [document for part, _ in shares for document in part], []
        names = [name for name in own if name not in [path.stem for path in args.tokenised]]
        for sources in (s for size in (1, 2, 3) for s in itertools.combinations(SOURCES, size)):
            found = scores(fitting.learn([own.only(*sources) for own in features], documents, 1), sources)
            rows.append([" + ".join(sources), *(f"{100 * found[n][0]:.1f} / {100 * found[n][2]:.1f}" for n in names)])
        print("\n" + table(["Present / absent F1@5", *names], rows))


if __name__ == "__main__":
    main()
