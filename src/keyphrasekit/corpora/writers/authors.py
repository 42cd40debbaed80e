"""Authors' names as reference managers need them: one by one, and as "Surname, Given names"."""

from typing import Any

import regex

_INITIALS = r"(?:\p{Lu}\.?[- ]?){1,4}"
_SURNAME_FIRST = regex.compile(rf"(?P<surname>[^,]*?\p{{L}}{{2}}[^,]*?) (?P<given>{_INITIALS})")
_PARTICLE = r"(?:(?:van|von|der|den|de|del|della|di|da|dos|du|la|le|ter|bin|al|el) )*"
_GIVEN_FIRST = regex.compile(rf"(?P<given>.+?) (?P<surname>{_PARTICLE}\S+)")
_ORGANISATION = regex.compile(
    r"(?i)\b(?:agency|association|cent(?:er|re)|collaborat\w+|commi(?:ssion|ttee)|consortium|council|department|group"
    r"|institute|investigators|ministry|network|office|organi[sz]ation|society|team|university)\b"
)


def author_names(value: Any) -> list[str]:
    """From a list, or from a string with semicolons, bars, `and`s or commas. An organisation has no comma."""
    names = map(_of_object, value) if isinstance(value, list) else _split(str(value))
    bare = (regex.sub(r"\s*\(\d+\)$", "", " ".join(name.split())) for name in names)  # Scopus adds their ids
    return [_surname_first(name) for name in bare if name and not regex.fullmatch(r"et al\.?|\.\.\.|…|\[No .*\]", name)]


def _of_object(author: Any) -> str:
    """As Crossref, CSL and OpenAlex give one."""
    if not isinstance(author, dict):
        return str(author or "")
    if author.get("family"):
        parts = (("non-dropping-particle", "family"), ("given", "dropping-particle"))
        return ", ".join(" ".join(str(author[key]) for key in keys if author.get(key)) for keys in parts)
    return _of_object(next(filter(None, map(author.get, ("author", "display_name", "name", "literal"))), ""))


def _split(text: str) -> list[str]:
    if regex.search("[;|]", text):
        return regex.split("[;|]", text)
    if _ORGANISATION.search(text) and "," not in text:
        return [text]
    names = []
    for group in regex.split(r",? (?:and|&) ", text):
        parts = [part.strip() for part in group.split(",") if part.strip()]
        has_own_initials = any(_SURNAME_FIRST.fullmatch(part) for part in parts[::2])
        are_pairs = all(regex.fullmatch(_INITIALS, part) for part in parts[1::2]) or not all(" " in p for p in parts)
        if len(parts) % 2 == 0 and are_pairs and not has_own_initials:  # as in "Doe, J., Roe, R."
            parts = [f"{surname}, {given}" for surname, given in zip(parts[::2], parts[1::2], strict=True)]
        names += parts
    return names


def _surname_first(name: str) -> str:
    if "," in name:
        return regex.sub(r"\s*,\s*", ", ", name).strip(", ")
    found = _SURNAME_FIRST.fullmatch(name) or _GIVEN_FIRST.fullmatch(name)
    return f"{found['surname']}, {found['given']}" if found and not _ORGANISATION.search(name) else name
