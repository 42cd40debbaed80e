"""Count a paper once, however many databases it came from."""

import re
from collections.abc import Sequence

from keyphrasekit.jobs.overview.papers import Paper
from keyphrasekit.text.keys import fold

# Many different pieces have such a title in the same year.
_GENERIC = re.compile(
    r"(?:guest)?editorial\w{0,12}|introduction|preface|foreword|conclusions?|errat(?:um|a)|corr(?:ection|igendum)|reply"
    r"|response|letters?(?:totheeditor)?|bookreviews?|comment(?:ary)?|discussion|untitled|na|notitleavailable|"
)
_WITHOUT_YEAR = 25  # the letters that a title needs to stand for a paper alone


def without_duplicates(papers: Sequence[Paper]) -> list[Paper]:
    """Papers are one if they share a DOI, or else a title and a year. The first keeps the phrases of all."""
    kept: list[Paper] = []
    places: dict[object, int] = {}
    for paper in papers:
        title = _title_key(paper)
        place = places.get(paper.doi)
        if place is None and title in places and not (paper.doi and kept[places[title]].doi):
            place = places[title]
        if place is None:
            place = len(kept)
            kept.append(paper)
        else:
            kept[place] = kept[place].joined(paper)
        for key in filter(None, (paper.doi, title)):
            places.setdefault(key, place)
    return kept


def _title_key(paper: Paper) -> tuple[str, int | None] | None:
    letters = "".join(filter(str.isalnum, fold(re.sub(r"<[^<>]{1,40}>|&\w{2,8};", "", paper.title))))
    if _GENERIC.fullmatch(letters) or not (paper.year or len(letters) >= _WITHOUT_YEAR):
        return None
    return letters, paper.year
