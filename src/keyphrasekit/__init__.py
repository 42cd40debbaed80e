"""Keyphrases for many documents and few labels. Importing this package loads neither torch nor transformers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from keyphrasekit.corpora.limits import limited
from keyphrasekit.errors import needing_extras
from keyphrasekit.scoring.scores import score
from keyphrasekit.store.files import bundled

if TYPE_CHECKING:
    from keyphrasekit.tagger import Tagger

__all__ = ["adapt", "fit_ensemble", "load", "metric_path", "pipeline", "score"]
__version__ = "0.1.0"


def load(method: str = "generate", model: Any = None, **options: Any) -> Tagger:
    """Load a tagger, which needs neither torch nor transformers.

    Args:
        method: "generate" gives present and absent phrases. "extract" gives present ones, and is faster.
        model: A folder or a Hub id. By default it is the shipped model.
        options: Those of the pipelines, such as `preset="fast"`. `docs/pipeline.md` lists them.

    Example:
        >>> tagger = keyphrasekit.load()
        >>> tagger("We compare naïve Bayes with support vector machines for spam filtering.", top_k=5)
    """
    from keyphrasekit.tagger import Tagger

    return Tagger(method, model, **options)


def pipeline(task: str | None = None, model: Any = None, **options: Any) -> Any:
    """transformers' `pipeline()`, with the tasks "keyphrase-generation" and "keyphrase-extraction" registered.

    `model` is a folder or a Hub id, and the shipped model by default. Other tasks go to transformers unchanged.
    """
    with needing_extras():
        import torch  # noqa: F401  without it, transformers imports, and fails later

        from keyphrasekit.pipelines import create

    return create(task, model, **options)


def adapt(documents: Any, output: Any, **options: Any) -> dict[str, Any]:
    """Fit the generator to the documents in some files, and write it and a report to the folder `output`.

    It does what `keyphrasekit adapt` does, and returns the verdict and the scores. `docs/adapt.md` has the options.
    With a `vocabulary`, it learns to give that vocabulary's subjects instead: see `docs/thesaurus.md`.
    """
    with needing_extras(), limited(options):
        if options.get("vocabulary") is not None:
            from keyphrasekit.training.indexing.run import adapt_to_vocabulary

            return adapt_to_vocabulary(documents, output, **options)
        options.pop("vocabulary", None)
        from keyphrasekit.training.adapt.run import adapt

        return adapt(documents, output, **options)


def fit_ensemble(labelled: Any, output: Any, **options: Any) -> dict[str, Any]:
    """Diagnose learners on labelled files, and write an ensemble and its report to the folder `output`.

    It does what `keyphrasekit fit-ensemble` does, and returns the held-out scores. `docs/ensembles.md` has the options.
    """
    with needing_extras(), limited(options):
        from keyphrasekit.training.ensemble.run import fit_ensemble

        return fit_ensemble(labelled, output, **options)


def metric_path() -> str:
    """The folder to give to `evaluate.load`."""
    return str(bundled("metrics/keyphrase_metrics"))
