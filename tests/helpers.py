"""Texts written for the tests, and small functions that several test files use."""

import itertools
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = Path(__file__).with_name("samples")

_METHODS = {"neural networks": "deep learning", "decision trees": "classification", "genetic algorithms": "evolution"}
_TASKS = ["image search", "spam detection", "route planning", "speech synthesis", "load forecasting", "text mining"]
CORPUS = [
    {
        "id": f"doc-{n}",
        "title": f"A field study of {method} in {place}",
        "text": f"We apply {method} to {task} at 12 sites in {place}. The XML logs show a lower error rate. "
        f"A survey of operators explains the cost, the delay and the risk of {task}.",
        "keyphrases": [field, task, method],
    }
    for n, ((method, field), task, place) in enumerate(
        itertools.product(_METHODS.items(), _TASKS, ["hospitals", "schools"])
    )
]

ABSTRACT = {
    "title": "Graph Neural Networks for Traffic Forecasting",
    "text": "Road sensors report speed and flow every few minutes, but forecasting congestion remains hard because "
    "roads influence each other. We model the road map with a graph neural network and add an attention mechanism "
    "that learns which sensors matter. On two city data sets, traffic forecasting improves by 12% over recurrent "
    "baselines, and training time is halved.",
}

_NOUNS = {
    "kitchen": "butter garlic onion pepper flour sugar lemon tomato basil cream honey ginger vinegar almond".split(),
    "sky": "comet planet galaxy nebula orbit telescope meteor eclipse crater quasar asteroid moon star rocket".split(),
}


def two_domains(count, seed):
    """Documents on cooking and on astronomy in turn. The keyphrases are the two nouns that follow "about"."""
    draw, rows = random.Random(seed), []
    for n, domain in zip(range(count), itertools.cycle(_NOUNS)):
        a, b, c, d, e, f, g, h, i, j = draw.sample(_NOUNS[domain], 10)
        text = (
            f"The {a} and the {b} are near the {c}. We had the {d} with the {e}, and then the {f} or the {g}. "
            f"This is about {h}, and it is also about {i}. It is not in the {j}."
        )
        rows.append({"id": f"{domain}-{seed}-{n}", "text": text, "keyphrases": [h, i]})
    return rows


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def phrases(result):
    return [keyphrase["keyphrase"] for keyphrase in result]


def mentions(document, spans):
    fields = {"text": document} if isinstance(document, str) else document
    return [fields[span["field"]][span["start"] : span["end"]] for span in spans]


def count_passes(monkeypatch):
    """A list that grows with each pass of any encoder that is opened from now on."""
    from keyphrasekit.runtime.choice import Runtime

    passes = []
    open_encoder = Runtime.encoder

    def counting(*args, **options):
        encode = open_encoder(*args, **options)
        return lambda rows: passes.append(rows) or encode(rows)

    monkeypatch.setattr(Runtime, "encoder", counting)
    return passes


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(command, port, **options):
    """Run a server until the block ends, and give its address once it listens."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        try:
            deadline = time.monotonic() + 300
            while not _listens(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise AssertionError(log.read())
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def worker_processes(parent):
    """The processes of `tag --workers`."""
    found = []
    for child in psutil.Process(parent).children():
        with suppress(psutil.Error):
            found += [child] * ("--multiprocessing-fork" in child.cmdline())
    return found


class Node(subprocess.Popen):
    def kill_all(self):
        """As a power cut would: the launcher's worker has a session of its own."""
        with suppress(psutil.NoSuchProcess):
            for process in [*psutil.Process(self.pid).children(recursive=True), psutil.Process(self.pid)]:
                process.kill()


@contextmanager
def torchrun(*command):
    """Two nodes of one process each, on 127.0.0.1."""
    flags = ["--nnodes=2", "--master-addr=127.0.0.1", f"--master-port={free_port()}", "--local-addr=127.0.0.1"]
    launch = [sys.executable, "-m", "torch.distributed.run", *flags]
    options = {"env": os.environ | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}}
    nodes = [Node([*launch, f"--node-rank={n}", *map(str, command)], **options) for n in range(2)]
    try:
        yield nodes
    finally:
        for node in nodes:
            node.kill_all()
            node.wait()


def fifty_documents():
    """Rows to learn by heart: each has two present phrases, and an absent one that only its nouns give away."""
    nouns = _NOUNS["kitchen"][:8]
    return [
        {
            "text": f"On {first} sauce and {second}.",
            "keyphrases": [f"{first} sauce", second, _TASKS[nouns.index(first) % len(_TASKS)]],
        }
        for first, second in itertools.islice(itertools.permutations(nouns, 2), 50)
    ]
