"""Both methods' presets beside their peers: speed, F1@5, start-up time and memory.

    pip install ".[benchmarks]" && python benchmarks/presets.py LABELLED.jsonl --plot docs/presets.png

Each method runs in a new process, and is timed from text to keyphrases after a warm-up. Run nothing else meanwhile.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import extraction as peers

from keyphrasekit import load, score
from keyphrasekit.pages.cards import table

GENERATE = "generate, 20 beams"
KEYBERT = "KeyBERT"
METHODS = {"generation": "generate", "extraction": "extract"}
PRESETS = ("best", "balanced", "fast")
TEXT = "We compare naive Bayes with support vector machines for spam filtering."
MB_PER_UNIT = (1 if sys.platform == "darwin" else 1024) / 1e6  # of ru_maxrss


def method(name: str):
    """A function from documents to their phrases, best first."""
    task, _, preset = name.partition(", ")
    if preset in PRESETS:
        depth = {"min_score": 0} if task == "generation" else {"top_k": 10}  # enough for five of each kind
        return load(METHODS[task], preset=preset, device="cpu", **depth)
    if name == GENERATE:
        return load(backend="transformers", ranking="paper", num_beams=20, device="cpu")
    if name == KEYBERT:  # with its defaults, and given all documents in one call, which is its fastest way
        return partial(peers.keybert, words=1)
    return partial(peers.yake, words=3, dedup=0.9, nouns=False)


def measure(name: str, documents: list, warm: list) -> tuple[float, list]:
    run = method(name)
    run(warm)
    start = time.perf_counter()
    results = run(documents)
    return len(results) / (time.perf_counter() - start), results


def f1(results: list, documents: list, kind: str) -> float:
    lists = [[p for p in own if isinstance(p, str) or p["present"] == (kind == "present")][:5] for own in results]
    return 100 * score(lists, [d.keyphrases for d in documents], documents, k=[5])[f"{kind}_f1@5"]


def run_python(arguments: list[str], given: bytes = b"") -> tuple[float, float]:
    """A program's seconds, and its peak memory in MB."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, *arguments], stdin=subprocess.PIPE, **quiet) as process:
        process.stdin.write(given)
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss * MB_PER_UNIT


def commands(file: Path) -> None:
    """The best of three runs on one abstract, and the peak memory while tagging a hundred."""
    script = f"from keybert import KeyBERT\nmodel = KeyBERT()\nprint(model.extract_keywords({TEXT!r}))"
    peer, memory = min(run_python(["-c", script]) for _ in range(3))
    rows = [["KeyBERT in three lines", f"{peer:.2f}", "1.0", f"{memory:.0f}"]]
    lines = b"".join(file.read_bytes().splitlines(keepends=True)[:100])
    for flags in ("", " --preset fast", " --method extract", " --method extract --preset fast"):
        command = ["-m", "keyphrasekit", "tag", *flags.split()]
        seconds, _ = min(run_python([*command, "--text", TEXT]) for _ in range(3))
        rows.append([f"tag{flags}", f"{seconds:.2f}", f"{peer / seconds:.1f}", f"{run_python(command, lines)[1]:.0f}"])
    print(table(["From start to result", "Seconds", "Times sooner", "Peak MB"], rows), "\n", flush=True)


def presets(documents: list, warm: list, picture: Path | None) -> None:
    """`generate` is timed on too few documents to be scored."""
    ours = [f"{task}, {preset}" for task in METHODS for preset in PRESETS]
    rates = {}
    scores = {GENERATE: ["", ""]}
    for name in (GENERATE, KEYBERT, "YAKE", *ours):
        own = (documents[:10], warm[:1]) if name == GENERATE else (documents, warm)
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            rates[name], results = pool.submit(measure, name, *own).result()
        if name != GENERATE:
            scores[name] = [f"{f1(results, documents, kind):.1f}" for kind in ("present", "absent")]
        print(name, f"{rates[name]:.2f}", *scores[name], file=sys.stderr, flush=True)
    ratios = {
        name: [f"{rate / rates[peer]:.1f}" for peer in (GENERATE, KEYBERT, "YAKE")] for name, rate in rates.items()
    }
    header = ["", "Documents a second", "Times generate's", "KeyBERT's", "YAKE's", "Present F1@5", "Absent F1@5"]
    print(table(header, ([name, f"{rate:.2f}", *ratios[name], *scores[name]] for name, rate in rates.items())), "\n")
    if picture:
        plot({name: (rate, float(scores[name][0])) for name, rate in rates.items() if name != GENERATE}, picture)


def plot(points: dict[str, tuple[float, float]], path: Path) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(7.5, 4.2), layout="constrained")
    for task, colour in (("generation", "#2a6fdb"), ("extraction", "#d9822b")):
        axes.plot(*zip(*(points[f"{task}, {p}"] for p in PRESETS), strict=True), "o-", color=colour, label=task)
    for name, point in points.items():
        own = name.partition(", ")[2]
        if own not in PRESETS:
            axes.plot(*point, "s", color="#777")
        offset = (0, -14) if name == "extraction, best" else (0, 7)
        axes.annotate(own if own in PRESETS else name, point, offset, textcoords="offset points", ha="center", size=9)
    axes.set(xscale="log", xlabel="Documents a second", ylabel="Present F1@5", ylim=(0, 45))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower left")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--documents", type=int, default=400)
    parser.add_argument("--parts", nargs="+", choices=["commands", "presets"], default=["commands", "presets"])
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()

    if "commands" in args.parts:  # first, while this process is small, since a child inherits its parent's peak
        commands(args.file)
    if "presets" in args.parts:
        documents = peers.read(args.file, args.documents + 6)
        presets(documents[6:], documents[:6], args.plot)


if __name__ == "__main__":
    main()
