"""A file that is one text."""

from keyphrasekit.corpora.limits import size_problem
from keyphrasekit.corpora.lines import STDIN, Records, checked_lines, path_id
from keyphrasekit.corpora.source import Source
from keyphrasekit.errors import InputError

# How the lists of records start that databases print for people to read. As one text they would be nonsense.
REPORT = "(?m)^(?:{})".format(
    "|".join([
        r"<\d+>\n(?:Accession Number|Unique Identifier|Title|Authors?|[A-Z]{2} +-)",  # Ovid
        r"Scopus\nEXPORT DATE",
        r"RECORD \d+\n+TITLE",  # Embase
        r"(?:Record #|Document |Record: )\d+(?: of \d+)?\n(?s:.*)^(?:Title|TI|Abstract|AB):",  # Cochrane, ProQuest
        r"1[.:] (?s:.*)^PMID: \d+(?s:.*)^2[.:] ",  # PubMed's abstracts
        r"\A\s*1: (?>(?s:.*?)\bPMID:\s\d+)(?s:.*)^2: ",  # PubMed's summaries
        r"(?P<label>Title|TITLE|TI|T1|Abstract|ABSTRACT|AB)(?::|  ?- )(?s:.*)^(?P=label)(?::|  ?- )",
    ])
)  # fmt: skip


class PlainText(dict[str, str]):
    """A whole file as one record. The options that name columns do not apply to it."""

    @classmethod
    def of(cls, source: Source, **texts: str) -> "PlainText":
        """The record, with the file's path as its id."""
        return cls({} if source.path == STDIN else {"id": path_id(source.path)}, **texts)


def text_records(source: Source) -> Records:
    """The one record."""
    held = []
    size = 0
    for piece in checked_lines(source.pieces()):
        held.append(piece)
        if (size := size + len(piece)) > source.max_chars:
            raise InputError(size_problem(source.name, source.max_chars))
    yield source.name, PlainText.of(source, text="".join(held))
