"""BibTeX entries as records, through bibtexparser, a few at a time."""

import logging
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from keyphrasekit.corpora.columns import OURS
from keyphrasekit.corpora.limits import size_problem
from keyphrasekit.corpora.lines import Broken, Records, checked_lines
from keyphrasekit.corpora.source import Source
from keyphrasekit.errors import InputError

# An entry, after nothing but comments and a few short lines, such as Scopus's date.
SIGN = r"(?>[ \t]*+(?:%.*)?\n|.{1,40}(?<![.:])\n(?=(?:.*\n){0,4}@))*?\s*@[A-Za-z]+\s*\{\s*[^\s,{}]*\s*[,=]"
_NO_KEY = re.compile(r"\A(\s*@(?!string|comment|preamble)\w+\s*\{)(?=\s*\w+\s*=)", re.I)
_SIGNS = {
    "textbraceleft": "{", "textbraceright": "}", "textasciitilde": "~", "textasciicircum": "^", "textless": "<",
    "textgreater": ">", "textpercent": "%", "textquotesingle": "'", "textbar": "|", "textunderscore": "_",
}  # fmt: skip
_BLOCK_START = re.compile(r"\s*@[A-Za-z]+\s*[{(]")
_PROSE = ("title", "abstract", "keywords", "keyword", "author_keywords", "author", "journal", "booktitle", OURS)
_FIELD = re.compile(r"^[ \t]*+(?!%)(?:(?:.*,)?[ \t]*+(?:title|abstract)[ \t]*+=|@.*=)", re.I | re.M)
_PART = re.compile(r'"((?:[^"\\]|\\.)*+)"|\{([^{}]*+)\}|([^\s#]++)', re.S)


class BibRecord(dict[str, Any]):
    """Keeps its `fields` as typed, and the comments and macros `before` and `after` it, so that a copy can be exact."""

    fields: list[tuple[str, str]]
    before = ""
    after = ""


def bibtex_records(source: Source) -> Records:
    """A record's keys are `ENTRYTYPE`, `ID` and its fields in lower case. LaTeX in its prose becomes Unicode."""
    import bibtexparser
    from bibtexparser import model

    logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # a fault is reported once, by us
    name = source.name
    macros: dict[str, str] = {}
    held: list[tuple[str, Any]] = []  # the last entry waits, since the file's closing comments go with it
    between = ""
    for first, text in _chunks(source.lines(), name, source.limit):
        for found in bibtexparser.parse_string(_NO_KEY.sub(r"\1,", text), parse_stack=[]).blocks:
            block: Any = getattr(found, "ignore_error_block", None) or found  # Scopus repeats keys and fields
            place = f"{name}, line {first + (block.start_line or 0)}"
            if isinstance(block, model.ParsingFailedBlock):
                held.append((place, Broken(f"{place}: not BibTeX (a brace, quote or comma is missing)", block.raw)))
            elif isinstance(block, model.ImplicitComment) and _FIELD.search(block.raw):
                held.append((place, Broken(f"{place}: not BibTeX (fields stand outside any entry)", block.raw)))
            elif isinstance(block, model.Entry):
                yield from held
                record = _record(block, macros)
                record.before = between
                between = ""
                held = [(place, record)]
            else:
                between += f"{block.raw}\n\n"
                if isinstance(block, model.String):
                    macros[block.key.lower()] = _value(block.value, macros)[:10_000]
    if held and isinstance(held[0][1], BibRecord):
        held[0][1].after = between
    if not held and between.strip():
        raise InputError(f"{name} holds no BibTeX entry: export it again, as BibTeX, RIS or CSV")
    yield from held


def _chunks(lines: Iterable[str], name: str, limit: int) -> Iterator[tuple[int, str]]:
    held: list[str] = []
    first = 1
    size = 0
    for number, line in enumerate(checked_lines(lines), 1):
        if held and _BLOCK_START.match(line):
            yield first, "".join(held)
            held = []
            first = number
            size = 0
        held.append(line.lstrip("\ufeff").rstrip("\r\n") + "\n")
        if (size := size + len(line)) > limit:
            raise InputError(size_problem(f"{name}, line {first}", limit))
    yield first, "".join(held)


def _record(entry: Any, macros: dict[str, str]) -> BibRecord:
    record = BibRecord(ENTRYTYPE=entry.entry_type, ID=entry.key)
    record.fields = [(field.key, field.value) for field in entry.fields]
    for name, typed in record.fields:
        key = name.lower()
        value = " ".join(_value(typed, macros).split())
        value = _unicode(value) if key in _PROSE else _bare(value, key)
        record[key] = f"{record[key]}; {value}" if key in record else value
    return record


def _value(typed: str, macros: dict[str, str]) -> str:
    """Without its braces or quotes, and with macros written out and `#` carried out."""
    if typed[:1] + typed[-1:] in ("{}", '""') and not re.search(r'["}]\s*#', typed):
        return typed[1:-1]
    return "".join(quoted or braced or macros.get(bare.lower(), bare) for quoted, braced, bare in _PART.findall(typed))


def _bare(value: str, key: str) -> str:
    """Web of Science puts every value in a second pair of braces, and escapes a DOI's underscores."""
    if key == "doi":
        return re.sub(r"[\\{}]", "", value)
    return value[1:-1] if re.fullmatch(r"\{[^{}]*\}", value) else value


def _unicode(value: str) -> str:
    """Exports leave %, & and $ unescaped, where LaTeX would read a comment, a table's cell or a formula."""
    if not re.search(r"[\\{}]", value):
        return value
    bare = r"(?<!\\)([%&#])" if value.count("$") % 2 == 0 else r"(?<!\\)([%&#$])"
    try:
        return " ".join(_latex().latex_to_text(re.sub(bare, r"\\\1", value)).split())
    except Exception:  # pylatexenc raises whatever a half-written macro leads to
        return value


@cache
def _latex() -> Any:
    from pylatexenc import latex2text

    logging.getLogger("pylatexenc").addHandler(logging.NullHandler())
    context = latex2text.get_default_latex_context_db()
    context.add_context_category("signs", [latex2text.MacroTextSpec(*pair) for pair in _SIGNS.items()], prepend=True)
    context.set_unknown_macro_spec(latex2text.MacroTextSpec("", _unknown_macro))
    return latex2text.LatexNodes2Text(context, math_mode="verbatim")


def _unknown_macro(node: Any, l2tobj: Any) -> str:
    """A command gives its last argument, and one that is a name, such as \\LaTeX, gives that name."""
    arguments = list(filter(None, node.nodeargd.argnlist)) if node.nodeargd else []
    if arguments:
        return str(l2tobj.nodelist_to_text(arguments[-1:]))
    after = node.parsing_state.s[node.pos + node.len :][:2]
    is_name = not node.macroname.islower() and (after == "{}" or not after.startswith("{"))
    return str(node.macroname + node.macro_post_space) if is_name and node.macroname.isalpha() else ""
