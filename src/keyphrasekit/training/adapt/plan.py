"""Share a time budget among the stages, given what a document costs in each."""

import math
from typing import NamedTuple

from keyphrasekit.errors import InputError
from keyphrasekit.training.adapt.collection import Collection

Row = tuple[str, str, str]  # a stage's name, work and minutes
BATCH = 4  # small, since few documents then still make many steps
USABLE = 0.88  # of the budget; a few steps predict the rest only so well
_LRFT_EPOCHS = 3
SPAN_EPOCHS = 4
LEAST_ASIDE = 4
_MOST_FOR_BANK = 50_000


class Rates(NamedTuple):
    """Seconds for one document, and for all the loading, saving and converting."""

    tagging: float
    bart: float
    spans: float
    mining: float
    banking: float
    overhead: float


class Schedule(NamedTuple):
    """How many documents each stage takes. `lrft` and `spans` count a document once for each pass."""

    tpg: int
    lrft: int
    spans: int
    bank: int
    ranker: int
    held_out: int

    def seconds(self, rates: Rates) -> list[float]:
        """How long each stage will take."""
        return [count * cost for count, cost in zip(self, _costs(rates), strict=True)]

    def rows(self, collection: Collection, rates: Rates) -> list[Row]:
        """Each stage's name, work and minutes."""
        parts = collection.split(self.held_out, self.ranker)
        labelled = len(parts.labelled)
        everything = labelled + len(parts.unlabelled)
        names = ("TPG", "LRFT", "Span model", "Phrase bank", "Ranker and cuts", "Before and after")
        totals = (everything, labelled, labelled, labelled or everything, self.ranker, self.held_out)
        stages = zip(names, self, totals, self.seconds(rates), strict=True)
        return [
            (name, share_of(count, total), f"{seconds / 60:.1f}") for name, count, total, seconds in stages if count
        ]


def share_of(count: int, total: int) -> str:
    """How much of the documents a stage takes, in words."""
    if count > total:
        return f"{total:,} documents, {count / total:.2g} passes"
    return f"{count:,} documents" if count == total else f"{count:,} of {total:,} documents"


def make_plan(collection: Collection, rates: Rates, minutes: float, spent: float) -> Schedule:
    """What gains most for its time comes first, each stage up to a share. BART gets the rest."""
    cost = Schedule(*_costs(rates))  # type: ignore[arg-type]
    left = time = USABLE * 60 * minutes - spent - rates.overhead

    def take(most: int, each: float, share: float, least: int) -> int:
        nonlocal left
        count = min(most, max(least, int(min(share * time, left) / each)))
        left -= count * each
        return count

    held_out = take(collection.most_held_out(), cost.held_out, 0.2, LEAST_ASIDE)
    ranker = take(collection.most_for_ranker(), cost.ranker, 0.15, LEAST_ASIDE)
    parts = collection.split(held_out, ranker)
    labelled = len(parts.labelled)
    everything = labelled + len(parts.unlabelled)
    bank = take(min(_MOST_FOR_BANK, labelled or everything), cost.bank, 0.15, 4 * BATCH)
    spans = take(SPAN_EPOCHS * labelled, cost.spans, 0.35, 2 * BATCH)
    if spans > labelled:  # whole passes
        left += spans % labelled * cost.spans
        spans -= spans % labelled
    for_tpg = min(0.3 * left, everything * cost.tpg)
    lrft = take(_LRFT_EPOCHS * labelled, cost.lrft, (left - for_tpg) / time if time > 0 else 0, 2 * BATCH)
    plan = Schedule(take(everything, cost.tpg, 1, 2 * BATCH), lrft, spans, bank, ranker, held_out)
    if left < -(1 - USABLE) * 30 * minutes:
        least = Schedule(2 * BATCH, 2 * BATCH, 2 * BATCH, 4 * BATCH, LEAST_ASIDE, LEAST_ASIDE)
        needed = math.ceil(1.2 * (spent + rates.overhead + sum(least.seconds(rates))) / 60 / USABLE)
        raise InputError(f"a time budget of {minutes:g} is too short on this machine: give at least {needed} minutes")
    return plan


def _costs(rates: Rates) -> tuple[float, ...]:
    return rates.bart + rates.mining, rates.bart, rates.spans, rates.banking, rates.tagging, 2 * rates.tagging
