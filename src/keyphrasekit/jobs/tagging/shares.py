"""The documents of a run in shards. The first process reads the input, and the others only their share of this file."""

import hashlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from keyphrasekit.jobs.tagging.progress import Shard
from keyphrasekit.store.atomic import atomic_write, write_text
from keyphrasekit.text.document import Document


class Share:
    """A shard's run of documents: those whose lines start within its share of the file's bytes.

    Args:
        folder: The run's progress folder.
        shard: Which share.
        signature: Whatever decides the documents. The file is written again if that has changed.
        survey: Reads the input, passes on each document to tag, and gives what every shard must know of it, as JSON.
    """

    def __init__(
        self, folder: Path, shard: Shard, signature: object, survey: Callable[[Callable[[Document], object]], Any]
    ) -> None:
        from filelock import FileLock

        self._path = folder / f"documents-{hashlib.sha256(ascii(signature).encode()).hexdigest()[:16]}.jsonl"
        summary = self._path.with_suffix(".json")
        with FileLock(folder / "documents.lock"):
            if not summary.is_file():
                with atomic_write(self._path) as draft, draft.open("w", encoding="ascii", newline="\n") as file:
                    draft.chmod(0o600)  # the input may be more private than the output's folder
                    found = survey(lambda d: print(json.dumps([d.text, d.title, d.id]), file=file))
                write_text(summary, json.dumps(found))
        self.summary = json.loads(summary.read_bytes())
        size = self._path.stat().st_size
        self._start = size * shard.position // shard.total
        self._end = size * (shard.position + 1) // shard.total

    def __len__(self) -> int:
        return sum(1 for _ in self._lines())

    def __iter__(self) -> Iterator[Document]:
        return (Document(*json.loads(line)) for line in self._lines())

    def _lines(self) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            if self._start:
                file.seek(self._start - 1)
                file.readline()  # the rest of the line that the shard before has
            while file.tell() < self._end:
                yield file.readline()
