"""Keyphrases for many documents and few labels. Importing this package loads neither torch nor transformers."""

from __future__ import annotations

from typing import Any

from keyphrasekit.corpora.limits import limited
from keyphrasekit.scoring.scores import score
from keyphrasekit.store.files import bundled

__all__ = ["adapt", "fit_ensemble", "metric_path", "pipeline", "score"]
__version__ = "0.1.0"


def pipeline(task: str | None = None, model: Any = None, **options: Any) -> Any:
    """transformers' `pipeline()`, with the tasks "keyphrase-generation" and "keyphrase-extraction" registered.

    `model` is a folder or a Hub id, and the shipped model by default. Other tasks go to transformers unchanged.
    """
    from keyphrasekit.pipelines import create

    return create(task, model, **options)


def adapt(documents: Any, output: Any, **options: Any) -> dict[str, Any]:
    """Fit the generator to the documents in some files, and write it and a report to the folder `output`.

    It does what `keyphrasekit adapt` does, and returns the verdict and the scores. `docs/adapt.md` has the options.
    """
    from keyphrasekit.training.adapt.run import adapt

    with limited(options):
        return adapt(documents, output, **options)


def fit_ensemble(labelled: Any, output: Any, **options: Any) -> dict[str, Any]:
    """Diagnose learners on labelled files, and write an ensemble and its report to the folder `output`.

    It does what `keyphrasekit fit-ensemble` does, and returns the held-out scores. `docs/ensembles.md` has the options.
    """
    from keyphrasekit.training.ensemble.run import fit_ensemble

    with limited(options):
        return fit_ensemble(labelled, output, **options)


def metric_path() -> str:
    """The folder to give to `evaluate.load`."""
    return str(bundled("metrics/keyphrase_metrics"))
