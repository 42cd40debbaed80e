"""Converted models, in a cache that is keyed by the weights and safe to share. A damaged entry is made again."""

import json
import logging
import os
import shutil
import subprocess
import sys
import zlib
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.runtime.shortlist import vocabulary_map
from keyphrasekit.runtime.tensors import Tensors
from keyphrasekit.runtime.weights import Weights
from keyphrasekit.store.atomic import atomic_write
from keyphrasekit.store.files import cache_folder
from keyphrasekit.store.folders import files_digest

logger = logging.getLogger(__name__)
_CHECKSUM_FILE = "checksum"


def converted(weights: Weights, precision: str, layers: int | None = None, phrases: Sequence[str] = ()) -> Path:
    """The folder of the CTranslate2 model.

    Args:
        weights: A BERT or a BART.
        precision: "int8" or "float32".
        layers: How many of an encoder's layers to keep, if not all.
        phrases: Known keyphrases, for a decoder's shortlist.
    """
    salt = json.dumps([version("ctranslate2"), weights.digest, weights.config, layers, phrases])
    target = cache_folder() / f"{precision}-{files_digest([], salt)[:24]}"
    if _is_whole(target):
        return target
    from filelock import FileLock

    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not _is_whole(target):
                shutil.rmtree(target, ignore_errors=True)
                with atomic_write(target) as draft:
                    _convert(weights, precision, layers, draft)
                    if phrases:
                        (draft / "vmap.txt").write_bytes(vocabulary_map(weights.tokenizer, phrases).encode())
                    (draft / _CHECKSUM_FILE).write_bytes(_checksum(draft))
    except OSError as error:
        reason = first_line(error)
        raise InputError(f"cannot write a model to {target.parent} ({reason}): set KEYPHRASEKIT_CACHE") from error
    return target


def _convert(weights: Weights, precision: str, layers: int | None, output: Path) -> None:
    """In a process of its own, so that the memory goes back, and CTranslate2's specs cannot import torch here."""
    Tensors(weights.folder, None)  # a damaged file shows before a download
    base = str(weights.base_folder()) if weights.base else None
    logger.info("Converting %s to %s, once", weights.base[0] if weights.base else weights.folder, precision)
    output.mkdir()
    arguments = json.dumps([str(weights.folder), base, precision, layers, str(output)])
    command = [sys.executable, "-P", "-m", "keyphrasekit.runtime.conversion", arguments]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}, capture_output=True)
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        raise InputError(lines[-1] if lines else f"converting {weights.folder} was stopped: is memory short?")


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM_FILE).read_bytes() == _checksum(folder)
    except OSError:
        return False


def _checksum(folder: Path) -> bytes:
    crc = 0
    for path in sorted(set(folder.iterdir()) - {folder / _CHECKSUM_FILE}):
        with path.open("rb") as file:
            for block in iter(partial(file.read, 1 << 20), b""):
                crc = zlib.crc32(block, crc)
    return b"%08x" % crc
