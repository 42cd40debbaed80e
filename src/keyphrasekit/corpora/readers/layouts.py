"""The layouts that benchmark corpora are published in, as records with the usual keys."""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.columns import header_rank
from keyphrasekit.corpora.lines import Records, checked_lines, path_id, read_lines
from keyphrasekit.corpora.readers.json_files import is_json, json_records
from keyphrasekit.corpora.records import as_list
from keyphrasekit.corpora.source import Source
from keyphrasekit.errors import InputError

_PARTNERS = ((r"\.src(?=(\.gz)?$)", ".tgt"), (r"src(?=\.txt(\.gz)?$)", "trg"), (r"src(?=\.txt(\.gz)?$)", "tgt"))
ANNIF_LINE = r"(?:[^\t\n]+\t *\r?\n)*[^\t\n]+\t<\w+:[^\s<>]+>(?: <[^\s<>]+>)* *\n"
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_NO_DOCUMENTS = ("readme", "license", "licence", "thumbs.db", "desktop.ini")
_SUBJECT_FILES = (".tsv", ".key")
_MIDAS_LABELS = ("extractive_keyphrases", "abstractive_keyphrases")


def partner_names(source: str) -> list[str]:
    """What the file of labels may be called, if the source is named like a file of texts that has one."""
    return [re.sub(pattern, other, source) for pattern, other in _PARTNERS if re.search(pattern, source)]


def partner(source: str) -> str | None:
    """The file of labels that stands beside a file of texts."""
    return next((name for name in partner_names(source) if Path(name).is_file()), None)


def is_key_folder(source: str) -> bool:
    """Whether a folder is laid out as those of LIAAD's KeywordExtractor-Datasets, or as Annif's corpora."""
    return _is_liaad(Path(source)) or _is_annif(Path(source))


def _is_liaad(folder: Path) -> bool:
    return all((folder / name).is_dir() for name in ("docsutf8", "keys"))


def _is_annif(folder: Path) -> bool:
    """Some of its texts have their subjects beside them, and no other file could hold documents."""
    files = {path for path in folder.iterdir() if not path.name.startswith(".")} if folder.is_dir() else set()
    texts = {path for path in files if path.suffix == ".txt"}
    partners = files & {path.with_suffix(ending) for path in texts for ending in _SUBJECT_FILES}
    others = (path for path in files - texts - partners if not path.name.lower().startswith(_NO_DOCUMENTS))
    return bool(partners) and all(path.suffix == ".key" for path in others) and not any(map(_has_header, partners))


def _has_header(path: Path) -> bool:
    with path.open("rb") as file:
        return header_rank(file.readline(10_000).decode("utf-8-sig", "replace").strip().split("\t"), {}) == 2


def usual_keys(record: Any) -> Any:
    """A record of OpenKP, MIDAS, StackEx or Meng et al. under the usual keys. Any other stays as it is."""
    if not isinstance(record, dict):
        return record
    if "KeyPhrases" in record and "url" in record:  # here a list is one phrase's words, not a phrase's variants
        labels = as_list(record["KeyPhrases"])
        rest = {key: value for key, value in record.items() if key != "VDOM"}
        return {
            "id": record["url"],
            **rest,
            "KeyPhrases": list(map(_join, labels)) if isinstance(labels, list) else labels,
        }
    if "document" in record and all(isinstance(record.get(key), list) for key in _MIDAS_LABELS):
        labels = [phrase for key in _MIDAS_LABELS for phrase in record[key]]
        return {"id": record.get("paper_id", record.get("id")), "text": _join(record["document"]), "keyphrases": labels}
    if set(record) - {"id"} == {"title", "question", "tags"}:
        return {"text" if key == "question" else key: value for key, value in record.items()}
    if set(record) - {"id"} == {"src", "tgt"}:
        return {"id": record.get("id"), "text": record["src"], "keyphrases": record["tgt"]}
    if "id" not in record and {"name", "abstract", "fulltext"} <= set(record):
        return {"id": record["name"], **record}
    return record


def is_paired(source: Source) -> bool:
    """Whether a file of texts has its labels in another, or is written as if it had."""
    return bool(partner(source.path) or (partner_names(source.path) and "<eos>" in source.head(1)))


def paired_records(given: Source) -> Records:
    """Texts line by line, as JSON or as `title <eos> abstract`, each with the same line of the partner, if any."""
    source = given.path
    other = partner(source)
    are_json = is_json(given)
    texts = _without_last_blanks(checked_lines(given.lines()), least=0)
    labels = _without_last_blanks(read_lines(other) if other else (), least=len(texts))
    if other and len(texts) != len(labels):
        raise InputError(f"{source} has {len(texts):,} lines, but {other} has {len(labels):,}")
    if are_json:
        pairs: Any = itertools.zip_longest(
            json_records(texts, source), json_records(labels, str(other)), fillvalue=("", {})
        )
        for (place, text), (_, label) in pairs:
            if not (isinstance(text, dict) and isinstance(label, dict)) or text.get("id") != label.get("id"):
                raise InputError(f"{place}: expected a JSON object with the same id as that line of {other}")
            yield place, text | label
        return
    for number, (line, label) in enumerate(itertools.zip_longest(texts, labels, fillvalue=""), 1):
        title, text = line.split("<eos>", 1) if "<eos>" in line else ("", line)
        phrases = label.replace("<peos>", "").split(";")
        yield f"{source}, line {number}", {"title": title.strip(), "text": text.strip(), "keyphrases": phrases}


def annif_records(source: Source) -> Records:
    """Annif's short-text format: a text, a tab, and the addresses of its subjects."""
    for number, line in enumerate(checked_lines(source.lines()), 1):
        text, _, subjects = line.rstrip("\r\n").partition("\t")
        if line.strip():
            yield f"{source.name}, line {number}", {"text": text, "subjects": re.findall(r"<([^<>]+)>", subjects)}


def trec_records(source: Source) -> Records:
    """`<DOC>` elements as in ACM-CR, whose `<HEAD>` holds the keyphrases with `//` between them."""
    held: list[str] = []
    for number, line in enumerate(checked_lines(source.lines()), 1):
        held.append(line)
        if line.rstrip().endswith("</DOC>"):
            rests = {tag: "".join(held).partition(f"<{tag}>")[2] for tag in ("DOCNO", "TITLE", "TEXT", "HEAD")}
            parts = {tag: rest.partition(f"</{tag}>")[0].strip() for tag, rest in rests.items() if f"</{tag}>" in rest}
            record = {"id": parts.get("DOCNO"), "title": parts.get("TITLE", ""), "text": parts.get("TEXT", "")}
            yield f"{source.name}, line {number}", record | {"keyphrases": parts.get("HEAD", "").split("//")}
            held = []
    if "".join(held).strip():
        raise InputError(f"{source.name}: the last document has no </DOC>")


def key_folder_records(source: str) -> Records:
    """`docsutf8/NAME.txt`, with a phrase on each line of `keys/NAME.key`.

    Or Annif's `NAME.txt`, with a label, or a URI and a label, on each line of `NAME.tsv` or `NAME.key`.
    """
    for path in () if _is_liaad(Path(source)) else sorted(Path(source).glob("[!.]*.txt")):
        files = [own for own in map(path.with_suffix, _SUBJECT_FILES) if own.is_file()]
        lines = (line.strip() for file in files[:1] for line in read_lines(file))
        subjects = [line.partition("\t")[0].strip("<>") for line in lines if line]
        yield str(path), {"id": path_id(path.stem), "text": "".join(read_lines(path)), "subjects": subjects}
    for path in sorted((Path(source) / "docsutf8").glob("*.txt")):
        phrases = list(read_lines(Path(source) / "keys" / f"{path.stem}.key"))
        yield str(path), {"id": path_id(path.stem), "text": "".join(read_lines(path)), "keyphrases": phrases}


def _join(words: Any) -> Any:
    if isinstance(words, list) and all(isinstance(word, str) for word in words):
        return " ".join(_BRACKETS.get(word) or word for word in words)
    return words


def _without_last_blanks(lines: Iterable[str], least: int) -> list[str]:
    kept = list(lines)
    while len(kept) > least and not kept[-1].strip():
        kept.pop()
    return kept
