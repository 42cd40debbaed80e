"""Learners that users bring: a function, a file of predictions, or a generator."""

import hashlib
import importlib
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from keyphrasekit.corpora.predictions import read_predictions_by_id
from keyphrasekit.ensemble.configuration import Member
from keyphrasekit.errors import InputError, first_line
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.sources.beams.generator import Generator
from keyphrasekit.sources.beams.votes import evidence_ranking
from keyphrasekit.sources.learners.inputs import Learner, LearnerInput
from keyphrasekit.store.files import bundled, cache_folder
from keyphrasekit.text.candidates import Scores
from keyphrasekit.text.function_words import has_function_edge

_FUNCTION = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")
_FORMS = "package:function, NAME=package:function, NAME=predictions.jsonl, generator or NAME=GENERATOR_FOLDER"


class Entry(NamedTuple):
    """A learner. One with weights has a `folder` to save with the ensemble, and a file can check that it has ids."""

    member: Member
    learner: Learner
    folder: Path | None = None
    check_ids: Callable[[Sequence[object]], None] | None = None


def open_learner(given: str, runtime: Runtime) -> Entry:
    """The learner that a `--learner` names."""
    name, equals, source = (part.strip() for part in given.partition("="))
    if not equals:
        source = name
        name = re.split("[:.]", source)[-1]
    if not re.fullmatch(r"[\w-]+", name):
        raise InputError(f"the learner {given!r} needs a name of letters, digits and hyphens: write {_FORMS}")
    if source == "generator" and not (equals and Path(source).is_dir()):
        return generator_learner(name, bundled("models/generator"), runtime)
    if equals and Path(source).is_dir():
        return generator_learner(name, Path(source), runtime)
    if equals and Path(source).exists():
        return predictions_learner(name, source)
    if _FUNCTION.fullmatch(source):
        return function_learner(name, source)
    raise InputError(f"the learner {given!r} names no file, folder or function: write {_FORMS}")


def function_learner(name: str, source: str) -> Entry:
    """A function that takes the title and text as one string, and gives phrases, best first."""
    function = _import(source)

    def learner(doc: LearnerInput) -> Scores:
        document = doc.analysis.document
        try:
            phrases = _phrases(function("\n\n".join(filter(None, [document.title, document.text]))))
        except Exception as error:
            where = "a document" if document.id is None else f"document {document.id}"
            reason = f"{type(error).__name__}: {first_line(error)}"
            raise InputError(f"the learner {source} failed on {where} ({reason})") from error
        return _in_text(doc, phrases)

    return Entry(Member(name, "function", source), learner)


def predictions_learner(name: str, source: str) -> Entry:
    """Another tool's output, matched to documents by id."""
    predictions = read_predictions_by_id(source)

    def check_ids(ids: Sequence[object]) -> None:
        for identifier, times in Counter(map(str, ids)).items():
            if identifier not in predictions:
                raise InputError(f"{source} has no predictions for the document with id {identifier}")
            if times > 1:
                raise InputError(f"{times} documents have the id {identifier}, so {source} cannot be matched to them")

    def learner(doc: LearnerInput) -> Scores:
        check_ids([doc.analysis.document.id])
        return _in_text(doc, predictions[str(doc.analysis.document.id)])

    return Entry(Member(name, "predictions"), learner, check_ids=check_ids)


def generator_learner(name: str, folder: Path, runtime: Runtime, **hub: Any) -> Entry:
    """The present phrases of a generator's beams. Its ranker would only repeat the heads."""
    generator = Generator(folder, runtime, **hub)

    def learner(doc: LearnerInput) -> Scores:
        [(_, beams)] = generator.decode([doc.analysis], generator.settings.search)
        ranked = evidence_ranking(generator.read(doc.analysis, beams), generator.settings.evidence)
        return _in_text(doc, (phrase["keyphrase"] for phrase in ranked))

    return Entry(Member(name, "generator"), learner, folder)


def approval(source: str) -> Path:
    """A file that exists once this user has fitted an ensemble with that function.

    A config can come from anyone, and could name `os:system`, so it alone is never enough to call a function.
    """
    return cache_folder() / "learners" / hashlib.sha256(source.encode()).hexdigest()


def _import(source: str) -> Callable[[str], Any]:
    module, _, attribute = source.partition(":")
    place = len(sys.path)
    sys.path.append(str(Path.cwd()))  # a console script does not look in the working directory
    try:
        importlib.invalidate_caches()
        function: Callable[[str], Any] = attrgetter(attribute)(importlib.import_module(module))
    except Exception as error:
        raise InputError(f"cannot import the learner {source}: {first_line(error)}") from error
    finally:
        if sys.path[place:] == [str(Path.cwd())]:  # unless the module has changed the path itself
            sys.path.pop()
    if not callable(function):
        raise InputError(f"the learner {source} is not a function")
    return function


def _phrases(result: Any) -> list[str]:
    """From strings, (phrase, score) pairs or a pipeline's dicts, in their order, or from a dict of scores."""
    if isinstance(result, Mapping):
        result = sorted(result, key=lambda phrase: -result[phrase])
    if isinstance(result, (str, bytes, set, frozenset)) or not isinstance(result, Iterable):
        raise TypeError(f"it gave {type(result).__name__}, not a list of phrases")
    items = (item["keyphrase"] if isinstance(item, Mapping) else item for item in result)
    phrases = [item[0] if isinstance(item, (tuple, list)) else item for item in items]
    if not all(isinstance(phrase, str) for phrase in phrases):
        raise TypeError("it gave a phrase that is not a string")
    return phrases


def _in_text(doc: LearnerInput, phrases: Iterable[str]) -> Scores:
    """Those of the phrases that stand in the text, with scores that keep their order."""
    keys = (doc.analysis.product.key(p) for p in phrases if p.strip() and not has_function_edge(p.split()))
    return {key: -rank for rank, key in enumerate(dict.fromkeys(keys)) if doc.analysis.phrase(key)}
