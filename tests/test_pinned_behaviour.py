"""What the shipped models and the ranker's features give. A change that moves these figures must mean to."""

import itertools
import json
import shutil

import pytest

from helpers import SAMPLES
from keyphrasekit import load, score
from keyphrasekit.sources.beams.votes import RawBeam
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document


@pytest.mark.parametrize("version", [1, 3])
def test_every_ranker_feature_keeps_its_value(tmp_path, version):
    pinned = json.loads((SAMPLES / f"ranker-features-v{version}.json").read_text())
    folder = shutil.copytree(SAMPLES / "generator-v1", tmp_path / "model")
    shutil.copytree(SAMPLES / f"ranker-v{version}", folder / "ranker")
    model = load(model=folder, preset="best", device="cpu").model
    analysis = Analysis(Document(pinned["text"], pinned["title"]))
    beams = model.generator.read(analysis, [[RawBeam(*beam) for beam in pinned["beams"]]])
    features = model.ranker.features(analysis, beams)
    rows = {candidate.phrase.text: row for candidate, row in zip(features.candidates, features.rows, strict=True)}
    assert sorted(rows) == pinned["candidates"]
    for phrase, expected in pinned["features"].items():
        assert {name: rows[phrase][name] for name in expected} == pytest.approx(expected, abs=2e-3), phrase
    covered = {name for row in pinned["features"].values() for name, value in row.items() if value}
    assert covered >= set(model.ranker.settings.features)


@pytest.mark.shipped
@pytest.mark.parametrize(
    ("name", "preset", "present", "absent"),
    [
        ("shipped", "balanced", 0.398, 0.116),
        ("shipped", "fast", 0.397, 0.102),
        ("extractor", "balanced", 0.377, 0.0),
        ("extractor", "fast", 0.338, 0.0),
    ],
)
def test_quality_holds_on_a_fixed_sample(request, shared, name, preset, present, absent):
    """One hit more or less among 80 documents moves F1@5 by about 0.003, and int8 rounding differs by processor."""
    documents = []
    for corpus in ("acm", "fields"):
        with (shared / "data" / corpus / "validation.jsonl").open(encoding="utf-8") as lines:
            documents += map(json.loads, itertools.islice(lines, 40))
    found = request.getfixturevalue(name)(documents, preset=preset, min_score=0)
    scores = score(found, [document["keyphrases"] for document in documents], documents, k=[5])
    assert scores["present_f1@5"] > present - 0.015
    assert scores["absent_f1@5"] > absent - 0.015
