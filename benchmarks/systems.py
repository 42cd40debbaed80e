"""Train five systems for about the same time on one corpus, and compare them on its test documents.

    OMP_NUM_THREADS=1 python benchmarks/systems.py data/acm

systems.yaml has their recipes. A finished system is skipped, so two runs with `--only` can share the work.
"""

import argparse
import itertools
import json
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

import yaml
from tpg_paper import change, command, figure, predictions, slug

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.pages.cards import table
from keyphrasekit.scoring.intervals import resampled
from keyphrasekit.training.checkpoints import write_json
from keyphrasekit.training.generator.recipe import Recipe
from keyphrasekit.training.generator.stages import prepare_stages
from keyphrasekit.training.generator.trainer import train_stages
from keyphrasekit.training.generator.tuning import as_cases

SYSTEMS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
MEASURES = ("present_f1@5", "present_f1@M", "absent_f1@5", "absent_f1@M")


def train(name: str, folder: Path) -> dict:
    """The system's `model`, and the `documents` and CPU `minutes` that its training took."""
    model = folder / slug(name)
    stage = SYSTEMS["systems"][name]["stage"]
    if not (record := model.with_suffix(".json")).is_file():
        data = {"dataset": str(folder / "data"), "config": "lrft", "max_validation_rows": 16}
        recipe = SYSTEMS["shared"] | SYSTEMS["systems"][name]["recipe"]
        recipe |= {"output": str(model), "stages": {"lrft": stage | data | {"checkpoint_steps": stage["max_steps"]}}}
        model.with_suffix(".yaml").write_text(yaml.safe_dump(recipe), encoding="utf-8")
        stages = prepare_stages(Recipe(**recipe))
        start = time.process_time()
        with redirect_stdout(sys.stderr):
            train_stages(Recipe(**recipe), stages)
        write_json(record, {"minutes": (time.process_time() - start) / 60})
    if not model.is_dir():
        command("train", model.with_suffix(".yaml"))  # only the export is left
    return json.loads(record.read_bytes()) | {"model": model, "documents": stage["max_steps"] * stage["batch_size"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder with train.jsonl.gz, validation.jsonl and test.jsonl")
    parser.add_argument("--only", nargs="+", choices=list(SYSTEMS["systems"]), default=list(SYSTEMS["systems"]))
    parser.add_argument("--test-documents", type=int, default=500, metavar="N", help="the first N (500)")
    parser.add_argument("--output", type=Path, default=Path("runs/systems"))
    args = parser.parse_args()

    if not (args.output / "data/README.md").is_file():
        validation = ["--validation", args.corpus / "validation.jsonl", "--sizes", 20_000, "--seeds", 1]
        command("dataset", "lrft", args.corpus / "train.jsonl.gz", "-o", args.output / "data", *validation)
    test = args.corpus / "test.jsonl"
    documents = list(itertools.islice(read_documents([test], labelled=True), args.test_documents))
    rows = []
    first = None
    for name in args.only:
        run = train(name, args.output)
        scores = resampled(as_cases(predictions(run["model"], test, documents), documents), [5, "M"])
        first = first or scores
        cells = [figure(100 * scores[measure]) for measure in MEASURES]
        rows.append([name, f"{run['minutes']:.0f}", f"{run['documents']:,}", *cells])
        if scores is not first:
            rows.append(["less the first", "", "", *(change(100 * (scores[m] - first[m])) for m in MEASURES)])
    print(table(["System", "CPU minutes", "Documents", *MEASURES], rows))


if __name__ == "__main__":
    main()
