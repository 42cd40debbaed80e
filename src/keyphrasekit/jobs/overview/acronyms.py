"""Find what acronyms stand for."""

import re

from keyphrasekit.text.function_words import is_function_word

_BRACKETED = re.compile(r"\(([A-Za-z][\w-]{1,9})\)")
_WORD = re.compile(r"[^\W_]+")


def is_acronym(phrase: str) -> bool:
    """Whether a phrase is one short word with two or more capitals."""
    return len(phrase) <= 10 and " " not in phrase and sum(map(str.isupper, phrase)) > 1


def letters(acronym: str) -> str:
    """An acronym in lower case, without a plural's ending."""
    return "".join(_WORD.findall(acronym.removesuffix("s"))).lower()


def initials(phrase: str) -> set[str]:
    """A phrase's first letters, with and without those of its function words."""
    words = _WORD.findall(phrase.lower())
    return {"".join(w[0] for w in words), "".join(w[0] for w in words if not is_function_word(w))}


def definitions(text: str) -> dict[str, str]:
    """The long form before each acronym in brackets, by the acronym's `letters`."""
    found: dict[str, str] = {}
    for match in _BRACKETED.finditer(text):
        before = re.split(r"[.,;:()]", text[max(0, match.start() - 150) : match.start()])[-1].split()
        if is_acronym(match[1]) and (long := _long_form(letters(match[1]), before)):
            found.setdefault(letters(match[1]), long)
    return found


def _long_form(short: str, words: list[str]) -> str | None:
    """The last words whose initials spell it, or else the fewest that hold its letters in order."""
    endings = [" ".join(words[-n:]) for n in range(1, min(len(words), len(short) + 3) + 1)]
    endings = [
        ending for ending in endings if ending[0].lower() == short[0] and not is_function_word(ending.split()[0])
    ]

    def holds(ending: str) -> bool:
        rest = iter(ending.lower())
        return len(ending.split()) <= len(short) < len(ending) - 2 and all(letter in rest for letter in short)

    return next((e for e in endings if short in initials(e)), None) or next(filter(holds, endings), None)
