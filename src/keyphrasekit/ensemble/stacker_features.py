"""What the stacker reads of each n-gram. No feature names a word, so what it learns holds in any language."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from keyphrasekit.ranking.features import Row
from keyphrasekit.sources.learners.inputs import LearnerInput
from keyphrasekit.sources.learners.yake import yake
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.candidates import Mention, Scores
from keyphrasekit.text.keys import Key, parts_of

_POOL = 30  # of each learner's best n-grams
_LOWEST = -12.0  # of a score, which is a logit or a log probability
_NEIGHBOURS = ("content", "bound", "function")


def stacker_rows(doc: LearnerInput, learned: Mapping[str, Scores], encoder: str) -> dict[Key, Row]:
    """A row for each n-gram that some learner ranks high.

    Args:
        doc: The document.
        learned: The trained learners' scores, by their names. Their features begin with "learned.".
        encoder: Whose vectors and pieces describe the words.
    """
    analysis = doc.analysis
    ranks = {name: _ranks(scores) for name, scores in {**learned, "yake": yake(doc)}.items()}
    pool = [key for key in analysis.ngrams if any(key in own for own in ranks.values())]
    if not pool:
        return {}
    text = _Text(doc, encoder)
    rows = {key: text.row(analysis.ngrams[key]) | {"yake": ranks["yake"].get(key, 0)} for key in pool}
    for name, scores in learned.items():
        best = max(scores.values(), default=0)
        for key, row in rows.items():
            score = max(_LOWEST, scores.get(key, _LOWEST))
            row |= {f"learned.{name}": score, f"learned.{name}.gap": score - best}
    _add_nesting(rows, analysis, list(learned))
    return rows


def _ranks(scores: Scores) -> dict[Key, float]:
    return {key: 4 / (4 + rank) for rank, key in enumerate(heapq.nlargest(_POOL, scores, key=scores.__getitem__))}


def _add_nesting(rows: dict[Key, Row], analysis: Analysis, names: Sequence[str]) -> None:
    """How each n-gram compares with those that hold it, and with those that it holds."""
    means = {key: fmean(row[f"learned.{name}"] for name in names) for key, row in rows.items()}
    wholes: defaultdict[Key, list[Key]] = defaultdict(list)
    for key, mentions in analysis.ngrams.items():
        for part in parts_of(key) & rows.keys() if key in rows or len(mentions) > 1 else ():
            wholes[part].append(key)
    for key, row in rows.items():
        count = len(analysis.ngrams[key])
        repeats = max((len(analysis.ngrams[whole]) for whole in wholes[key]), default=1)
        parts = parts_of(key) & rows.keys()
        row["in_repeated"] = (repeats > 1) * min(1, repeats / count)
        row["share_of_part"] = count / max([count, *(len(analysis.ngrams[part]) for part in parts)])
        row["learned.whole"] = max([-3, *(means[whole] - means[key] for whole in wholes[key] if whole in means)])
        row["learned.part"] = max([-3, *(means[part] - means[key] for part in parts)])


class _Text:
    """A document's words, with their counts, rarity and likeness to the whole."""

    def __init__(self, doc: LearnerInput, encoder: str) -> None:
        analysis = doc.analysis
        self._words = words = analysis.words
        self._title = analysis.title_length
        self._counts = Counter(word.stem for word in words)
        self._in_title = {word.stem for word in words[: self._title]}
        self._binds = [word.text.lower().rstrip("'’") in analysis.language.binders for word in words]
        starts_sentence = [not n or words[n - 1].sentence != word.sentence for n, word in enumerate(words)]
        marks = analysis.language.capitals_mark_names
        capital = [marks and word.content and word.text[0].isupper() for word in words]
        names = {word.key for n, word in enumerate(words) if capital[n] and not starts_sentence[n]}
        names -= {word.key for word in words if word.text.islower()}
        self._name = [capital[n] and word.key in names for n, word in enumerate(words)]

        encoded = doc.encoded(encoder)
        # A tokenizer numbers its pieces from the commonest.
        self._rarity = np.log1p(np.concatenate([own.ids[own.first_pieces] for own in encoded.windows])).tolist()
        content = np.array([word.content for word in words])
        vectors = encoded.word_vectors("last")
        self._vectors = (vectors - vectors.mean(0)) * content[:, None]
        centre = self._vectors.sum(0)
        self._centre = centre / (np.linalg.norm(centre) + 1e-9)
        total = int(content.sum()) + 10
        self._whole = {
            "size": math.log(len(words) + 20),
            "has_title": bool(self._title),
            "binders": sum(self._binds) / total,  # many show that phrases are built with them
            "names": math.sqrt(sum(self._name) / total),
        }

    def row(self, mentions: Sequence[Mention]) -> Row:
        """An n-gram's own features."""
        start, end = mentions[0]
        places = [place for place in range(start, end) if self._words[place].content] or [start]
        counts = [math.log(self._counts[self._words[place].stem]) for place in places]
        inner = [place for place in range(start, end) if not self._words[place].content]
        vector = sum(self._vectors[slice(*mention)].sum(0) for mention in mentions)
        row: Row = self._whole | {
            f"words={min(len(places), 4)}": 1,
            "bound": any(self._binds[place] for place in inner),
            "loose": not all(self._binds[place] for place in inner) if inner else 0,
            "mentions": math.log(len(mentions)),
            "first": math.log(max(0, start - self._title) + 8),
            "spread": (mentions[-1].start - start) / len(self._words),
            "in_title": start < self._title,
            "words_in_title": fmean(self._words[place].stem in self._in_title for place in places),
            "rarest_count": min(counts),
            "commonest_count": max(counts),
            "rarity": fmean(self._rarity[place] for place in places),
            "likeness": float(np.dot(vector, self._centre) / (np.linalg.norm(vector) + 1e-9)),
            "name": fmean(self._name[place] for place in places),
            "acronym": any(self._words[place].text.isupper() for place in places),
            "cuts_name": fmean(self._cuts_name(mention) for mention in mentions),
            "digits": not all(self._words[place].letters for place in places),
        }
        row["text.lone_word"] = len(places) == 1 and not row["name"]  # as in the ranker, it starts with a handicap
        for side, step in (("before", -1), ("after", 1)):
            kinds = [self._neighbour(own.start if step < 0 else own.end - 1, step) for own in mentions]
            row |= {f"{side}.{kind}": kinds.count(kind) / len(kinds) for kind in _NEIGHBOURS}
        return row

    def _neighbour(self, place: int, step: int) -> str:
        """What stands beside a word: a content word, one that is bound to it as by "de", a function word, or none."""
        beside = place + step
        if not 0 <= beside < len(self._words) or self._words[beside].sentence != self._words[place].sentence:
            return "none"
        if self._words[beside].content:
            return "content"
        if self._binds[beside] and 0 <= beside + step < len(self._words) and self._words[beside + step].content:
            return "bound"
        return "function" if self._words[beside].kind == "word" else "none"

    def _cuts_name(self, mention: Mention) -> bool:
        pairs = ((mention.start - 1, mention.start), (mention.end - 1, mention.end))
        return any(
            first >= 0 and last < len(self._name) and self._name[first] and self._name[last] for first, last in pairs
        )
