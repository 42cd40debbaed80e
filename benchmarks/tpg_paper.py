"""One of Tables 3 to 9 of Kang and Shin (2024): run its recipes over the seeds, and print our figures beside theirs.

    python benchmarks/tpg_paper.py 5 --corpus kp20k_train.jsonl --tests tpg_published/test/*.jsonl
    python benchmarks/tpg_paper.py 9 --corpus kp20k_train.jsonl --domains data/stackexchange data/kpcrowd

A finished run is skipped, a stopped one resumes, and tables share their runs. At full size it needs a GPU. `--scale S`
trains LoRA for one pass, on S times the labelled documents and S times 10,000 pre-training rows, with five beams.
"""

import argparse
import itertools
import json
import random
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import yaml

from keyphrasekit import load
from keyphrasekit.cli.main import main as keyphrasekit
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.corpora.writers.tables import write_table
from keyphrasekit.pages.cards import table
from keyphrasekit.scoring.intervals import interval, resampled
from keyphrasekit.text.document import Document
from keyphrasekit.training import baselines
from keyphrasekit.training.baselines.export import EXHIRD
from keyphrasekit.training.checkpoints import write_json
from keyphrasekit.training.generator.tuning import as_cases
from keyphrasekit.training.recipes import read_recipe

RECIPES = Path(__file__).parents[1] / "training/recipes"
EXPERIMENTS = yaml.safe_load((RECIPES / "experiments.yaml").read_bytes())
TABLES = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
SCALED = [
    "lora={}", "dropout=0", "search={num_beams: 5, max_new_tokens: 32, no_repeat_ngram_size: 2}",
    *(f"stages.{stage}.{key}" for stage in ("tpg", "lrft")
      for key in ("batch_size=4", "epochs=1", "learning_rate=7e-4", "max_validation_rows=4")),
]  # fmt: skip


def command(*words: object) -> None:
    with redirect_stdout(sys.stderr):
        if status := keyphrasekit(list(map(str, words))):
            sys.exit(status)


def slug(*parts: object) -> str:
    return re.sub(r"[^a-z0-9]+", "-", " ".join(map(str, parts)).lower()).strip("-")


def figure(resamples: np.ndarray) -> str:
    return "{:.1f} ({:.1f} to {:.1f})".format(*interval(resamples))


def change(resamples: np.ndarray) -> str:
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*interval(resamples))


def predictions(model: Path, test: Path, documents: list[Document]) -> list[list[dict]]:
    """What a model writes for documents of a test file, under the authors' filters. It is kept beside the model."""
    name = slug(test.parent.name, test.stem, len(documents))
    file = model.with_name(f"{model.name}-{name}.json")
    if not file.is_file():
        if (model / EXHIRD.mark).is_file():
            found = baselines.predict(model, documents, window=4 if "inspec" in name else 1)
            write_json(file, [[{"keyphrase": phrase} for phrase in phrases] for phrases in found])
        else:
            write_json(file, load("generate", model, ranking="paper")(documents))
    return json.loads(file.read_bytes())


class Runs:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.scaled = args, args.scale < 1
        self.folder = args.output / f"scale-{args.scale:g}"
        self.folder.mkdir(parents=True, exist_ok=True)
        settings = {name: str(getattr(args, name)) for name in ("corpus", "embedder", "tagger", "set")}
        if (record := self.folder / "settings.json").is_file() and json.loads(record.read_bytes()) != settings:
            sys.exit(f"{self.folder} holds runs with other settings; choose another --output")
        write_json(record, settings)

    def model(self, name: str, seed: int) -> Path:
        """A pre-training is run once, and each seed's fine-tuning starts from it."""
        experiment, model = EXPERIMENTS[name], None
        if flags := experiment.get("tpg"):
            rows = round(10_000 * self.args.scale) if self.scaled else None
            # About two titles in three have an absent phrase, and one in ten has three.
            corpus = self._first(self.args.corpus, rows and (rows + 8) * (2, 2, 4, 12)[flags.get("min-absent", 1)])
            own = 1 if "lrft" in experiment else seed
            data = self._data("tpg", corpus, flags, "--embedder", self.args.embedder)
            model = self._train(f"{data.name}-seed{own}", experiment, "tpg", data, own, None, rows)
        if flags := experiment.get("lrft"):
            size = max(4, round(flags["sizes"] * self.args.scale))
            data = self._data("lrft", self.args.corpus, flags | {"sizes": size, "seeds": seed})
            model = self._train(slug(name, "seed", seed), experiment, "lrft", data, seed, model, None)
        return model

    def scores(self, name: str, seed: int, test: Path) -> dict[str, np.ndarray]:
        """Every table scores the same models, so Table 9's have seen no labels of its domains."""
        documents = list(read_documents([test], labelled=True))
        documents = random.Random(1).sample(documents, len(documents))[: self.args.test_documents]
        cases = as_cases(predictions(self.model(name, seed), test, documents), documents)
        return resampled(cases, [5, 10, 20, "M", "O"], tokenize="meng" if self.args.table == 9 else self.args.tokenize)

    def _first(self, corpus: Path, count: int | None) -> Path:
        if not count:
            return corpus
        path, documents = self.folder / f"first-{count}.jsonl", itertools.islice(read_documents([corpus]), count)
        write_table(path, [{"id": d.id, "title": d.title, "text": d.text} for d in documents])
        return path

    def _data(self, kind: str, corpus: Path, flags: dict, *more: str) -> Path:
        words = [
            word for key, value in flags.items() for word in ([f"--{key}"] if value is True else [f"--{key}", value])
        ]
        folder = self.folder / "data" / slug(kind, *words)
        if not (folder / "README.md").is_file():
            few = ["--validation-size", 4] if self.scaled else []
            form = ["--form", "paper", "--tagger", self.args.tagger]
            command("dataset", kind, corpus, "-o", folder, "--overwrite", *form, *few, *words, *more)
        return folder

    def _train(
        self, name: str, experiment: dict, stage: str, data: Path, seed: int, start: Path | None, rows: int | None
    ) -> Path:
        output = self.folder / "models" / name
        if not output.is_dir():
            recipe = read_recipe(RECIPES / "paper.yaml", [*SCALED * self.scaled, *self.args.set])
            recipe |= experiment.get("recipe", {})
            own = recipe["stages"][stage] | {"dataset": str(data), "config": stage, "max_rows": rows}
            own |= experiment.get(f"{stage}_stage", {})
            recipe |= {
                "output": str(output),
                "stages": {stage: own},
                "seed": seed,
                "start": start and str(start),
                "tuning_rows": 1,
            }
            output.parent.mkdir(exist_ok=True)
            output.with_suffix(".yaml").write_text(yaml.safe_dump(recipe), encoding="utf-8")
            command("train", output.with_suffix(".yaml"))
        return output


def report(args: argparse.Namespace) -> str:
    """Intervals are over the test documents, for the mean of the seeds. Changes are paired with the first row run."""
    runs, published = Runs(args), TABLES[args.table]
    measures, sets = published["measures"], published["sets"]
    tests = {path.parent.name if path.stem == "test" else path.stem: path for path in args.tests}
    rows, first = [], {}
    for name, figures in published["rows"].items():
        theirs = dict(zip(itertools.product(sets, measures), figures, strict=True))
        ours = {}
        for own, test in tests.items():
            seeds = [runs.scores(name, seed, test) for seed in args.seeds]
            ours[own] = {measure: 100 * np.mean([found[measure] for found in seeds], 0) for measure in measures}
        if sets == ["mean"]:
            ours = {"mean": {measure: np.mean([found[measure] for found in ours.values()], 0) for measure in measures}}
        first = first or ours
        for own, measure in itertools.product(ours, measures):
            difference = "" if ours is first else change(ours[own][measure] - first[own][measure])
            rows.append([name, own, measure, figure(ours[own][measure]), difference, theirs.get((own, measure), "")])
    return table(["Model", "Set", "Measure", "Ours, with a 95% interval", "Change", "The paper"], rows)


def test_file(name: str) -> Path:
    return Path(name) / "test.jsonl" if Path(name).is_dir() else Path(name)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("table", type=int, choices=list(TABLES))
    add("--corpus", type=Path, required=True, help="labelled abstracts with titles: the paper has KP20k's training set")
    add("--domains", nargs="+", type=test_file, help="the same, for Table 9")
    add(
        "--tests",
        nargs="+",
        type=test_file,
        help="files named for their sets, as inspec.jsonl, or folders with a test.jsonl",
    )
    add("--scale", type=float, default=1)
    add("--seeds", nargs="+", type=int, default=[1, 2, 3])
    add("--test-documents", type=int, metavar="N", help="score a seeded sample of each test file")
    add("--tokenize", choices=["none", "meng"], default="none", help="meng for --tests that are not tokenised")
    add("--embedder", default="sentence-transformers/all-mpnet-base-v2")
    add("--tagger", default="nltk")
    add("--set", nargs="+", default=[], metavar="key=value", help="changes to every recipe")
    add("--output", type=Path, default=Path("runs/tpg-paper"))
    args = parser.parse_args(argv)
    args.tests = args.domains if args.table == 9 else args.tests
    if not args.tests or not 0 < args.scale <= 1:
        parser.error("Table 9 needs --domains, the others need --tests, and --scale lies between 0 and 1")
    print(report(args))


if __name__ == "__main__":
    main()
