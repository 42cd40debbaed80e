"""The "keyphrase-extraction" pipeline: AEKE's diagnosis, and then its vote."""

from __future__ import annotations

import heapq
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from keyphrasekit.ensemble.diagnosis import STRATEGIES, Profile, Vector
from keyphrasekit.ensemble.model import KeyphraseEnsemble
from keyphrasekit.ensemble.voting import Rule, Tally
from keyphrasekit.errors import InputError, check_choice
from keyphrasekit.pipelines.base import KeyphrasePipeline, Result
from keyphrasekit.pipelines.inputs import read_inputs
from keyphrasekit.pipelines.options import ExtractionOptions
from keyphrasekit.ranking.tidying import tidy
from keyphrasekit.runtime.devices import one_blas_thread
from keyphrasekit.sources.learners.context import DEPTH, Context
from keyphrasekit.sources.spans.model import Encoder
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document, Keyphrase, as_document
from keyphrasekit.text.language import is_english


class _Poll(NamedTuple):
    doc: Context
    tally: Tally
    weights: Vector
    rule: Rule


class KeyphraseExtractionPipeline(KeyphrasePipeline):
    """Present keyphrases from an ensemble that is weighted for each document. `docs/pipeline.md` lists the options."""

    model_class = KeyphraseEnsemble
    options_class = ExtractionOptions

    def __init__(
        self,
        model: KeyphraseEnsemble,
        task: str = "keyphrase-extraction",
        device: Any = None,
        dtype: Any = "auto",
        learners: Sequence[str] | None = None,
        **options: Any,
    ) -> None:
        if dtype not in ("auto", None):
            raise InputError(
                "dtype cannot be set: the encoders follow the preset on a CPU, and use half precision on CUDA"
            )
        if not isinstance(learners or [], (list, tuple)) or not all(isinstance(given, str) for given in learners or ()):
            raise InputError("learners must be a list of strings such as 'NAME=predictions.jsonl'")
        super().__init__(model, task, device, options)
        self._weigher, self._panel = model.weigher, model.panel(learners or ())
        self._missing = [name for name in self.learners if name not in self._panel.entries]
        if not self._panel.entries:
            raise InputError(self._advice(self._missing[0]))
        self._choose({})
        for name in self._missing:
            warnings.warn(f"{self._advice(name)}. The others vote without it", stacklevel=2)
        # A download or a damaged file shows now, not at the first call.
        preset = self._options.preset
        _ = model.light if preset == "fast" else [encoder.model for encoder in self._encoders(preset).values()]

    def __repr__(self) -> str:
        return f"{type(self).__name__}(model={str(self.model.folder)!r}, learners={len(self.learners)})"

    @property
    def learners(self) -> list[str]:
        """The learners' names. Each is also a `strategy`."""
        return list(self._weigher.learners)

    @property
    def topic_words(self) -> list[list[str]]:
        """The words that describe each topic."""
        return [list(words) for words in self.model.topic_model.words]

    def diagnose(self, inputs: Any, strategy: str | None = None) -> Any:
        """A document's shares of the `topics`, its `difficulty` and `discrimination`, and the learners' `weights`."""
        options = self._choose({"strategy": strategy} if strategy else {})
        shape, documents = read_inputs(inputs, options.max_chars)

        def describe(document: Document) -> dict[str, Any]:
            profile = self._profile(self._context(document, options))
            weights = self._weigher.weights(options.strategy, profile, self._missing).tolist()
            by_name = dict(zip(self.learners, weights, strict=True))
            return profile._asdict() | {"topics": profile.topics.tolist(), "weights": by_name}

        results = map(describe, documents)
        return results if shape == "stream" else list(results) if shape == "list" else next(results)

    def _choose(self, options: dict[str, Any]) -> Any:
        chosen = super()._choose(options)
        check_choice("strategy", chosen.strategy, [*STRATEGIES, *self.learners])
        if chosen.strategy in self._missing:
            raise InputError(self._advice(chosen.strategy))
        return chosen

    def _advice(self, name: str) -> str:
        return (
            f"the learner {name!r} came from a file, so it needs one for these documents: "
            f"pass learners=['{name}=FILE'] (--learner {name}=FILE)"
        )

    def _stream(self, documents: Iterable[Document], options: ExtractionOptions) -> Iterator[Result]:
        for document in documents:
            doc = self._context(document, options)
            fast = options.preset == "fast"
            found = (
                self._without_vote(doc, options) if fast else self._select(self._poll(doc, options.strategy), options)
            )
            yield document, is_english(doc.analysis.words), found

    def _encoders(self, preset: str) -> dict[str, Encoder]:
        return {name: encoder if preset == "best" else encoder.quick for name, encoder in self._panel.encoders.items()}

    def _context(self, document: Document, options: ExtractionOptions) -> Context:
        return Context(Analysis(document), self._encoders(options.preset), self.model.topic_model)

    def _without_vote(self, doc: Context, options: ExtractionOptions) -> list[Keyphrase]:
        scores = self.model.light(doc.analysis, doc.words, doc.ngrams)
        found = [
            Keyphrase(keyphrase=p, score=round(scores[key], 6), present=True, spans=doc.spans[p])
            for key in heapq.nlargest(DEPTH, scores, scores.__getitem__)
            if (p := doc.spell(key))
        ]
        return options.apply(
            doc.analysis, list(tidy(found)), min([self.model.light.cut, *(p["score"] for p in found[:1])])
        )

    def _profile(self, doc: Context) -> Profile:
        return self._weigher.profile(doc.topics, self._panel.vector(doc))

    @one_blas_thread()
    def _poll(self, doc: Context, strategy: str) -> _Poll:
        """Ask the learners that have any weight."""
        profile = self._profile(doc) if strategy in ("adaptive", "paper") else None
        weights = self._weigher.weights(strategy, profile, self._missing)
        entries = zip(map(self._panel.entries.get, self.learners), weights, strict=True)
        tally = Tally([entry.learner(doc) if entry and weight else [] for entry, weight in entries])
        return _Poll(doc, tally, weights, self._weigher.rules[strategy])

    def _select(self, poll: _Poll, options: ExtractionOptions) -> list[Keyphrase]:
        doc, tally, weights, rule = poll
        order, scores = tally.vote(weights, rule.half_rank)
        ranked = zip((tally.phrases[n] for n in order), scores[order].tolist(), strict=True)
        candidates = [Keyphrase(keyphrase=p, score=score, present=True, spans=doc.spans[p]) for p, score in ranked]
        cut = min(rule.cut, scores.max(initial=0) or rule.cut)  # however split the vote, its winner stays
        selected = options.apply(doc.analysis, candidates, float(cut))
        if not options.explain:
            return selected
        key, votes = doc.analysis.product.key, (weights[:, None] * tally.rank_scores(rule.half_rank)).T.tolist()
        by_key, none = dict(zip(map(key, tally.phrases), votes, strict=True)), [0.0] * len(weights)
        explained: list[Any] = [
            {**phrase, "votes": dict(zip(self.learners, by_key.get(key(phrase["keyphrase"]), none), strict=True))}
            for phrase in selected
        ]
        return explained

    # transformers' step-by-step interface, for one document and the options given at construction.

    def preprocess(self, document: Any) -> dict[str, Any]:
        """Analyse a document."""
        return {"doc": self._context(as_document(document, "the document"), self._options)}

    def _forward(self, model_inputs: dict[str, Any]) -> dict[str, Any]:
        if self._options.preset == "fast":
            return model_inputs
        return self._poll(model_inputs["doc"], self._options.strategy)._asdict()

    def postprocess(self, model_outputs: dict[str, Any]) -> list[Keyphrase]:
        """Count the votes, and select."""
        if self._options.preset == "fast":
            return self._without_vote(model_outputs["doc"], self._options)
        return self._select(_Poll(**model_outputs), self._options)
