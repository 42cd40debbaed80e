import json
import runpy
import shutil
import subprocess
import sys

import pytest

from helpers import ROOT
from keyphrasekit import metric_path, score

BELOW_CUT = {"keyphrase": "x", "below_cut": True}
INPUTS = {
    "predictions": [
        ["neural networks", {"keyphrase": "Trees"}, "ai"],
        [BELOW_CUT],
        ["graph"],
    ],
    "references": [["neural network", ["artificial intelligence", "AI"]], ["x"], []],
    "documents": [{"title": "Neural networks", "text": "and trees"}, "x", "graph"],
}


@pytest.fixture
def metric():
    import evaluate

    return evaluate.load(metric_path())


def test_the_copies_of_the_scorer_are_current():
    for path, code in runpy.run_path(str(ROOT / "metrics/sync.py"))["copies"]().items():
        assert path.read_text(encoding="utf-8") == code, "run python metrics/sync.py"


@pytest.mark.parametrize("protocol", ["kpgen", "pke", "micro", "openkp"])
def test_the_metric_equals_the_package(metric, protocol):
    options = {"k": [1, "M", "O"], "protocol": protocol, "tokenize": "none"}
    assert metric.compute(**INPUTS, **options) == score(**INPUTS, **options)
    plain = {name: INPUTS[name] for name in ("predictions", "references")}
    assert metric.compute(**plain) == score(**plain)


def test_add_and_add_batch(metric):
    metric.add(**{name[:-1]: column[0] for name, column in INPUTS.items()})
    metric.add(**{name: column[1] for name, column in INPUTS.items()})
    metric.add_batch(**{name: column[2:] for name, column in INPUTS.items()})
    assert metric.compute() == score(**INPUTS)


def test_an_old_datasets_is_named(metric, monkeypatch):
    monkeypatch.delattr("datasets.List")
    with pytest.raises(ImportError, match="datasets 4 or later"):
        type(metric)()


def test_every_row_is_checked(metric):
    with pytest.raises(TypeError, match=r"predictions\[1\] is str"):
        metric.compute(predictions=[["a"], "abc"], references=[["a"], ["a"]])
    with pytest.raises(ValueError, match="1 documents"):
        metric.compute(**INPUTS | {"documents": ["x"]})


def test_the_metric_loads_where_the_package_cannot_be_imported(tmp_path):
    shutil.copytree(metric_path(), tmp_path / "keyphrase_metrics")
    code = (
        "import json, sys; sys.modules['keyphrasekit'] = None; import evaluate;"
        f"print(json.dumps(evaluate.load('./keyphrase_metrics').compute(**{INPUTS!r})))"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == score(**INPUTS)
