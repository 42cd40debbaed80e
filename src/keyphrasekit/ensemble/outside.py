"""Learners that users bring: a function, a file of predictions, or a generator."""

from __future__ import annotations

import hashlib
import importlib
import inspect
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from keyphrasekit.corpora.predictions import read_predictions_by_id
from keyphrasekit.ensemble.configuration import Member
from keyphrasekit.errors import InputError, first_line
from keyphrasekit.runtime.backends import load_backend
from keyphrasekit.sources.beams.decoding import decode
from keyphrasekit.sources.beams.model import KeyphraseGenerator
from keyphrasekit.sources.beams.phrases import evidence_ranking
from keyphrasekit.sources.learners.context import Context, Learner
from keyphrasekit.store.files import bundled, cache_folder

_FUNCTION = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")
_FORMS = "package:function, NAME=package:function, NAME=predictions.jsonl, generator or NAME=GENERATOR_FOLDER"


class Entry(NamedTuple):
    """A learner, and a hash of all that its predictions depend on (None if they are not worth caching).

    A generator has a `folder` to be saved with the ensemble. A file of predictions can check that it covers some ids.
    """

    member: Member
    learner: Learner
    digest: Callable[[], str] | None
    folder: Path | None = None
    check_ids: Callable[[Sequence[object]], None] | None = None


def open_learner(given: str) -> Entry:
    """The learner that a `--learner` names."""
    name, equals, source = (part.strip() for part in given.partition("="))
    if not equals:
        name, source = re.split("[:.]", name)[-1], name
    if not re.fullmatch(r"[\w-]+", name):
        raise InputError(f"the learner {given!r} needs a name of letters, digits and hyphens: write {_FORMS}")
    if source == "generator" and not (equals and Path(source).is_dir()):
        return generator_learner(name, bundled("models/generator"))
    if equals and Path(source).is_dir():
        return generator_learner(name, Path(source))
    if equals and Path(source).exists():
        return predictions_learner(name, source)
    if _FUNCTION.fullmatch(source):
        return function_learner(name, source)
    raise InputError(f"the learner {given!r} names no file, folder or function: write {_FORMS}")


def function_learner(name: str, source: str) -> Entry:
    """A function that takes the title and text as one string, and gives phrases, best first."""
    function = _import(source)

    def learner(doc: Context) -> list[str]:
        document = doc.analysis.document
        try:
            phrases = _phrases(function("\n\n".join(filter(None, [document.title, document.text]))))
        except Exception as error:
            where = "a document" if document.id is None else f"document {document.id}"
            reason = f"{type(error).__name__}: {first_line(error)}"
            raise InputError(f"the learner {source} failed on {where} ({reason})") from error
        return doc.ground(phrases)

    modules = (sys.modules[source.partition(":")[0]], inspect.getmodule(function))
    files = [Path(file) for module in modules if (file := getattr(module, "__file__", None)) and Path(file).is_file()]
    # A notebook's function has no file to tell a change by, and a file may have changed since it was imported.
    digest = (lambda: source + files_digest(files) + _compiled(getattr(function, "__code__", None))) if files else None
    return Entry(Member(name, "function", source), learner, digest)


def predictions_learner(name: str, source: str) -> Entry:
    """Another tool's output, matched to documents by id."""
    predictions = read_predictions_by_id(source)

    def check_ids(ids: Sequence[object]) -> None:
        for identifier, times in Counter(map(str, ids)).items():
            if identifier not in predictions:
                raise InputError(f"{source} has no predictions for the document with id {identifier}")
            if times > 1:
                raise InputError(f"{times} documents have the id {identifier}, so {source} cannot be matched to them")

    def learner(doc: Context) -> list[str]:
        check_ids([doc.analysis.document.id])
        return doc.ground(predictions[str(doc.analysis.document.id)])

    return Entry(Member(name, "predictions"), learner, None, check_ids=check_ids)


def generator_learner(name: str, folder: Path, device: Any = None, **hub: Any) -> Entry:
    """The present phrases of a generator's beams. Its ranker would only repeat the heads."""
    generator = KeyphraseGenerator(folder, **hub)
    settings, backend = (
        generator.settings,
        cache(lambda: load_backend(generator.to(device or generator.device), "auto")),
    )

    def learner(doc: Context) -> list[str]:
        ((_, readings),) = decode(generator, backend(), [doc.analysis.document], settings.search, batch_size=16)
        return doc.ground(phrase["keyphrase"] for phrase in evidence_ranking(readings, settings.evidence))

    files = sorted(path for path in folder.iterdir() if path.suffix in (".json", ".safetensors"))
    return Entry(Member(name, "generator"), learner, lambda: files_digest(files), folder)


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


def _compiled(code: object) -> str:
    if not inspect.iscode(code):
        return ascii(code)
    return ascii((code.co_code, code.co_names, [_compiled(constant) for constant in code.co_consts]))


def files_digest(files: Iterable[Path]) -> str:
    """Changes whenever one of the files does."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
