"""BART alone on labelled files, under both of its rankings, as a Markdown table with their mean.

    python benchmarks/quality.py TPG/*.jsonl --tokenize none

It decodes each document once, and gives what `keyphrasekit evaluate` gives with `--ranking paper` and with
`--ranking beams`. ranker.py scores the default ranking.
"""

import argparse
from pathlib import Path
from statistics import fmean

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.sources.beams.generator import Generator
from keyphrasekit.store.files import bundled, fetch
from keyphrasekit.training.generator.tuning import decode_all, score_rankings

COLUMNS = [(ranking, kind) for ranking in ("paper", "beams") for kind in ("present", "absent")]


def show(name: str, pairs: list[list[float]]) -> None:
    print(
        f"| {name} | " + " | ".join(f"{100 * at_5:.2f} / {100 * at_m:.2f}" for at_5, at_m in pairs) + " |", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model", default=bundled("models/generator"))
    parser.add_argument("--tokenize", choices=["meng", "none"], default="meng")
    args = parser.parse_args()

    generator = Generator(fetch(args.model), Runtime.choose())
    print(
        "| F1@5 / F1@M | " + " | ".join(f"{ranking}: {kind}" for ranking, kind in COLUMNS) + " |\n" + "|---" * 5 + "|"
    )
    rows = []
    for path in args.files:
        name = path.parent.name if path.stem in ("test", "validation") else path.stem
        documents = list(read_documents([path], labelled=True))
        scores = score_rankings(*decode_all(generator, documents, name), documents, generator.settings, args.tokenize)
        rows.append([[scores[ranking][f"{kind}_f1@{k}"] for k in (5, "M")] for ranking, kind in COLUMNS])
        show(name, rows[-1])
    show("mean", [[fmean(values) for values in zip(*column, strict=True)] for column in zip(*rows, strict=True)])
    print(f"\n{scores['paper']['signature']}")


if __name__ == "__main__":
    main()
