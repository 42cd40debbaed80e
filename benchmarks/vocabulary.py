"""What a vocabulary costs: each preset's rate with it and without, and the memory that a huge one takes.

    python benchmarks/vocabulary.py CORPORA/tib/vocabulary.tsv CORPORA/acm/validation.jsonl

The huge one is made of pairs of the first one's labels. Random vectors stand in for its embeddings, which would take a
quarter of an hour to make, and just as much memory.
"""

import argparse
import itertools
import random
import resource
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

import keyphrasekit
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.corpora.vocabularies import read_vocabulary
from keyphrasekit.runtime.embeddings import MeanEmbedder, unit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("vocabulary", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--documents", type=int, default=64)
    parser.add_argument("--huge", type=int, metavar="ENTRIES", help="measure memory with that many, and no rates")
    args = parser.parse_args()
    documents = list(itertools.islice(read_documents([args.corpus]), args.documents + 4))
    if args.huge:
        show_memory(args.vocabulary, args.huge, documents[:8])
        return
    for method, preset in itertools.product(("generate", "extract"), ("balanced", "fast")):
        tagger = keyphrasekit.load(method, preset=preset)
        tagger(documents)  # so that neither run has the other's words in its caches alone
        seconds = []
        for vocabulary in (None, args.vocabulary):
            tagger(documents[:4], vocabulary=vocabulary)
            start = time.perf_counter()
            tagger(documents[4:], vocabulary=vocabulary)
            seconds.append(time.perf_counter() - start)
        print(f"{method}, {preset}: {seconds[0] / seconds[1]:.2f} of the rate without it", flush=True)


def show_memory(source: Path, entries: int, documents: list) -> None:
    labels = [entry.label for entry in read_vocabulary(source).entries]
    draw = random.Random(0)
    with tempfile.TemporaryDirectory() as folder, patch.dict("os.environ", KEYPHRASEKIT_CACHE=folder):
        lines = (f"<https://example.org/{n}>\t{' '.join(draw.sample(labels, 2))}\n" for n in range(entries))
        (file := Path(folder) / "huge.tsv").write_text("".join(lines), encoding="utf-8")
        vectors = np.random.default_rng(0)
        with patch.object(MeanEmbedder, "__call__", lambda _, texts: unit(vectors.normal(size=(len(texts), 384)))):
            tagger = keyphrasekit.load(vocabulary=file)
        tagger(documents)
    print(f"{entries:,} entries: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB at most")


if __name__ == "__main__":
    main()
