"""Write a trained ExHiRD-h to its folder, with its validation scores."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from keyphrasekit.scoring.scores import score
from keyphrasekit.text.document import Document
from keyphrasekit.training.baselines.exhird_words import predict
from keyphrasekit.training.checkpoints import write_json
from keyphrasekit.training.output import ModelKind

EXHIRD = ModelKind("an ExHiRD-h model", "exhird_scores.json", ("model.safetensors",))


def export_exhird(best: Path, validation: Sequence[Document], folder: Path) -> dict[str, Any]:
    """Copy the best weights and their vocabulary, and give the scores of the validation documents."""
    for name in ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(best / name, folder / name)
    texts = [{"title": document.title, "text": document.text} for document in validation]
    scores = score(predict(folder, validation), [document.labels for document in validation], texts, k=[5, "M"])
    write_json(folder / EXHIRD.mark, scores)
    return scores
