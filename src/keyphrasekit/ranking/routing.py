"""Send English documents to one model and the rest to another, and keep their order."""

import itertools
from collections.abc import Iterable, Iterator

from keyphrasekit.ranking.selection import Ranking
from keyphrasekit.ranking.themes import Rank
from keyphrasekit.runtime.threads import until_failure
from keyphrasekit.text.analysis import Analysis


def by_language(english: Rank, other: Rank, analyses: Iterable[Analysis], block: int) -> Iterator[Ranking]:
    """Each document's ranking. `other` is called only once a document needs it.

    A model reads ahead, and would read a whole stream to find its next document. So from the first document that is
    not English, the stream is taken `block` documents at a time.
    """
    failures: list[Exception] = []
    remaining = until_failure(analyses, failures)
    waiting: list[Analysis] = []

    def while_english() -> Iterator[Analysis]:
        for analysis in remaining:
            if not analysis.english:
                waiting.append(analysis)
                return
            yield analysis

    yield from _lazily(english, while_english())
    mixed = itertools.chain(waiting, remaining)
    while taken := list(itertools.islice(mixed, block)):
        in_english = _lazily(english, (analysis for analysis in taken if analysis.english))
        in_others = _lazily(other, (analysis for analysis in taken if not analysis.english))
        yield from (next(in_english if analysis.english else in_others) for analysis in taken)
    if failures:
        raise failures[0]


def _lazily(rank: Rank, analyses: Iterator[Analysis]) -> Iterator[Ranking]:
    """Without a document, the model is not asked, and so not loaded."""
    if first := next(analyses, None):
        yield from rank(itertools.chain([first], analyses))
