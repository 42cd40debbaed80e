"""What each source says of each candidate, as the named numbers that the ranker reads.

A stored ranker names its inputs, so a feature may be added, but an old name must keep its value.
"""

import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from statistics import fmean
from typing import NamedTuple

import numpy as np

from keyphrasekit.ranking.pool import Candidate, Pool
from keyphrasekit.sources.beams.votes import Beam
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.genre import Genre
from keyphrasekit.text.keys import Key, parts_of, stem_key

Row = dict[str, float]  # a name that is left out counts as zero. Its first part is its source, or `text`
_DECAY = 0.7  # of a beam's vote, for each phrase of the same kind before it


class Features(NamedTuple):
    """A document's candidates, a row for each, and how familiar the document's words are to the bank."""

    analysis: Analysis
    candidates: list[Candidate]
    rows: list[Row]
    familiarity: float

    @classmethod
    def of(cls, pool: Pool) -> "Features":
        """Describe every candidate."""
        parts = zip(_text(pool), _beams(pool), _suggested(pool), _spans(pool), _bank(pool), _nouns(pool), strict=True)
        rows = [reduce(operator.ior, own) for own in parts]
        return cls(pool.analysis, list(pool.candidates.values()), rows, pool.familiarity)

    def only(self, *sources: str) -> "Features":
        """What they would be without the other sources."""
        kept = [n for n, candidate in enumerate(self.candidates) if candidate.sources.intersection(sources)]
        rows = [{k: v for k, v in self.rows[n].items() if k.startswith(("text", *sources))} for n in kept]
        return Features(self.analysis, [self.candidates[n] for n in kept], rows, self.familiarity)


def _text(pool: Pool) -> Iterator[Row]:
    analysis = pool.analysis
    words = analysis.words
    title_stems = {part for word in words[: analysis.title_length] for part in stem_key(word.key)}
    nouns = {mention for mentions in analysis.nouns.values() for mention in mentions}
    noun_starts = {mention.start for mention in nouns}
    noun_ends = {mention.end for mention in nouns}
    for key, candidate in pool.candidates.items():
        counts = [min(analysis.terms[word], 20) for word in key]
        row: Row = {
            f"text.words={min(len(key), 5)}": 1,
            "text.letters": math.log(len(candidate.phrase.text)),
            "text.present": bool(candidate.phrase.spans),
            "text.in_title": fmean([word in title_stems for word in key]),
            "text.in_text": fmean([count > 0 for count in counts]),
            "text.head_in_text": counts[-1] > 0,
            "text.word_count": fmean([math.log1p(count) for count in counts]),
            "text.rarest_word_count": math.log1p(min(counts)),
            "text.size": math.log(min(len(words), 500) + 20),
        }
        if mentions := candidate.mentions:
            after = [words[end].text if end < len(words) else "" for _, end in mentions]
            row |= {
                "text.mentions": math.log(min(len(mentions), 10)),
                "text.lone_word": len(key) == 1,
                "text.title": mentions[0].start < analysis.title_length,
                "text.first": mentions[0].start / len(words),
                "text.last": mentions[-1].start / len(words),
                "text.noun_phrase": fmean([mention in nouns for mention in mentions]),
                "text.ever_noun_phrase": not nouns.isdisjoint(mentions),
                "text.noun_start": fmean([start in noun_starts for start, _ in mentions]),
                "text.noun_end": fmean([end in noun_ends for _, end in mentions]),
                "text.free_start": fmean([not (start and words[start - 1].content) for start, _ in mentions]),
                "text.free_end": fmean([end == len(words) or not words[end].content for _, end in mentions]),
                "text.function_word": not all(word.content for word in words[slice(*mentions[0])]),
                "text.defined": "(" in after,
                "text.abbreviation": ")" in after,
            }
        yield row


def _beams(pool: Pool) -> Iterator[Row]:
    """In a long document a phrase has its best window's figures."""
    best: dict[Key, Row] = {}
    for beams in pool.windows:
        for key, row in _window_votes(beams).items():
            if key not in best or row["beams.votes"] > best[key]["beams.votes"]:
                best[key] = row | {"beams.root": math.sqrt(row["beams.votes"])}
    width = max(map(len, pool.windows))
    shared = {"beams.width": math.log1p(min(20, width)), "beams.used": width > 0}
    relatives = _relatives(pool, "beams", {key: row["beams.share"] for key, row in best.items()})
    return (best.get(key, {}) | shared | row for key, row in zip(pool.candidates, relatives, strict=True))


def _window_votes(beams: Sequence[Beam]) -> dict[Key, Row]:
    total = sum(beam.probability for beam in beams) or 1
    rows: dict[Key, Row] = {}
    for rank, beam in enumerate(beams):
        earlier = {True: 0, False: 0}  # present and absent phrases before this one
        for key, present in {stem_key(phrase.key): bool(phrase.spans) for phrase in beam.phrases}.items():
            row = rows.setdefault(key, {"beams.found": 1, "beams.first_beam": 1 / (rank + 1)})
            row["beams.share"] = row.get("beams.share", 0) + beam.probability / total
            row["beams.votes"] = row.get("beams.votes", 0) + _DECAY ** earlier[present] * beam.probability / total
            row["beams.place"] = max(row.get("beams.place", 0), 1 / (earlier[present] + 1))
            earlier[present] += 1
    return rows


def _suggested(pool: Pool) -> Iterator[Row]:
    """BART's probability for each phrase when it is asked for absent ones, and the best that it gives to each word."""
    chances = {
        stem_key(p.key): b.probability for b in sorted(pool.suggested, key=lambda b: b.probability) for p in b.phrases
    }
    ranks = {key: rank for rank, key in enumerate(sorted(chances, key=lambda key: -chances[key]), 1)}
    by_word = {word: chances[key] for key in reversed(ranks) for word in key}
    for key in pool.candidates:
        row: Row = {}
        if chances:
            row = {"beams.asked": 1, "beams.absent_words": fmean([math.sqrt(by_word.get(word, 0)) for word in key])}
        if key in chances:
            row |= {
                "beams.absent_found": 1,
                "beams.absent_odds": math.sqrt(chances[key]),
                "beams.absent_log_odds": math.log1p(1000 * chances[key]),
                "beams.absent_rank": 1 / ranks[key],
            }
        yield row


def _spans(pool: Pool) -> Iterator[Row]:
    columns: dict[str, list[float]] = {}
    for name, scores in {**pool.heads, "mean": pool.strength}.items():
        better = len(scores) - np.searchsorted(np.sort(scores), scores, "right")
        columns[f"spans.{name}"] = scores.tolist()
        columns[f"spans.{name}_odds"] = np.exp(scores - scores.max(initial=-np.inf)).tolist()
        columns[f"spans.{name}_rank"] = ((better + 1) ** -0.5).tolist()
    strengths = {key: math.exp(pool.strength[c.ngram]) for key, c in pool.candidates.items() if c.ngram is not None}
    by_word = {word: strengths[key] for key in sorted(strengths, key=strengths.__getitem__) for word in key}
    for (key, candidate), row in zip(pool.candidates.items(), _relatives(pool, "spans", strengths), strict=True):
        row["spans.words"] = fmean([by_word.get(word, 0) for word in key])
        yield row if candidate.ngram is None else row | {name: own[candidate.ngram] for name, own in columns.items()}


def _bank(pool: Pool) -> Iterator[Row]:
    bank = pool.bank
    entries = [candidate.entry for candidate in pool.candidates.values() if candidate.entry is not None]
    typical = dict(zip(entries, bank.typical(entries, pool.lookup).tolist(), strict=True))
    for key, candidate in pool.candidates.items():
        rarities = [bank.rarity(word) for word in key]
        row: Row = {
            "bank.closeness": pool.lookup.closeness,
            "bank.familiarity": pool.familiarity,
            "bank.rarity": fmean(rarities),
            "bank.rarest": max(rarities),
            "bank.head_rarity": rarities[-1],
        }
        if len(key) > 1:
            row["bank.pair_rarity"] = bank.rarity(" ".join(key[-2:]))
        if (entry := candidate.entry) is not None:
            uses, absent, held = bank.counts[entry].tolist()
            row |= {
                "bank.known": 1,
                "bank.cosine": float(pool.cosines[entry]),
                "bank.log_odds": max(0, 12 + float(pool.log_odds[entry])),
                "bank.odds": math.exp(pool.log_odds[entry] / 2),
                "bank.uses": math.log(uses),
                "bank.absent_uses": math.log1p(absent),
                "bank.absent_share": (absent + 0.5) / (uses + 1),
                "bank.held": math.log1p(held),
                "bank.chosen": math.sqrt((uses - absent + 0.2) / (held + 2)),
                "bank.votes": math.sqrt(pool.lookup.votes[entry]),
                "bank.nearest": float(pool.lookup.nearest[entry]),
                "bank.typical": typical[entry],
                "bank.companions": math.sqrt(pool.cooccurrence[entry]),
            }
        yield row


def _nouns(pool: Pool) -> Iterator[Row]:
    analysis = pool.analysis
    shared = {f"nouns.{name}": value for name, value in Genre.of(analysis)._asdict().items()} if pool.nouns else {}
    ranks = {stem_key(key): row for key, row in reversed(pool.nouns.items())}
    for key, candidate in pool.candidates.items():
        row = shared | ranks.get(key, {})
        if shared and (mentions := candidate.mentions):
            words = analysis.words[slice(*mentions[-1])]
            row["nouns.name"] = mentions[-1].start >= analysis.title_length and all(w.text[0].isupper() for w in words)
            row["nouns.mentions"] = math.log(len(mentions))
            row["nouns.first"] = math.log(mentions[0].start + 10)
        yield row


def _relatives(pool: Pool, source: str, scores: Mapping[Key, float]) -> Iterator[Row]:
    """For each candidate, the best score among the phrases that hold it, and among those that it holds."""
    longer = {part: scores[key] for key in sorted(scores, key=scores.__getitem__) for part in parts_of(key)}
    for key in pool.candidates:
        shorter = max([0, *(scores.get(part, 0) for part in parts_of(key))])
        yield {f"{source}.longer": longer.get(key, 0), f"{source}.shorter": shorter}
