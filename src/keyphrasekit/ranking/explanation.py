"""What `explain=True` adds to a generated phrase: the beams that wrote it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from keyphrasekit.sources.beams.forms import DELIMITER
from keyphrasekit.sources.beams.votes import Beam, RawBeam
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Keyphrase, WrittenBeam
from keyphrasekit.text.keys import Key, stem_key


def explained(
    phrases: Iterable[Keyphrase], analysis: Analysis, beams: Iterable[tuple[RawBeam, Beam]]
) -> Iterator[Keyphrase]:
    """The phrases with their `beams`. One that no ranker has given its `sources` comes from the beams alone.

    Args:
        phrases: A document's ranking.
        analysis: The document.
        beams: Each beam as it was written and as it was read, since "covid" may have been read as COVID-19.
    """
    writers: defaultdict[Key, list[WrittenBeam]] = defaultdict(list)
    for raw, read in beams:
        keys = [*map(analysis.product.key, raw.text.split(DELIMITER)), *(phrase.key for phrase in read.phrases)]
        for key in set(map(stem_key, keys)):
            writers[key].append(raw.shown())
    for phrase in phrases:
        own = writers[stem_key(analysis.product.key(phrase["keyphrase"]))]
        yield {**phrase, "sources": phrase.get("sources", ["beams"]), "beams": list(own)}
