"""What `adapt` gains on a corpus's test file, by the number of labelled documents.

    python benchmarks/adaptation.py CORPORA/inspec --labels 0 100 500 --time-budget 8

`adapt` gets the whole training file, with the keyphrases of all but a seeded sample removed. Finished runs are kept.
"""

import argparse
import json
import random
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

from keyphrasekit import adapt, pipeline
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.corpora.writers.tables import write_table
from keyphrasekit.pages.cards import table
from keyphrasekit.scoring.intervals import compare
from keyphrasekit.training.generator.tuning import as_cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder with train.jsonl and test.jsonl")
    parser.add_argument("--labels", nargs="+", type=int, default=[0, 100, 500])
    parser.add_argument("--time-budget", type=float, default=30)
    parser.add_argument("--split", default="test")
    parser.add_argument("--output", type=Path, default=Path("runs/adaptation"))
    args = parser.parse_args()

    folder = args.output / args.corpus.name
    folder.mkdir(parents=True, exist_ok=True)
    train, gold = (list(read_documents([args.corpus / f"{s}.jsonl"], labelled=True)) for s in ("train", args.split))
    random.Random(1).shuffle(train)

    def cases(model: Path | None) -> list:
        file = folder / f"{model.name if model else 'shipped'}-{args.split}.json"
        if not file.is_file():
            file.write_text(json.dumps(pipeline("keyphrase-generation", model)(gold, top_k=5)), encoding="utf-8")
        return as_cases(json.loads(file.read_text(encoding="utf-8")), gold)

    rows = []
    for labels in args.labels:
        model, record = folder / f"{labels}-labels", folder / f"{labels}-labels.json"
        if not record.is_file():
            own = [
                {"title": d.title, "text": d.text, "keyphrases": d.labels * (n < labels)} for n, d in enumerate(train)
            ]
            write_table(model.with_suffix(".jsonl"), own)
            start = time.monotonic()
            with redirect_stdout(sys.stderr):
                results = adapt(model.with_suffix(".jsonl"), model, time_budget=args.time_budget)
            record.write_text(json.dumps(results | {"minutes": (time.monotonic() - start) / 60}), encoding="utf-8")
        results = json.loads(record.read_text(encoding="utf-8"))
        before, after, change, _ = compare(cases(None), cases(model), [5])["all_f1@5"]
        gain = "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * value for value in change))
        rows.append(
            [
                labels,
                f"{100 * before.mean:.1f}",
                f"{100 * after.mean:.1f}",
                gain,
                f"{results['minutes']:.1f}",
                results["verdict"],
            ]
        )
    print(table(["Labels", "Shipped", "Adapted", "Change in F1@5, all gold", "Minutes", "The report's verdict"], rows))


if __name__ == "__main__":
    main()
