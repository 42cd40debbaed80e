"""Documents in, keyphrases out. The pipelines, the command line and the demo all go through this."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from keyphrasekit.ensemble import multilingual
from keyphrasekit.ensemble.extraction import Extraction
from keyphrasekit.ensemble.multilingual import Multilingual, OtherLanguages, is_multilingual
from keyphrasekit.errors import InputError, check_choice
from keyphrasekit.ranking.descriptive import descriptive
from keyphrasekit.ranking.generation import Generation
from keyphrasekit.ranking.indexer import Indexer
from keyphrasekit.ranking.options import ExtractionOptions, GenerationOptions
from keyphrasekit.ranking.routing import by_language
from keyphrasekit.ranking.selection import Ranking, select
from keyphrasekit.ranking.themes import in_sections
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.embeddings import MINILM, opening_embedder
from keyphrasekit.runtime.threads import ordered_map, thread_count
from keyphrasekit.sources.vocabulary.meaning import label_embeddings
from keyphrasekit.store.files import fetch, shipped_model
from keyphrasekit.store.folders import copy_model, files_digest, folder_digest, is_indexer
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Keyphrase
from keyphrasekit.text.inputs import in_shape, read_inputs
from keyphrasekit.text.vocabulary import Vocabulary

SHIPPED = {"generate": "models/generator", "extract": "models/aeke"}


class Tagger:
    """Finds keyphrases. It can be pickled, and used from many threads and after a fork.

    Args:
        method: "generate" gives present and absent phrases. "extract" gives present ones, and is faster.
        model: A folder or a Hub id. By default it is the shipped model for each document's language.
        device: Such as "cpu" or "cuda:0". By default it is a GPU, if torch is installed and can use one.
        backend: "ctranslate2", "transformers" (the reference), or "auto".
        dtype: Of the decoder, on the transformers back end.
        learners: For "extract", the learners of your own that the ensemble was fitted with, such as "NAME=FILE".
        revision: Of a model on the Hub.
        token: For a private model on the Hub.
        cache_dir: Where downloads go.
        options: Defaults for every call, such as `top_k` or `preset`. `docs/pipeline.md` lists them.
    """

    def __init__(
        self,
        method: str = "generate",
        model: str | Path | None = None,
        *,
        device: Any = None,
        backend: str = "auto",
        dtype: Any = "auto",
        learners: Sequence[str] | None = None,
        revision: str | None = None,
        token: str | None = None,
        cache_dir: str | Path | None = None,
        **options: Any,
    ) -> None:
        check_choice("method", method, SHIPPED)
        if learners is not None and method != "extract":
            raise InputError("learners are for the method 'extract'")
        if not isinstance(learners or [], (list, tuple)) or not all(isinstance(one, str) for one in learners or ()):
            raise InputError("learners must be a list of strings such as 'NAME=predictions.jsonl'")
        if method == "extract" and dtype not in ("auto", None):
            raise InputError("dtype cannot be set: encoders follow the preset on a CPU, and use half precision on CUDA")
        self.method = method
        self._options_class = GenerationOptions if method == "generate" else ExtractionOptions
        self._defaults = self._options_class.check(options)
        self._runtime = Runtime.choose(device, backend, dtype)
        self._learners = list(learners or ())
        self._hub = {"token": token, "cache_dir": cache_dir}
        self.folder = (
            shipped_model(SHIPPED[method]) if model is None else fetch(model, revision, **self._hub).absolute()
        )
        # For a pickle. A token stays out of it, and a model on the Hub is pinned to the commit that was loaded.
        self._arguments = {"method": method, "device": device, "backend": backend, "dtype": dtype, "learners": learners}
        if model is not None and Path(model).is_dir():
            self._arguments["model"] = str(self.folder)
        elif model is not None:
            self._arguments |= {"model": model, "revision": self.folder.name, "cache_dir": cache_dir}
        self._models: dict[str, Any] = {}
        self._by_language = model is None
        self._others = OtherLanguages(self._runtime, **self._hub)
        self.model = self._prepare({})[0]

    def __call__(self, inputs: Any, **options: Any) -> Any:
        """Find the keyphrases of one document or of many.

        Args:
            inputs: A string, a dict with `text` and perhaps `title`, or a list or an iterable of those.
            options: These override the ones given at construction.

        Returns:
            A list of keyphrases, best first. A list of documents gives a list of those, and an iterable an iterator.
        """
        model, chosen = self._prepare(options)
        shape, documents = read_inputs(inputs, chosen.max_chars)
        threads = 1 if shape == "one" or self.device != "cpu" else thread_count()
        if chosen.num_workers is not None:
            threads = min(threads, chosen.num_workers)

        def rank_others(analyses: Iterable[Analysis]) -> Iterable[Ranking]:
            return _rank(self._others.model(chosen), chosen, threads, analyses)

        rank = partial(_rank, model, chosen, threads)
        analyses = (Analysis(document, chosen.language) for document in documents)
        rankings = (
            by_language(rank, rank_others, analyses, 2 * chosen.batch_size) if self._by_language else rank(analyses)
        )
        return in_shape(shape, self._results(rankings, chosen, threads))

    def __repr__(self) -> str:
        return f"Tagger({self.method!r}, model={str(self.folder)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle names the model and holds its digest, so a hash of the pickle follows the model and the options."""
        options = dict(sorted(self._defaults.items()))
        if options.get("exclude"):
            options["exclude"] = options["exclude"].entries
        if options.get("vocabulary"):  # a file may be large, so it too is only named
            options["vocabulary"] = options["vocabulary"].source or options["vocabulary"]
        return _unpickle, (self._arguments | options, self._state, version("keyphrasekit"))

    @property
    def vocabulary(self) -> Vocabulary | None:
        """The model's own, or else the one that was given at construction."""
        return self.model.vocabulary if isinstance(self.model, Indexer) else self._defaults.get("vocabulary")

    @property
    def _state(self) -> str:
        given = self._defaults.get("vocabulary")
        return self.digest + (given.digest if given else "")

    @property
    def device(self) -> str:
        """Where the models run."""
        return self._runtime.device

    @cached_property
    def digest(self) -> str:
        """Changes with the model's files, and with those of the learners that were supplied."""
        sources = [Path(learner.partition("=")[2]) for learner in self._learners if "=" in learner]
        folders = [self.folder, *filter(Path.is_dir, sources)]
        folders += [shipped_model(multilingual.FOLDER)] if self._by_language else []
        return files_digest(filter(Path.is_file, sources), salt="".join(map(folder_digest, folders)))

    @property
    def learners(self) -> list[str]:
        """The names of the ensemble's learners. Each is also a `strategy`."""
        return list(self._ensemble().learners)

    @property
    def topic_words(self) -> list[list[str]]:
        """The words that describe each of the ensemble's topics."""
        return [list(words) for words in self._ensemble().topic_model.words]

    def diagnose(self, inputs: Any, strategy: str | None = None) -> Any:
        """Each document's shares of the `topics`, its `difficulty` and `discrimination`, and the learners' `weights`.

        A document that goes to the ensemble for other languages also has that one's `topic_words`.

        Args:
            inputs: One document or many, as for a call.
            strategy: Whose weights to give, if not those of the tagger's own.
        """
        self._ensemble()
        model, chosen = self._prepare({"strategy": strategy} if strategy else {})
        shape, documents = read_inputs(inputs, chosen.max_chars)

        def diagnosis(analysis: Analysis) -> dict[str, Any]:
            if analysis.english or not self._by_language:
                return dict(model.diagnose(analysis, chosen))
            other = self._others.model(chosen)
            return other.diagnose(analysis, chosen) | {"topic_words": list(map(list, other.topic_model.words))}

        return in_shape(shape, (diagnosis(Analysis(document, chosen.language)) for document in documents))

    def beams(self, inputs: Any, **options: Any) -> Any:
        """Everything that the generator writes for each document, before any filter: dicts with `text` and `score`.

        Args:
            inputs: One document or many, as for a call.
            options: As for a call. `ranking`, `preset` and `num_beams` decide which searches are run.
        """
        if not isinstance(self.model, Generation):
            raise AttributeError("only a generator has beams")
        model, chosen = self._prepare(options)
        shape, documents = read_inputs(inputs, chosen.max_chars)
        decoded = model.decode((Analysis(document, chosen.language) for document in documents), chosen)
        return in_shape(shape, ([beam.shown() for beam in own.beams()] for own in decoded))

    def save_pretrained(self, save_directory: str | Path) -> None:
        """Write a folder that is complete in itself, and that `model=` opens."""
        copy_model(self.folder, Path(save_directory))

    def push_to_hub(
        self, repo_id: str, *, private: bool | None = None, token: str | None = None, commit_message: str | None = None
    ) -> str:
        """Publish the model as `OWNER/NAME`, in private unless told otherwise, and give its address."""
        from keyphrasekit.store.publishing import Destination

        return Destination(repo_id, private, token).push(self.folder, commit_message)

    def _prepare(self, options: dict[str, Any]) -> tuple[Any, Any]:
        """The options of a call, and the model in the precision of their preset, with the parts that they need."""
        chosen = self._options_class(**self._defaults | self._options_class.check(options))
        precision = chosen.precision
        if precision not in self._models:
            runtime = replace(self._runtime, precision=precision)
            if is_indexer(self.folder):
                self._models[precision] = Indexer(self.folder, runtime, **self._hub)
            elif is_multilingual(self.folder):
                self._models[precision] = Multilingual(self.folder, runtime, self._learners, **self._hub)
            elif self.method == "generate":
                self._models[precision] = Generation(self.folder, runtime, **self._hub)
            else:
                self._models[precision] = Extraction(self.folder, runtime, self._learners, **self._hub)
        if self._by_language and chosen.language not in ("auto", "en"):
            self._others.model(chosen)
            return self._models[precision], chosen
        self._models[precision].load(chosen)
        has_meanings = chosen.vocabulary and chosen.vocabulary.has_ids and chosen.preset != "fast"
        if chosen.vocabulary and has_meanings and not isinstance(self._models[precision], Multilingual):
            label_embeddings(chosen.vocabulary, opening_embedder())
        return self._models[precision], chosen

    def _ensemble(self) -> Extraction:
        if self.method != "extract" or not isinstance(self.model, Extraction):
            raise AttributeError("only the method 'extract' has learners, topics and a diagnosis")
        return self.model

    @cached_property
    def _knows_other_languages(self) -> bool:
        if isinstance(self.model, Indexer):
            return self.model.settings.base_models["embedder"]["name"] != MINILM[0]
        return self._by_language or isinstance(self.model, Multilingual)

    def _results(self, rankings: Iterable[Ranking], options: Any, threads: int) -> Iterator[list[Keyphrase]]:
        def selected(ranking: Ranking) -> tuple[Ranking, list[Keyphrase]]:
            is_foreign = self._knows_other_languages and not ranking.analysis.english
            return ranking, select(ranking, options, self._others.embedder if is_foreign else None)

        must_warn = not self._knows_other_languages
        embeds = options.vocabulary and options.vocabulary.has_ids
        results = ordered_map(selected, rankings, threads) if embeds else map(selected, rankings)
        for position, (ranking, keyphrases) in enumerate(results):
            if must_warn and not ranking.analysis.english:
                must_warn = False
                name = ranking.analysis.document.id
                warnings.warn(
                    f"document {position if name is None else name} does not look like English, and the model that "
                    "was named is for English: without a model, each document gets one for its language",
                    stacklevel=4,
                )
            yield keyphrases


def _rank(model: Any, options: Any, threads: int, analyses: Iterable[Analysis]) -> Iterable[Ranking]:
    def rank(analyses: Iterable[Analysis]) -> Iterable[Ranking]:
        rankings: Iterable[Ranking] = model.rank(analyses, options, threads)
        return map(descriptive, rankings) if options.style == "descriptive" else rankings

    return in_sections(rank, analyses) if model.takes_sections(options) else rank(analyses)


def _unpickle(arguments: dict[str, Any], digest: str, release: str) -> Tagger:
    """The `release` is there only to change the pickle's hash."""
    tagger = Tagger(**arguments)
    if tagger._state != digest:
        raise InputError(f"{tagger.folder} or its vocabulary has changed since this tagger was pickled: load it again")
    return tagger
