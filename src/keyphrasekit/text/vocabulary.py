"""A controlled vocabulary: its entries, and how a text may word each of them."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from keyphrasekit.errors import InputError
from keyphrasekit.text.keys import fold
from keyphrasekit.text.phrase_index import PhraseIndex

Label = tuple[str, str]  # its text, and its language's code, which may be empty
_QUALIFIER = re.compile(r"\s+(?:\([^()]*\)|<[^<>]*>)$")
# What follows the heading in MeSH's "Asthma/drug therapy/diet therapy" and a catalogue's "Asthma -- History.".
_SUBDIVISION = re.compile(
    r"\s*--[^,]*$|(?:\s*/\s*(?:[a-z&]+ )*(?:[a-z]*(?:y|is|ics|ism|tion|ions|ies|ing|ance|ment|ure|ives|ors|ants|nds)"
    r"|ists|use|effects|control|dosage|blood|urine|fluid|data|methods|drugs|trends|standards|agonists|jurisprudence))+$"
)
_LANGUAGE = re.compile(r"(?:([a-z]{2,3})(?:[-_ ][a-z0-9]{2,8})*)?")
_MOST_PARTS = 4  # of an inverted heading. One with more is a list


class Entry(NamedTuple):
    """A concept. One from a plain list has only its `label`.

    Attributes:
        label: The preferred one, in English if there is one.
        preferred: The preferred label in each language.
        synonyms: Its other labels.
        broader: The `uri` of each concept above it.
    """

    label: str
    uri: str | None = None
    notation: str | None = None
    preferred: tuple[Label, ...] = ()
    synonyms: tuple[Label, ...] = ()
    broader: tuple[str, ...] = ()

    @classmethod
    def of(cls, uri: str, preferred: Sequence[Label], synonyms: Iterable[Label] = (), **others: Any) -> "Entry":
        """The entry with those labels, of which one at least is preferred."""
        label, _ = min(preferred, key=lambda own: (own[1] != "en", own[1] != ""))
        return cls(label, uri, preferred=tuple(preferred), synonyms=tuple(synonyms), **others)

    @property
    def heading(self) -> str:
        """The label without a notation in front, as a class's label often has."""
        return self.heading_in("en")

    def label_in(self, language: str) -> str:
        """The preferred label in that language, if there is one, and else `label`."""
        return next((text for text, code in self.preferred if code == language), self.label)

    def heading_in(self, language: str) -> str:
        """That label without a notation in front."""
        label = self.label_in(language)
        return label.removeprefix(f"{self.notation} ").strip() if self.notation else label


def wordings(label: str) -> list[str]:
    """How a text may say a label, the most natural last: "Diabetes, Type 2" is also "Type 2 Diabetes"."""
    bare = _QUALIFIER.sub("", label)
    parts = bare.split(", ")
    is_inverted = 1 < len(parts) <= _MOST_PARTS and not parts[-1].startswith(("and ", "or "))
    turned = [" ".join(parts), " ".join(reversed(parts))] if is_inverted else []
    return list(dict.fromkeys([label, bare, *turned]))


class Vocabulary:
    """Entries in a fixed order, by whose places everything else refers to them.

    Args:
        entries: Either all have a `uri`, or none has.
        source: The file that they were read from, if any.
        on_disk: Whether its embeddings may be cached.
    """

    def __init__(self, entries: Sequence[Entry], source: Path | None = None, on_disk: bool = True) -> None:
        if not entries:
            raise InputError(
                f"{source} holds no entries" if source else "vocabulary is empty, so nothing could come back"
            )
        self.entries = entries
        self.source = source
        self.on_disk = on_disk
        self.has_ids = entries[0].uri is not None

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.entries, None, self.on_disk)

    @cached_property
    def digest(self) -> str:
        """Changes with any entry."""
        digest = hashlib.sha256()
        for entry in self.entries:
            digest.update(ascii(tuple(entry)).encode())
        return digest.hexdigest()

    @cached_property
    def places(self) -> dict[str, int]:
        """Each `uri`'s place."""
        return {entry.uri: place for place, entry in enumerate(self.entries) if entry.uri}

    @cached_property
    def languages(self) -> list[str]:
        """Those that any preferred label is marked with."""
        return sorted({language for entry in self.entries for _, language in entry.preferred if language})

    def broader(self, place: int) -> list[int]:
        """The entries right above one."""
        return [self.places[uri] for uri in self.entries[place].broader if uri in self.places]

    @cached_property
    def index(self) -> PhraseIndex:
        """Finds the wordings that a text may hold."""
        return PhraseIndex(list(self._meanings))

    def meanings(self, wording: str, language: str) -> list[int]:
        """The entries that one of the index's wordings stands for, in a text of that language.

        An entry with labels in the text's language is not known by its others: in English, German "Gift" is none.
        """
        pairs = self._meanings[wording]
        return list(dict.fromkeys(p for p, code in pairs if code in ("", language) or not self._has(p, language)))

    def _has(self, place: int, language: str) -> bool:
        entry = self.entries[place]
        return any(code == language for _, code in (*entry.preferred, *entry.synonyms))

    def resolve(self, name: str) -> int | None:
        """The entry that an indexer meant by a URI, an id, a notation or a label, such as MeSH's "*Asthma/therapy"."""
        if (uri := name.strip().removeprefix("<").removesuffix(">")) in self.places:
            return self.places[uri]
        bare = name.replace("*", "").strip()
        spellings = (name, bare, bare.removesuffix("."), _SUBDIVISION.sub("", bare))
        found = (self._names.get(fold(" ".join(spelling.split()))) for spelling in spellings)
        return next((place for place in found if place is not None), None)

    @cached_property
    def _meanings(self) -> dict[str, list[tuple[int, str]]]:
        """For each wording, the entries that have it, and in which language."""
        meanings: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        for place, entry in enumerate(self.entries):
            headings = [(entry.heading_in(code), code) for _, code in entry.preferred] or [(entry.heading, "")]
            labels = dict.fromkeys([*headings, *entry.preferred, *entry.synonyms])
            for wording, code in dict.fromkeys((own, code) for label, code in labels for own in wordings(label)):
                meanings[wording].append((place, code))
        return dict(meanings)

    @cached_property
    def _names(self) -> dict[str, int | None]:
        """A preferred label counts before any other name. One that two entries share equally names neither."""
        names: dict[str, int | None] = {}
        for preferred in (False, True):
            own: dict[str, int | None] = {}
            for place, entry in enumerate(self.entries):
                labels = [label for label, _ in (entry.preferred if preferred else entry.synonyms)]
                others = [entry.label] if preferred else [entry.notation, re.split("[/#]", entry.uri or "")[-1]]
                for name in {fold(name) for name in (*labels, *others) if name}:
                    own[name] = None if name in own else place
            names |= own
        return names


@lru_cache(maxsize=8)
def of_entries(entries: tuple[Entry, ...]) -> Vocabulary:
    """A vocabulary that is passed again at each call is keyed and embedded only once."""
    return Vocabulary(entries)


def of_dict(labels: Mapping[Any, Any]) -> Vocabulary:
    """Each id has a label, or a list that starts with the preferred one, or a dict from languages to either."""
    entries = []
    for uri, value in labels.items():
        preferred: list[Label] = []
        synonyms: list[Label] = []
        for language, own in (value if isinstance(value, Mapping) else {"": value}).items():
            if not (tag := _LANGUAGE.fullmatch(str(language).lower())):
                raise InputError(f"vocabulary[{uri!r}] has the key {language!r}, where a language such as 'en' belongs")
            texts = [own] if isinstance(own, str) else own
            if not (isinstance(texts, (list, tuple)) and all(isinstance(text, str) and text.strip() for text in texts)):
                raise InputError(f"vocabulary[{uri!r}] must be a label or a list of labels, not {own!r}")
            preferred += [(text, tag[1] or "") for text in texts[:1]]
            synonyms += [(text, tag[1] or "") for text in texts[1:]]
        if not preferred:
            raise InputError(f"vocabulary[{uri!r}] has no label")
        entries.append(Entry.of(str(uri), preferred, synonyms))
    return of_entries(tuple(entries))
