"""Subject indexing beside Annif, on the same files and under one scorer.

    python -m venv peer && peer/bin/pip install "annif[omikuji]==1.4.3"
    python benchmarks/subjects.py CORPORA --annif peer/bin/annif

Annif averages MLLM, which learns from 2,000 records, and Omikuji, which learns from all. `mesh-new-topics` leaves the
records on opioids and on statins out of training, and scores only those. Finished runs are kept in --output.
"""

import argparse
import json
import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np

import keyphrasekit
from keyphrasekit.corpora.documents import read_rows
from keyphrasekit.corpora.writers.tables import write_table
from keyphrasekit.pages.cards import table
from keyphrasekit.scoring.intervals import estimate
from keyphrasekit.scoring.subjects import score_subjects
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.training.checkpoints import read_json, write_json

RUNS = {"mesh-untrained": 10, "mesh": 10, "mesh-new-topics": 10, "tib": 5}  # each with its k
NEW_TOPICS = re.compile(r"opioid|opiate|morphine|fentanyl|codone|codeine|methadone|vastatin|\bstatins?\b|hmg-coa", re.I)
LEARNERS = {"mentions": "free", "meaning": "cosine", "neighbours by words": "votes"}
LEARNERS |= {"neighbours by meaning": "close_votes", "classifiers": "margin"}
PROJECTS = {
    "mllm": "backend=mllm\nanalyzer=snowball(english)",
    "omikuji": "backend=omikuji\nanalyzer=snowball(english)\nngram=2\nmin_df=2",
    "both": "backend=ensemble\nsources=mllm,omikuji",
}


def records(corpora: Path, run: str, split: str) -> list[dict]:
    rows = [row.record for row in read_rows((corpora / run.partition("-")[0]).glob(f"{split}.jsonl*"))]
    if run != "mesh-new-topics":
        return rows
    return [row for row in rows if bool(NEW_TOPICS.search(f"{row['title']} {row['text']}")) == (split != "train")]


def ours(args: argparse.Namespace, run: str, vocabulary: Path, scored: list[dict]) -> list[list[dict]]:
    if run == "mesh-untrained":
        return keyphrasekit.load(vocabulary=vocabulary)(scored, top_k=10)
    folder = args.output / run
    if not folder.is_dir():
        files = {split: args.output / f"{run}-{split}.jsonl" for split in ("train", "validation")}
        for split, file in files.items():
            write_table(file, records(args.corpora, run, split))
        work = args.output / f"{run.partition('-')[0]}-checkpoints"
        start = time.process_time()
        keyphrasekit.adapt(
            files["train"], folder, vocabulary=vocabulary, held_out=files["validation"], checkpoints=work
        )
        print(f"{run} was trained in {(time.process_time() - start) / 60:.1f} CPU minutes")
    return keyphrasekit.load(model=folder)(scored, top_k=10)


def annif(args: argparse.Namespace, run: str, vocabulary: Path, scored: list[dict]) -> list[list[dict]]:
    """Annif cannot run untrained, so `mesh-untrained` gets the MLLM of `mesh`."""
    trained = run.removesuffix("-untrained")
    folder = args.output / f"annif-{trained}"
    # NLTK's sentence splitter gets empty lists, which needs no download. So it knows no abbreviations.
    (punkt := folder / "nltk/tokenizers/punkt_tab/english").mkdir(parents=True, exist_ok=True)
    for name in ("collocations.tab", "sent_starters.txt", "abbrev_types.txt", "ortho_context.tab"):
        (punkt / name).touch()
    shared = "language=en\nvocab=subjects\nlimit=100"
    projects = "".join(f"[{name}]\nname={name}\n{shared}\n{own}\n" for name, own in PROJECTS.items())
    (folder / "projects.cfg").write_text(projects, encoding="utf-8")

    def call(*words: object) -> None:
        environment = os.environ | {"NLTK_DATA": "nltk", "PYTHONPATH": ""}
        subprocess.run([args.annif.absolute(), *map(str, words)], cwd=folder, env=environment, check=True, stdout=2)

    def write(name: str, rows: list[dict]) -> str:
        write_table(folder / name, [{"text": f"{r['title']} {r['text']}", "subjects": r["subjects"]} for r in rows])
        return name

    if not (folder / "trained").exists():
        call("load-vocab", "--language", "en", "subjects", vocabulary.absolute())
        train = write("train.jsonl", records(args.corpora, trained, "train"))
        call("train", "mllm", "--docs-limit", 2000, train)
        call("train", "omikuji", train)
        (folder / "trained").touch()
    project = "both" if run == trained else "mllm"
    call("index", project, write("scored.jsonl", scored), "--limit", 10, "--force", "--output", "found.jsonl")
    return [json.loads(line)["results"] for line in (folder / "found.jsonl").read_bytes().splitlines()]


def show_learners(folder: Path, scored: list[dict], k: int) -> None:
    """Each kind of evidence as a ranking of its own, among the model's candidates."""
    model = keyphrasekit.load(model=folder).model
    rankings = {name: [] for name in LEARNERS}
    for record in scored:
        evidence = model.evidence(Analysis(Document(record["text"], record["title"])))
        uris = [model.vocabulary.entries[place].uri for place in evidence.places]
        for name, values in zip(LEARNERS, evidence.matrix(list(LEARNERS.values())).T, strict=True):
            rankings[name].append([{"uri": uris[n]} for n in np.argsort(-values)[:k]])
    gold = [[subject["uri"] for subject in record["subjects"]] for record in scored]
    for name, own in rankings.items():
        print(f"{name}: {100 * score_subjects(own, gold, [k], {})[f'f1@{k}']:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, help="holds mesh and tib")
    parser.add_argument("--annif", type=Path, help="its command, in an environment of its own")
    parser.add_argument("--runs", nargs="+", choices=list(RUNS), default=list(RUNS))
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    parser.add_argument("--learners", action="store_true", help="also score each kind of evidence alone")
    parser.add_argument("--output", type=Path, default=Path("runs/subjects-benchmark"))
    args = parser.parse_args()
    rows = []
    for run in args.runs:
        k = RUNS[run]
        scored = records(args.corpora, run, args.split)
        gold = [[subject["uri"] for subject in record["subjects"]] for record in scored]
        vocabulary = args.corpora / run.partition("-")[0] / "vocabulary.tsv"
        cells = [run, f"{len(scored):,}", k]
        each = []
        for system in (ours, annif) if args.annif else (ours,):
            if not (file := args.output / f"{run}-{args.split}-{system.__name__}.json").is_file():
                write_json(file, system(args, run, vocabulary, scored))
            found = read_json(file)
            scores = score_subjects(found, gold, [k], {})
            cells.append(f"{100 * scores[f'f1@{k}']:.1f} / {scores[f'ndcg@{k}']:.3f}")
            tops = ({result["uri"] for result in own[:k]} for own in found)
            each.append(
                [200 * len(top & set(own)) / (len(top) + len(own)) for top, own in zip(tops, gold, strict=True)]
            )
        if args.learners and (args.output / run).is_dir():
            show_learners(args.output / run, scored, k)
        lead = "{:+.1f} ({:+.1f} to {:+.1f})".format(*estimate([np.subtract(*each)])) if args.annif else ""
        rows.append([*cells, *[""] * (not args.annif), lead])
    print(table(["Run", "Records", "k", "Ours: F1@k / nDCG@k", "Annif", "Our lead in F1"], rows))


if __name__ == "__main__":
    main()
