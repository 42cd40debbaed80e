"""What each source says of each candidate, as the named numbers that the ranker reads."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from keyphrasekit.ranking.pool import Candidate, Pool
from keyphrasekit.sources.bank import Floats
from keyphrasekit.text.candidates import noun_candidates
from keyphrasekit.text.keys import stem_key
from keyphrasekit.text.presence import Key

Row = dict[str, float]  # a name that is left out counts as zero. Its first part is its source, or `text`
_DECAY = 0.7  # of a beam's vote, for each phrase of the same kind before it


def describe(pool: Pool, candidates: Mapping[Key, Candidate]) -> list[Row]:
    """A row for each candidate."""
    parts = (
        _text(pool, candidates),
        _beams(pool, candidates),
        _spans(pool, candidates),
        _bank(pool, candidates),
    )
    return [
        {
            f"{source}.{name}": float(value)
            for source, row in zip(("text", "beams", "spans", "bank"), rows, strict=True)
            for name, value in row.items()
        }
        for rows in zip(*parts, strict=True)
    ]


def contains(longer: Key, shorter: Key) -> bool:
    """Whether one key is an unbroken part of a longer one."""
    spare = len(longer) - len(shorter)
    return spare > 0 and shorter[0] in longer and any(longer[n : n + len(shorter)] == shorter for n in range(spare + 1))


def _text(pool: Pool, candidates: Mapping[Key, Candidate]) -> list[Row]:
    text, words, rows = pool.text, pool.text.words, []
    nouns = {mention for mentions in noun_candidates(words, pool.tags).values() for mention in mentions}
    noun_starts, noun_ends = ({mention[side] for mention in nouns} for side in (0, 1))
    for key, candidate in candidates.items():
        row: Row = {
            f"words={min(len(key), 5)}": 1,
            "letters": math.log(len(candidate.phrase.text)),
            "present": bool(candidate.phrase.spans),
            "in_title": fmean([word in text.title_stems for word in key]),
            "in_text": fmean([word in text.terms for word in key]),
            "head_in_text": key[-1] in text.terms,
            "word_count": fmean([math.log1p(min(text.terms[word], 20)) for word in key]),
            "rarest_word_count": math.log1p(min(20, *(text.terms[word] for word in key))),
            "size": math.log(min(len(words), 500) + 20),
        }
        if mentions := candidate.mentions:
            after = [words[end].text if end < len(words) else "" for _, end in mentions]
            row |= {
                "mentions": math.log(min(len(mentions), 10)),
                "lone_word": len(key) == 1,
                "title": mentions[0].start < text.title_end,
                "first": mentions[0].start / len(words),
                "last": mentions[-1].start / len(words),
                "noun_phrase": fmean([mention in nouns for mention in mentions]),
                "ever_noun_phrase": any(mention in nouns for mention in mentions),
                "noun_start": fmean([start in noun_starts for start, _ in mentions]),
                "noun_end": fmean([end in noun_ends for _, end in mentions]),
                "free_start": fmean([not (start and words[start - 1].content) for start, _ in mentions]),
                "free_end": fmean([end == len(words) or not words[end].content for _, end in mentions]),
                "function_word": not all(word.content for word in words[slice(*mentions[0])]),
                "defined": "(" in after,
                "abbreviation": ")" in after,
            }
        rows.append(row)
    return rows


def _beams(pool: Pool, candidates: Mapping[Key, Candidate]) -> list[Row]:
    """In a long document a phrase has its best window's figures."""
    best: defaultdict[Key, Row] = defaultdict(dict)
    for readings in pool.windows:
        total = sum(reading.probability for reading in readings) or 1
        rows: dict[Key, Row] = {}
        for place, reading in enumerate(readings):
            before = [0, 0]
            for key, present in {stem_key(phrase.key): bool(phrase.spans) for phrase in reading.phrases}.items():
                row = rows.setdefault(
                    key, {"found": 1, "first_beam": 1 / (place + 1), "share": 0, "votes": 0, "place": 0}
                )
                row["share"] += reading.probability / total
                row["votes"] += _DECAY ** before[present] * reading.probability / total
                row["place"] = max(row["place"], 1 / (before[present] + 1))
                before[present] += 1
        for key, row in rows.items():
            best[key] = max(best[key], row | {"root": math.sqrt(row["votes"])}, key=lambda r: r.get("votes", -1))
    shared = {"width": math.log1p(min(20, max([0, *map(len, pool.windows)]))), "used": any(pool.windows)}
    shares = {key: row["share"] for key, row in best.items()}
    return [best.get(key, {}) | shared | _relatives(key, shares) for key in candidates]


def _spans(pool: Pool, candidates: Mapping[Key, Candidate]) -> list[Row]:
    scores = {**pool.heads, "mean": pool.strength}
    ordered = {name: np.sort(values) for name, values in scores.items()}
    strengths = {key: math.exp(pool.strength[c.ngram]) for key, c in candidates.items() if c.ngram is not None}
    by_word: Row = {}
    for key, strength in strengths.items():
        by_word |= {word: max(strength, by_word.get(word, 0)) for word in key}
    rows = []
    for key, candidate in candidates.items():
        row = _relatives(key, strengths) | {"words": fmean([by_word.get(word, 0) for word in key])}
        for name, values in scores.items() if candidate.ngram is not None else ():
            value, others = float(values[candidate.ngram]), ordered[name]
            rank = len(others) - int(np.searchsorted(others, value, "right"))
            row |= {name: value, f"{name}_odds": math.exp(value - others[-1]), f"{name}_rank": (rank + 1) ** -0.5}
        rows.append(row)
    return rows


def _bank(pool: Pool, candidates: Mapping[Key, Candidate]) -> list[Row]:
    bank, lookup, rows = pool.bank, pool.lookup, []
    for key, candidate in candidates.items():
        rarities = [bank.rarity(word) for word in key]
        row: Row = {
            "closeness": lookup.closeness,
            "rarity": fmean(rarities),
            "rarest": max(rarities),
            "head_rarity": rarities[-1],
        }
        if len(key) > 1:
            row["pair_rarity"] = bank.rarity(" ".join(key[-2:]))
        if (n := candidate.entry) is not None:
            uses, absent, held = bank.counts[n].tolist()
            row |= {
                "known": 1,
                "cosine": pool.cosines[n],
                "log_odds": max(0, 12 + pool.log_odds[n]),
                "odds": math.exp(pool.log_odds[n] / 2),
                "uses": math.log(uses),
                "absent_uses": math.log1p(absent),
                "absent_share": (absent + 0.5) / (uses + 1),
                "held": math.log1p(held),
                "chosen": math.sqrt((uses - absent + 0.2) / (held + 2)),
                "votes": math.sqrt(lookup.votes[n]),
                "nearest": lookup.nearest[n],
                "typical": lookup.typical[n],
                "companions": math.sqrt(pool.companions[n]),
            }
        rows.append(row)
    return rows


def _relatives(key: Key, scores: Mapping[Key, float]) -> Row:
    """The best score among the phrases that hold this one, and among those that it holds."""
    return {
        "longer": max((score for other, score in scores.items() if contains(other, key)), default=0),
        "shorter": max((score for other, score in scores.items() if contains(key, other)), default=0),
    }


def as_matrix(rows: Sequence[Row], names: Sequence[str]) -> Floats:
    """The rows' values for those names."""
    return np.array([[row.get(name, 0) for name in names] for row in rows], np.float32).reshape(len(rows), len(names))
