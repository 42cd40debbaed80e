"""What present and absent keyphrases add to BM25, on ACM-CR's judged citation contexts.

    python benchmarks/retrieval.py CORPORA --documents 3000

The collection is the cited papers, filled up with `acm/unlabelled`. Each document's best five phrases of a kind are
appended to its title and text. Tagging is nearly all of the time, so its results are kept in --cache.
"""

import argparse
import json
import math
from pathlib import Path

import bm25s
import numpy as np
from tqdm import tqdm

from keyphrasekit import pipeline
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.pages.cards import table
from keyphrasekit.scoring.intervals import estimate
from keyphrasekit.text.document import Document
from keyphrasekit.text.protocol import stem

DEPTH = 10
PHRASES = 5
INDEXES = {"Title and text": (), "+ present": ("present",), "+ absent": ("absent",), "+ both": ("present", "absent")}


def tagged(documents: list[Document], cache: Path) -> dict[str, dict[str, list[str]]]:
    cache.parent.mkdir(parents=True, exist_ok=True)
    cache.touch()
    known = {row["id"]: row for row in map(json.loads, cache.read_text(encoding="utf-8").splitlines())}
    if missing := [document for document in documents if document.id not in known]:
        results = pipeline("keyphrase-generation")(iter(missing), min_score=0)
        with cache.open("a", encoding="utf-8") as file:
            for document, phrases in zip(tqdm(missing, unit="doc", disable=None), results, strict=True):
                present, absent = ([p["keyphrase"] for p in phrases if p["present"] == kind] for kind in (True, False))
                known[document.id] = {"id": document.id, "present": present[:PHRASES], "absent": absent[:PHRASES]}
                print(json.dumps(known[document.id]), file=file, flush=True)
    return known


def search(texts: list[str], ids: list[str], queries: list[dict]) -> np.ndarray:
    """Each query's recall and nDCG."""

    def tokens(strings: list[str]) -> list[list[str]]:
        return [list(map(stem, words)) for words in bm25s.tokenize(strings, return_ids=False, show_progress=False)]

    index = bm25s.BM25()
    index.index(tokens(texts), show_progress=False)
    found, _ = index.retrieve(tokens([query["text"] for query in queries]), k=DEPTH, show_progress=False)
    gains = np.array([1 / math.log2(rank + 2) for rank in range(DEPTH)])
    rows = []
    for query, places in zip(queries, found, strict=True):
        relevant = set(query["relevant"])
        hits = np.array([ids[n] in relevant for n in places])
        rows.append((hits.sum() / len(relevant), hits @ gains / gains[: len(relevant)].sum()))
    return 100 * np.array(rows).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--documents", type=int, help="the size of the collection (all, about 18,000)")
    parser.add_argument("--cache", type=Path, default=Path("runs/retrieval.jsonl"), help="delete it for a new model")
    args = parser.parse_args()

    files = [args.corpora / "acm_search/cited.jsonl", args.corpora / "acm/unlabelled.jsonl.gz"]
    documents = list({document.id: document for document in read_documents(files)}.values())[: args.documents]
    queries = list(
        map(json.loads, (args.corpora / "acm_search/queries.jsonl").read_text(encoding="utf-8").splitlines())
    )
    phrases, ids = tagged(documents, args.cache), [document.id for document in documents]
    results = {
        name: search(
            [" ".join([d.title, d.text, *(p for k in kinds for p in phrases[d.id][k])]) for d in documents],
            ids,
            queries,
        )
        for name, kinds in INDEXES.items()
    }
    plain, rows = results["Title and text"], []
    for name, measures in results.items():
        rows.append([name])
        for values, base in zip(measures, plain, strict=True):
            change = "{:+.1f} ({:+.1f} to {:+.1f})".format(*estimate([values - base])) if INDEXES[name] else ""
            rows[-1] += ["{:.1f} ({:.1f} to {:.1f})".format(*estimate([values])), change]
    print(table(["Index", f"Recall@{DEPTH}", "Change", f"nDCG@{DEPTH}", "Change"], rows))
    print(f"\n{len(queries)} queries, {len(documents):,} documents, 95% bootstrap intervals")


if __name__ == "__main__":
    main()
