"""Damage the tests' sample files at random. Reading one must give documents or a one-line refusal, and soon.

    python benchmarks/fuzz.py --minutes 3 a.ris a.bib

Without names it takes every format. What is read is also written in every format. A failing input is kept in runs/fuzz.
"""

import argparse
import random
import sys
import time
import traceback
import warnings
from pathlib import Path

from keyphrasekit.corpora.copies import TaggedRow
from keyphrasekit.corpora.documents import read_rows
from keyphrasekit.corpora.writers.cells import TableColumns
from keyphrasekit.corpora.writers.column_types import ColumnTypes
from keyphrasekit.corpora.writers.parquet import table_schema
from keyphrasekit.jobs.overview.acronyms import definitions
from keyphrasekit.jobs.tagging.formats import BINARY, OutputFormat
from keyphrasekit.jobs.tagging.outputs import BinaryOutput, TextOutput

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import exports

PARTS = [*(bytes([c]) for c in b'"{}[],;:@#\\\n\r\t =$%()\0\x81\xff'), b"TY  - ", b"ER  -\n", b"PT J\n", b"PMID- ",
         b"\n@a{", b"```", b"\xef\xbb\xbf", b"\\ud800", b"NaN", b"9" * 5_000, b"[" * 2_000, b"{" * 2_000]  # fmt: skip


def damaged(data: bytes, draw: random.Random) -> bytes:
    for _ in range(draw.randint(1, 6)):
        start = draw.randint(0, len(data))
        other = draw.randint(0, len(data))
        new = draw.choice([b"", draw.choice(PARTS), data[other : other + draw.randint(1, 60)]])
        data = data[:start] + new + data[start + draw.choice([0, 1, len(new), draw.randint(0, 60)]) :]
    return data


def use(path: Path, form: OutputFormat) -> None:
    skipped = []
    columns = TableColumns()
    found = [{"keyphrase": "spam", "score": 0.5, "present": False, "spans": []}]
    rows = [
        TaggedRow(row, None if row.document.keyphrases else found, True)
        for row in read_rows([path], None, True, on_error=skipped.append)
    ]
    assert all("\n" not in broken.problem and path.name in broken.problem for broken in skipped), skipped
    columns.add(record for row in rows for record in form.records(row))
    types = ColumnTypes(below_cut=False)
    types.add(record for row in rows for record in form.records(row))
    arguments = (path.with_name(f"output.{form.name}"), form, columns, None)
    output = (
        BinaryOutput(*arguments, lambda: table_schema(columns.names, types, None))
        if form.name in BINARY
        else TextOutput(*arguments)
    )
    for row in rows:
        definitions(row.row.document.text)
        output.write(row)
    output.close(is_whole=True)


def main() -> None:
    samples = exports.files() | {
        "a.pdf": exports.pdf([["One line."]]),
        "a.jsonl": '{"id": 1, "text": "x (XY)", "tags": "[\'a\']"}\n' * 3,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(samples))
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    warnings.simplefilter("ignore")
    folder = Path("runs/fuzz")
    draw = random.Random(args.seed)
    faults = set()
    runs = 0
    folder.mkdir(parents=True, exist_ok=True)
    forms = [OutputFormat(name) for name in ("jsonl", "csv", "ris", "bibtex", "html") * 4 + ("xlsx", "parquet")]
    end = time.monotonic() + 60 * args.minutes
    while time.monotonic() < end:
        name = draw.choice(args.names or list(samples))
        runs = runs + 1
        sample = samples[name]
        path = exports.save(folder / name, damaged(sample if isinstance(sample, bytes) else sample.encode(), draw))
        began = time.process_time()
        try:
            use(path, draw.choice(forms))
            assert time.process_time() - began < 3, "slow"
        except Exception as error:
            frame = [f for f in traceback.extract_tb(error.__traceback__) if "site-packages" not in f.filename][-1]
            if (fault := (type(error), frame.filename, frame.lineno)) not in faults:
                faults.add(fault)
                kept = path.rename(folder / f"{len(faults)}-{name}")
                print(f"{kept}: {error!r:.200} at {Path(frame.filename).name}:{frame.lineno}", flush=True)
    print(f"{runs:,} inputs, {len(faults)} kinds of fault")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
