"""One short file a language. `base` says what a file may hold, and serves every language that has none."""

from functools import cache

from keyphrasekit.text.languages.arabic import Arabic
from keyphrasekit.text.languages.base import Language
from keyphrasekit.text.languages.english import English
from keyphrasekit.text.languages.french import French
from keyphrasekit.text.languages.german import German
from keyphrasekit.text.languages.italian import Italian
from keyphrasekit.text.languages.portuguese import Portuguese
from keyphrasekit.text.languages.russian import Russian
from keyphrasekit.text.languages.spanish import Spanish
from keyphrasekit.text.languages.unspaced import Chinese, Japanese, Thai, Unspaced

LISTED: dict[str, type[Language]] = {
    "ar": Arabic, "de": German, "en": English, "es": Spanish, "fr": French, "it": Italian, "ja": Japanese,
    "km": Unspaced, "lo": Unspaced, "my": Unspaced, "pt": Portuguese, "ru": Russian, "th": Thai, "zh": Chinese,
}  # fmt: skip


@cache
def language_of(code: str) -> Language:
    """The one object for an ISO 639-1 code."""
    return LISTED.get(code, Language)(code)


ENGLISH = language_of("en")
