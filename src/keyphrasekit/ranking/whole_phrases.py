"""Make a phrase from the text one that a person would give: no verb, and no piece of a name or a compound."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.candidates import Mention, mention_key
from keyphrasekit.text.keys import Key
from keyphrasekit.text.parts_of_speech import is_common_word, is_proper, usual_class
from keyphrasekit.text.phrases import Phrase
from keyphrasekit.text.words import Word

_SHORT = 90  # tokens. In so short a text, the models take single words for subjects too readily
_LONGEST_COMPOUND = 4
_ARTICLES = ("a", "an", "the")
_VERBS = ("infinitive", "verb")
_BEFORE_A_VERB = frozenset("can cannot could he i may might must she should they we will would you".split())
_OFTEN_BEFORE_A_VERB = frozenset("are be been is to was were".split())


def whole_phrase(phrase: Phrase, analysis: Analysis, compounds: bool = True) -> Phrase | None:
    """The phrase itself, or the name or compound that it is only a piece of, or None if it is only ever a verb."""
    mentions = analysis.ngrams.get(phrase.key)
    if not (analysis.english and mentions and phrase.spans):
        return phrase
    if all(_is_verbal(mention, analysis) for mention in mentions):
        return None
    names = analysis.names
    named = [Mention(names.get(m.start, m).start, names.get(m.end - 1, m).end) for m in mentions]
    if set(named).isdisjoint(mentions):
        whole = named[0]
    elif full_name := _full_name(mentions, analysis):
        whole = full_name
    elif compounds and all(end - start == 1 for start, end in mentions):
        whole = _compound(mentions, analysis)
    else:
        return phrase
    return analysis.phrase(mention_key(analysis.words, whole)) or phrase


def _full_name(mentions: Sequence[Mention], analysis: Analysis) -> Mention | None:
    """The one name of two proper nouns that a lone capitalised word is short for. In a list of places, none is."""
    words = analysis.words
    if not all(end - start == 1 and words[start].text.istitle() for start, end in mentions):
        return None
    full = {}
    for start, _ in mentions:
        name = analysis.names.get(start)
        for pair in (Mention(start - 1, start + 1), Mention(start, start + 2)):
            if name and 0 < name.start <= pair.start and name.end == pair.end and _is_person(pair, words):
                full[mention_key(words, pair)] = pair
    return next(iter(full.values())) if len(full) == 1 else None


def _is_person(pair: Mention, words: Sequence[Word]) -> bool:
    """A title such as "President" may come before, but no third proper noun, and prose goes on after."""
    before, *own = (word.text.istitle() and is_proper(word.text) for word in words[pair.start - 1 : pair.end])
    return all(own) and not before and not any(word.text[0].isupper() for word in words[pair.end : pair.end + 1])


def _is_verbal(mention: Mention, analysis: Analysis) -> bool:
    """Whether it starts with a verb, or ends with a verb or an adverb."""
    words = analysis.words
    first = words[mention.start].text
    last = words[mention.end - 1].text
    before = words[mention.start - 1].text.lower() if mention.start else ""
    is_cued = before in _BEFORE_A_VERB or (before in _OFTEN_BEFORE_A_VERB and usual_class(first) in _VERBS)
    if is_cued and first.islower() and not first.endswith("ing"):
        return True
    if last.endswith(("ed", "ify", "ise", "ize", "ly")):
        return usual_class(last) in (*_VERBS, "other")
    return _is_headline_verb(mention.end - 1, analysis)


def _is_headline_verb(place: int, analysis: Analysis) -> bool:
    """A headline says "votes" where its story says "voted"."""
    word = analysis.words[place]
    if not (0 < place < analysis.title_length - 1 and word.text.endswith("s")):
        return False
    forms = [other for other in analysis.words[analysis.title_length :] if other.stem == word.stem]
    return bool(forms) and all(other.text.endswith("ed") for other in forms)


def _compound(mentions: Sequence[Mention], analysis: Analysis) -> Mention:
    """Grow a single word by the neighbours that it has again and again, or in a short text by those it mostly has."""
    total = len(mentions)
    least = total // 2 + 1 if len(analysis.words) <= _SHORT else max(2, total)
    whole = mentions[0]
    for _ in range(_LONGEST_COMPOUND - 1):
        grown: defaultdict[Key, list[Mention]] = defaultdict(list)
        for mention in mentions:
            for longer in _longer(mention, analysis, is_repeated=total > 1):
                grown[mention_key(analysis.words, longer)].append(longer)
        mentions = max(grown.values(), key=len, default=[])
        if len(mentions) < least:
            break
        whole = mentions[0]
    return whole


def _longer(mention: Mention, analysis: Analysis, is_repeated: bool) -> Iterator[Mention]:
    """The mention with the word after it, or before it. Once is enough for a noun, while other words must recur."""
    words = analysis.words
    start, end = mention

    def class_at(place: int) -> str:
        word = words[place] if 0 <= place < len(words) else None
        if not (word and word.content and word.letters and word.sentence == words[start].sentence):
            return "other"
        if place and words[place - 1].text.lower() in _BEFORE_A_VERB:
            return "other"
        if word.text[0].isupper() and place > analysis.title_length and words[place - 1].sentence == word.sentence:
            return "noun"
        return "other" if word.text.endswith("ed") or _is_headline_verb(place, analysis) else usual_class(word.text)

    if (after := class_at(end)) != "other":
        text = words[end].text
        is_gerund = text.endswith("ing") and (is_repeated or not _has_object(end, words))
        # A rare word's class is a guess. After a singular, as in "password reset", a verb would end in s.
        is_no_verb = after == "infinitive" and not is_common_word(text) and not words[end - 1].text.endswith("s")
        is_noun = after == "noun" and (is_repeated or not _may_take_object(end, words))
        if is_noun or is_gerund or is_no_verb or (after in _VERBS and is_repeated):
            yield Mention(start, end + 1)
    before = class_at(start - 1)
    if (before == "noun" and (is_repeated or not words[start].text.isupper())) or (
        before != "other" and (is_repeated or "-" in words[start - 1].text)
    ):
        yield Mention(start - 1, end)


def _has_object(place: int, words: Sequence[Word]) -> bool:
    """As in "drivers holding phones", unlike in "spam filtering for mail"."""
    return place + 1 < len(words) and (words[place + 1].content or words[place + 1].text in _ARTICLES)


def _may_take_object(place: int, words: Sequence[Word]) -> bool:
    """A word before a name or an article may well be a verb, as in "the police use HTTP"."""
    following = words[place + 1].text if place + 1 < len(words) else ""
    return words[place].text.islower() and (following[:1].isupper() or following in _ARTICLES)
