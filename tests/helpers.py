"""Texts written for the tests, and small functions that several test files use."""

import itertools
import json
from pathlib import Path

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


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def phrases(result):
    return [keyphrase["keyphrase"] for keyphrase in result]


def mentions(document, spans):
    fields = {"text": document} if isinstance(document, str) else document
    return [fields[span["field"]][span["start"] : span["end"]] for span in spans]
