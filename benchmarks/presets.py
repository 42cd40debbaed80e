"""Both pipelines' presets beside their peers: speed, F1@5, start-up time, and how the time is spent.

    pip install ".[benchmarks]" && python benchmarks/presets.py LABELLED.jsonl --plot docs/presets.png

Each method runs in a new process, and is timed from text to keyphrases after a warm-up. Run nothing else meanwhile.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import extraction as peers

from keyphrasekit import pipeline, score
from keyphrasekit.pages.cards import table

GENERATE = "generate, 20 beams"
PRESETS = ("best", "balanced", "fast")
TEXT = "We compare naive Bayes with support vector machines for spam filtering."


def method(name: str):
    """A function from documents to all their candidates, best first."""
    task, _, preset = name.partition(", ")
    if preset in PRESETS:
        return partial(pipeline(f"keyphrase-{task}", preset=preset, device="cpu"), min_score=0)
    if name == GENERATE:
        return pipeline("keyphrase-generation", backend="transformers", ranking="paper", num_beams=20, device="cpu")
    return {
        "KeyBERT, one by one": lambda batch: [
            [p for p, _ in peers.keybert_model().extract_keywords(peers.whole(d))] for d in batch
        ],
        "KeyBERT, all at once": partial(peers.keybert, words=1),
        "KeyBERT, 1- to 3-grams": partial(peers.keybert, words=3),
        "YAKE": partial(peers.yake, words=3, dedup=0.9, nouns=False),
    }[name]


def measure(name: str, documents: list, warm: list) -> tuple[float, list]:
    run = method(name)
    run(warm)
    start = time.perf_counter()
    results = run(documents)
    return len(results) / (time.perf_counter() - start), results


def f1(results: list, documents: list, kind: str) -> float:
    lists = [[p for p in own if isinstance(p, str) or p["present"] == (kind == "present")][:5] for own in results]
    return 100 * score(lists, [d.keyphrases for d in documents], documents, k=[5])[f"{kind}_f1@5"]


def starts() -> None:
    """The better of two runs of each command."""
    script = f"from keybert import KeyBERT\nmodel = KeyBERT()\nprint(model.extract_keywords({TEXT!r}))"
    commands = {
        "--help": ["-m", "keyphrasekit", "--help"],
        "tag": ["-m", "keyphrasekit", "tag", "--text", TEXT],
        "tag --method extract": ["-m", "keyphrasekit", "tag", "--text", TEXT, "--method", "extract"],
        "KeyBERT in three lines": ["-c", script],
    }
    seconds = dict.fromkeys(commands, float("inf"))
    for name in [*commands] * 2:
        start = time.perf_counter()
        subprocess.run([sys.executable, *commands[name]], check=True, capture_output=True)
        seconds[name] = min(seconds[name], time.perf_counter() - start)
    print(table(["From start to result", "Seconds"], ([name, f"{value:.2f}"] for name, value in seconds.items())), "\n")


def multiplication(documents: list) -> None:
    """On one thread, by torch's profiler. The peak is a product of two large square matrices of the same type.

    The profiler cannot see into CTranslate2, so there the operations are counted from BART's shapes and the beams.
    """
    import torch
    from torch.profiler import profile

    from keyphrasekit.runtime.int8 import is_faster

    torch.set_num_threads(1)

    def peak(product, dtype) -> float:
        a, best = torch.ones(2048, 2048, dtype=dtype), 0.0
        for _ in range(4):
            start = time.perf_counter()
            product(a, a.T)
            best = max(best, 2 * 2048**3 / (time.perf_counter() - start))
        return best

    def onednn(a, b):
        """Without AVX-512 VNNI, `_int_mm` is a plain loop, and no measure of the processor."""
        unscaled = torch.ones(len(b)), torch.zeros(len(b), dtype=torch.long)
        weight = torch.ops.onednn.qlinear_prepack(b, None)
        torch.ops.onednn.qlinear_pointwise(
            a.byte(), 1.0, 0, weight, *unscaled, None, 1.0, 0, torch.float32, "none", [], ""
        )

    quick, int8 = ("aten::_int_mm", torch._int_mm) if is_faster("cpu") else ("aten::addmm", onednn)
    peaks, rows = {"aten::addmm": peak(torch.mm, torch.float32), "aten::_int_mm": peak(int8, torch.int8)}, []
    for name, operator in (
        ("extraction, best", "aten::addmm"),
        ("extraction, balanced", quick),
        ("generation, fast", quick),
    ):
        run = method(name)
        run(documents[:10])
        with profile(record_shapes=True) as found:
            start = time.perf_counter()
            run(documents[10:])
            whole = time.perf_counter() - start
        events = [event for event in found.events() if event.name in peaks]
        own = [event for event in events if event.name == operator]
        shapes = ([shape for shape in event.input_shapes if len(shape) == 2][-2:] for event in own)
        rate = sum(2 * m * k * n for (m, k), (_, n) in shapes) / (sum(event.cpu_time_total for event in own) / 1e6)
        share = sum(event.cpu_time_total for event in events) / 1e6 / whole
        rows.append(
            [name, f"{share:.0%}", f"{rate / 1e9:.0f}", f"{rate / peaks[operator]:.0%} of {peaks[operator] / 1e9:.0f}"]
        )
    share, rate = decoder(documents[:20])
    rows.append(
        [
            "generation, balanced: all of BART",
            f"{share:.0%}",
            f"{rate / 1e9:.0f}",
            f"{rate / peaks['aten::_int_mm']:.0%} of {peaks['aten::_int_mm'] / 1e9:.0f}",
        ]
    )
    print(table(["One core", "Share of the time in linear layers", "Their GOP/s", "Of the peak"], rows), "\n")


def decoder(documents: list) -> tuple[float, float]:
    """BART's share of the default pipeline's time, and its linear layers' operations over all of that time."""
    generate = pipeline("keyphrase-generation", device="cpu")
    generate(documents[:2])
    config, seconds, operations = generate.model.config, [0.0, 0.0], 0
    size, inner, beams = config.d_model, config.decoder_ffn_dim, generate._ranker.settings.num_beams
    for document in documents[2:]:
        start = time.perf_counter()
        prepared = generate.preprocess(document)
        began = time.perf_counter()
        decoded = generate.forward(prepared)
        seconds[0] += time.perf_counter() - began
        generate.postprocess(decoded)
        seconds[1] += time.perf_counter() - start
        for source, found in zip(prepared["sources"], decoded["beams"], strict=True):
            steps = max(len(generate.tokenizer(beam.text)["input_ids"]) for beam in found)
            reading = config.encoder_layers * (4 * size + 2 * inner) + config.decoder_layers * 2 * size
            writing = config.decoder_layers * (6 * size + 2 * inner) + 8_000  # about the shortlist's size
            operations += 2 * size * (len(source) * reading + steps * beams * writing)
    return seconds[0] / seconds[1], operations / seconds[0]


def plot(points: dict[str, tuple[float, float]], path: Path) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(7.5, 4.2), layout="constrained")
    for task, colour in (("generation", "#2a6fdb"), ("extraction", "#d9822b")):
        axes.plot(*zip(*(points[f"{task}, {p}"] for p in PRESETS), strict=True), "o-", color=colour, label=task)
    for name, point in points.items():
        own = name.partition(", ")[2]
        if own not in PRESETS:
            axes.plot(*point, "s", color="#777")
        offset = (0, -14) if name.endswith("one by one") or name == "extraction, best" else (0, 7)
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
    parser.add_argument("--parts", nargs="+", default=["presets", "starts", "multiplication"])
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()

    documents = peers.read(args.file, args.documents + 6)
    documents, warm = documents[6:], documents[:6]
    if "starts" in args.parts:
        starts()
    if "presets" in args.parts:
        # The slow peers are timed on fewer documents, and scored only if those are enough.
        few = {GENERATE: 10, "KeyBERT, one by one": 100, "KeyBERT, 1- to 3-grams": 40}
        ours = [f"{task}, {preset}" for task in ("generation", "extraction") for preset in PRESETS]
        rates, points, rows = {}, {}, []
        for name in (GENERATE, *ours, "KeyBERT, one by one", "KeyBERT, all at once", "KeyBERT, 1- to 3-grams", "YAKE"):
            own = documents[: few.get(name)]
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                rates[name], results = pool.submit(measure, name, own, warm[: 2 if name in few else None]).result()
            scores = ["", ""] if name in few else [f"{f1(results, own, kind):.1f}" for kind in ("present", "absent")]
            points |= {} if name in few else {name: (rates[name], float(scores[0]))}
            rows.append([name, f"{rates[name]:.2f}", f"{rates[name] / rates[GENERATE]:.1f}", *scores])
            print(*rows[-1], file=sys.stderr, flush=True)
        print(table(["", "Documents a second", "Times generate's", "Present F1@5", "Absent F1@5"], rows), "\n")
        if args.plot:
            plot(points, args.plot)
    if "multiplication" in args.parts:
        multiplication(documents[:40])


if __name__ == "__main__":
    main()
