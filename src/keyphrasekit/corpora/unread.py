"""Find running text that a record keeps under a key which is not read."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from keyphrasekit.corpora.columns import plain
from keyphrasekit.text.function_words import is_function_word

_NAMED_AS_TEXT = re.compile(r"abstr|summar|descri|r[eé]sum|synops|snippet|paragraph|passage|\b(?:text|body|content)\b")
_ABOUT_THE_DOCUMENT = re.compile(
    r"author|affil|address|editor|citation|cited|journal|source|public|publish|venue|conference|series|title|fund"
    r"|sponsor|grant|referen|licen[cs]e|copyright|rights|\bnotes?\b|keyword|keyphrase|terms|subject|categor|type"
    r"|url|link|extra|reason|criteri|query"
)
_SENTENCE = 8  # words


def unread_text(record: Mapping[str, Any], read: Collection[str | None]) -> str | None:
    """The first such key, with dots for one that lies within others."""
    leaves = (leaf for key, value in record.items() if key not in read for leaf in _leaves(key, value))
    return next((key for key, text in leaves if _is_running_text(plain(key), text)), None)


def unread_problem(place: str, key: str, title: str | None) -> str:
    """What to say of it."""
    alone = f", or --text-field {title!r} to tag the titles alone" if title else ""
    return f"{place}: {key!r} holds text that would go unread: pass --text-field {key!r}{alone}"


def nested_text(record: Mapping[str, Any], key: str) -> str | None:
    """The strings under a key such as `metadata.abstract`, as paragraphs, if the record has any."""
    leaves = (leaf for name, value in record.items() if key.startswith(name) for leaf in _leaves(name, value))
    texts = [text for name, text in leaves if name == key]
    return "\n\n".join(texts) if texts else None


def _leaves(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(key, item)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _leaves(f"{key}.{name}", item)


def _is_running_text(key: str, text: str) -> bool:
    """Names, addresses and citations are long too, but are mostly capitalised."""
    name = key.rpartition(".")[2]
    if re.fullmatch(r"abstracts?", name):
        return bool(text.strip())
    if _ABOUT_THE_DOCUMENT.search(key):
        return False
    words = text[:2_000].split()
    if not re.search("[a-z]", text[:2_000], re.I):  # as in Chinese, which has no spaces
        return sum(map(str.isalpha, text[:2_000])) > (10 if _NAMED_AS_TEXT.search(name) else 50)
    if _NAMED_AS_TEXT.search(name):
        return len(words) > 1
    has_grammar = any(map(is_function_word, words)) or len(words) > 3 * _SENTENCE
    return len(words) >= _SENTENCE and has_grammar and 2 * sum(word[0].islower() for word in words) > len(words)
