"""The int8 decoder beside transformers' `generate`: speed, F1@5 and memory, in one run.

    python benchmarks/speed.py [LABELLED.jsonl]

Both get the same weights, beams, length limit and cores, and are timed from text to keyphrases after a warm-up.
The default file is acm's validation split in $KEYPHRASEKIT_SHARED. Run nothing else meanwhile.
"""

import argparse
import itertools
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

from keyphrasekit import pipeline, score
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.text.document import Document

GB_PER_UNIT = (1 if sys.platform == "darwin" else 1024) / 1e9  # of ru_maxrss


def measure(model: str | None, backend: str, documents: list[Document], timed: int, beams: int) -> list[float]:
    """Documents a second on the first `timed` documents, and present and absent F1@5 on all."""
    generate = pipeline("keyphrase-generation", model, backend=backend, device="cpu", num_beams=beams, ranking="paper")
    generate(documents[:2])
    start = time.perf_counter()
    results = generate(documents[:timed])
    rate = len(results) / (time.perf_counter() - start)
    results += generate(documents[timed:])
    scores = score(results, [document.keyphrases for document in documents], documents, k=[5])
    return [rate, 100 * scores["present_f1@5"], 100 * scores["absent_f1@5"]]


def tagging_memory(model: str | None, path: Path, count: int) -> float:
    """The peak resident size of `keyphrasekit tag` on the file's first lines, in GB, once the model is converted."""
    command = [sys.executable, "-m", "keyphrasekit", "tag", "--device", "cpu", *(["--model", model] if model else [])]
    subprocess.run([*command, "--text", "Convert the model"], stdout=subprocess.DEVNULL, check=True)
    with path.open("rb") as file:
        lines = b"".join(itertools.islice(file, count))
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        process.stdin.write(lines)
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("keyphrasekit tag failed")
    return usage.ru_maxrss * GB_PER_UNIT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--timed", type=int, default=50, help="documents to time")
    parser.add_argument("--scored", type=int, default=200, help="documents to score")
    parser.add_argument("--num-beams", type=int, default=20)
    args = parser.parse_args()
    if not args.file and "KEYPHRASEKIT_SHARED" not in os.environ:
        print("Skipped: give a labelled file, or set KEYPHRASEKIT_SHARED to the folder of corpora.")
        return
    path = args.file or Path(os.environ["KEYPHRASEKIT_SHARED"]) / "data/acm/validation.jsonl"

    # First, while this process is small, since a child inherits its parent's peak.
    memory = tagging_memory(args.model, path, args.timed)
    documents = list(read_documents([path], labelled=True))[: max(args.scored, args.timed)]
    print(f"{args.num_beams} beams, timed on {args.timed} documents and scored on {len(documents)}\n")
    print("| Back end | Documents a second | Present F1@5 | Absent F1@5 |\n|---|---|---|---|")
    rates = []
    for backend in ("ctranslate2", "transformers"):
        rate, present, absent = measure(args.model, backend, documents, args.timed, args.num_beams)
        print(f"| {backend} | {rate:.2f} | {present:.2f} | {absent:.2f} |", flush=True)
        rates.append(rate)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * GB_PER_UNIT
    print(f"\nSpeed: {rates[0] / rates[1]:.1f} times generate's.")
    print(f"Memory: tag peaks at {memory:.2f} GB, and this process, with generate, at {peak:.2f} GB.")


if __name__ == "__main__":
    main()
