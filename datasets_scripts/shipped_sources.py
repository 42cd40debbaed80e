"""Turn the published corpora into the CORPORA folder that shipped_data.sh reads. docs/datasets.md says where they are.

    python datasets_scripts/shipped_sources.py CORPORA --acm DOCS --qrels QRELS --kp20k VALIDATION --one2set SRC \\
        --stackexchange TRAIN_SRC VALID_SRC --kpcrowd FOLDER --exclude INSPEC KRAPIVIN NUS SEMEVAL

The splits have the sizes of those behind the shipped models, and are drawn anew, so expect similar scores.
"""

from __future__ import annotations

import argparse
import gzip
import json
import sys
from collections.abc import Iterable
from pathlib import Path

from shipped_corpus import shuffled

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.corpora.lines import read_lines
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import Document


def read(*sources: str) -> list[Document]:
    return shuffled(list(read_documents(sources, labelled=True)))


def marks(document: Document) -> set[str]:
    """The letters of its title and of its text's start, so that a tokenised copy is known again."""
    fields = (field.lower().replace("digit", "") for field in (document.title, document.text))
    return {mark[:100] for mark in ("".join(filter(str.isalpha, field)) for field in fields) if len(mark) >= 20}


def draw(args: argparse.Namespace) -> dict[str, list[Document]]:
    """Every file to write, by name. No text is in two of them, or in an excluded corpus."""
    seen = {mark for document in read(*args.exclude) for mark in marks(document)}

    def new(documents: Iterable[Document], limit: int | None = None) -> list[Document]:
        kept = []
        for document in documents:
            if len(kept) != limit and document.text.strip() and seen.isdisjoint(marks(document)):
                seen.update(marks(document))
                kept.append(document)
        return kept

    cited = {line.split()[2] for line in read_lines(args.qrels) if len(line.split()) > 2}
    acm, kp20k, news = read(args.acm), new(read(args.kp20k), 1_985), new(read(args.kpcrowd), 460)
    labelled = new(document for document in acm if document.keyphrases)
    return {
        "acm/test.jsonl": labelled[:1_000],
        "acm/validation.jsonl": labelled[1_000:3_000],
        "acm/train.jsonl.gz": labelled[3_000:],
        "acm/unlabelled.jsonl.gz": new(document for document in acm if not document.keyphrases),
        "acm_search/cited.jsonl": [document for document in acm if document.id in cited],
        "kp20k_sample/validation.jsonl": kp20k[:500],
        "kp20k_sample/train.jsonl": kp20k[500:],
        "kp20k_sample/train_tokenised.jsonl": new(read(args.one2set), 985),
        "stackexchange/validation.jsonl": new(read(args.stackexchange[1]), 500),
        "stackexchange/train.jsonl": new(read(args.stackexchange[0]), 3_945),
        "kpcrowd/test.jsonl": news[:50],
        "kpcrowd/train.jsonl": news[50:],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path, help="a new folder")
    for name in ("acm", "qrels", "kp20k", "one2set", "kpcrowd"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--stackexchange", nargs=2, required=True)
    parser.add_argument("--exclude", nargs="+", required=True, help="corpora that must stay fair tests")
    args = parser.parse_args()
    if args.output.exists():
        raise InputError(f"{args.output} exists: give a new folder")
    for name, documents in draw(args).items():
        rows = ({"id": d.id, "title": d.title, "text": d.text, "keyphrases": d.labels} for d in documents)
        content = "".join(json.dumps(row) + "\n" for row in rows).encode()
        (args.output / name).parent.mkdir(parents=True, exist_ok=True)
        (args.output / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        print(f"{name}: {len(documents):,} documents")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
