"""Records as JSON Lines."""

import json
from collections.abc import Iterable

from keyphrasekit.corpora.writers.cells import Record


def json_lines_text(records: Iterable[Record]) -> str:
    """A line for each record."""
    return "".join(json.dumps(record, ensure_ascii=False, default=str) + "\n" for record in records)
