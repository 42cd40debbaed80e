"""English function words. General stop lists will not do: they hold "computer" and "system"."""

from collections.abc import Sequence

from keyphrasekit.text.keys import fold

FUNCTION_WORDS = frozenset(
    """a about above across after against all along also although am among amongst an and another any are aren't
    around as at be because been before behind being below beneath beside besides between beyond both but by can
    can't cannot could despite did didn't do does doesn't doing don't during each e.g. either else etc even ever every
    few for from furthermore had has have having he hence her here hers herself him himself his how however i i.e. if
    in into is isn't it its itself just many may me might more moreover most much must my myself neither no nor not of
    off on once only onto or other others our ours ourselves out over own per same several shall she should since so
    some such than that the their theirs them themselves then there thereby therefore these they this those though
    through throughout thus to too toward towards under unless until up upon us using versus very via vs vs. was we
    were what when where whereas whether which while who whom whose why will with within without won't would yet you
    your yours""".split()
)
# Terms that begin with a function word's spelling.
_FIXED_STARTS = frozenset(
    [("a", "posteriori"), ("a", "priori"), ("in", "silico"), ("in", "situ"), ("in", "vitro"), ("in", "vivo")]
)


def is_function_word(word: str) -> bool:
    """Short words in capitals are taken for acronyms (IT, WHO, US), except those that shouted titles are full of."""
    folded = fold(word)
    if 1 < len(word) <= 3 and word.isupper():
        return folded in {"an", "and", "by", "for", "in", "of", "on", "the", "to"}
    return folded in FUNCTION_WORDS


def has_function_edge(words: Sequence[str]) -> bool:
    """Whether a phrase starts or ends with a function word. "in vivo" and "vitamin A" do not."""
    starts = is_function_word(words[0]) and tuple(fold(word) for word in words[:2]) not in _FIXED_STARTS
    ends = is_function_word(words[-1]) and not (len(words) > 1 and words[-1] in ("A", "I"))
    return starts or ends
