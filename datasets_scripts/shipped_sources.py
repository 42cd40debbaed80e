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
from keyphrasekit.store.atomic import atomic_write
from keyphrasekit.text.document import Document
from keyphrasekit.text.identity import without_repeats


def read(*sources: str) -> list[Document]:
    return shuffled(list(read_documents(sources, labelled=True)))


def marks(document: Document) -> set[str]:
    """The letters of its title and of its text's start. Test corpora come tokenised and cut, with numbers masked."""
    fields = (field.lower().replace("digit", "") for field in (document.title, document.text))
    return {mark[:100] for mark in ("".join(filter(str.isalpha, field)) for field in fields) if len(mark) >= 20}


def draw(args: argparse.Namespace) -> dict[str, list[Document]]:
    """Every file to write, by name. No document is in two of them, or resembles one of an excluded corpus."""
    excluded = {mark for document in read(*args.exclude) for mark in marks(document)}

    def usable(documents: Iterable[Document]) -> list[Document]:
        return [document for document in documents if document.text.strip() and excluded.isdisjoint(marks(document))]

    cited = {line.split()[2] for line in read_lines(args.qrels) if len(line.split()) > 2}
    acm = read(args.acm)
    groups = [
        read(args.kp20k),
        read(args.kpcrowd),
        [document for document in acm if document.keyphrases],
        [document for document in acm if not document.keyphrases],
        read(args.one2set),
        *map(read, reversed(args.stackexchange)),
    ]
    kp20k, news, labelled, unlabelled, tokenised, other_questions, questions = without_repeats(map(usable, groups))
    # The tokenised copy of KP20k has its numbers masked, so it is compared by its letters.
    excluded.update(mark for document in kp20k[:1_985] + labelled for mark in marks(document))
    return {
        "acm/test.jsonl": labelled[:1_000],
        "acm/validation.jsonl": labelled[1_000:3_000],
        "acm/train.jsonl.gz": labelled[3_000:],
        "acm/unlabelled.jsonl.gz": unlabelled,
        "acm_search/cited.jsonl": [document for document in acm if document.id in cited],
        "kp20k_sample/validation.jsonl": kp20k[:500],
        "kp20k_sample/train.jsonl": kp20k[500:1_985],
        "kp20k_sample/train_tokenised.jsonl": usable(tokenised)[:985],
        "stackexchange/validation.jsonl": other_questions[:500],
        "stackexchange/train.jsonl": questions[:3_945],
        "kpcrowd/test.jsonl": news[:50],
        "kpcrowd/train.jsonl": news[50:460],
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
        with atomic_write(args.output / name) as draft:
            draft.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        print(f"{name}: {len(documents):,} documents")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
