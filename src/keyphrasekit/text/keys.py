"""The product key, which merges the mentions that a reader would call one phrase.

It folds NFKC, case, plurals, possessives, and hyphen against space. It does not stem, so policy is not police.
The papers' key is in `protocol`.
"""

import unicodedata
from functools import lru_cache

import regex

from keyphrasekit.text.porter import stem
from keyphrasekit.text.tokens import Token, tokenize

Key = tuple[str, ...]
PART = regex.compile(r"[^-‐‑–/\s]+")

_IRREGULAR = {
    "appendices": "appendix", "automata": "automaton", "bacteria": "bacterium", "children": "child",
    "corpora": "corpus", "crises": "crisis", "criteria": "criterion", "curricula": "curriculum",
    "diagnoses": "diagnosis", "feet": "foot", "fungi": "fungus", "halves": "half", "indices": "index",
    "knives": "knife", "loci": "locus", "matrices": "matrix", "maxima": "maximum", "men": "man", "mice": "mouse",
    "minima": "minimum", "nuclei": "nucleus", "phenomena": "phenomenon", "polyhedra": "polyhedron",
    "quizzes": "quiz", "radii": "radius", "schemata": "schema", "spectra": "spectrum", "stimuli": "stimulus",
    "teeth": "tooth", "thesauri": "thesaurus", "vertices": "vertex", "wives": "wife", "wolves": "wolf",
    "women": "woman",
}  # fmt: skip
# Singular already, though they end in s. Their plurals add "es".
_ENDS_IN_S = frozenset(
    "aids alias atlas bias bus campus canvas census chaos consensus corpus ethics fetus focus gas https lens news "
    "physics economics politics series sinus species status virus coronavirus".split()
)
_PLURAL_AFTER_I_OR_U = frozenset("apis cpus emojis gpus guis gurus kpis menus skis taxis tpus uris wikis".split())
_ENDINGS = (
    ("yses", "ysis"), ("theses", "thesis"), ("sses", "ss"), ("shes", "sh"), ("ches", "ch"), ("xes", "x"),
    ("ies", "y"), ("oes", "o"), ("ss", "ss"), ("us", "us"), ("is", "is"), ("s", ""),
    ("che", "ch"), ("ie", "y"), ("oe", "o"),  # so that cache meets caches, and movie meets movies
)  # fmt: skip


def fold(text: str) -> str:
    """NFKC and case folding, with straight apostrophes and no soft hyphens."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("\u00ad", "")


@lru_cache(maxsize=25_000)
def word_key(word: str) -> str:
    """The product key of a word without hyphens. Case matters only to tell `CNNs` from `HTTPS`."""
    folded = fold(word)
    if folded in _IRREGULAR:
        return _IRREGULAR[folded]
    if folded in _ENDS_IN_S or (word.endswith("S") and len(word) <= 4):
        return folded
    if folded in _PLURAL_AFTER_I_OR_U or (len(word) > 2 and word.endswith("s") and word[:-1].isupper()):
        return folded[:-1]
    if folded.endswith("es") and folded[:-2] in _ENDS_IN_S:
        return folded[:-2]
    if len(folded) > 3:
        for ending, replacement in _ENDINGS:
            if folded.endswith(ending):
                return folded.removesuffix(ending) + replacement
    return folded


def token_parts(token: Token) -> list[Token]:
    """The pieces of a token that carry a key: a compound's words, and nothing for a possessive."""
    if token.kind == "possessive":
        return []
    if token.kind != "word" or token.text.isalnum():
        return [token]
    return [
        Token(part.group(), token.start + part.start(), token.start + part.end(), "word")
        for part in PART.finditer(token.text)
    ]


def phrase_parts(phrase: str) -> list[str]:
    """The pieces of a phrase that carry a key."""
    return [part.text for token in tokenize(phrase) for part in token_parts(token)]


def product_key(phrase: str) -> Key:
    """The key under which a phrase's mentions are merged for users."""
    return tuple(word_key(part) for part in phrase_parts(phrase))


@lru_cache(maxsize=25_000)
def stem_key(key: Key) -> Key:
    """A product key with its words stemmed. It joins cluster and clustering, but not HTTP and HTTPS, or two numbers."""
    return tuple(stem(word) if word.isalpha() and not word.endswith("s") else word for word in key)


@lru_cache(maxsize=10_000)
def parts_of(key: Key) -> frozenset[Key]:
    """Every shorter unbroken run of a key's words."""
    return frozenset(key[start : start + size] for size in range(1, len(key)) for start in range(len(key) - size + 1))
