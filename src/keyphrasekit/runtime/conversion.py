"""Convert a generator to CTranslate2 int8 once, in a cache that is keyed by the weights and safe to share."""

from __future__ import annotations

import hashlib
import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
from filelock import FileLock

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.runtime.shortlist import vocabulary_map
from keyphrasekit.sources.beams.model import KeyphraseGenerator
from keyphrasekit.store.files import cache_folder

logger = logging.getLogger(__name__)


def converted(generator: KeyphraseGenerator, phrases: Sequence[str] = ()) -> Path:
    """The folder of the int8 model, with a shortlist if there are known `phrases`. It appears whole or not at all."""
    target = cache_folder() / f"int8-{weights_digest(generator, phrases)}"
    if (target / "model.bin").is_file():
        return target
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not (target / "model.bin").is_file():
                _convert(generator, phrases, target)
    except OSError as error:
        raise InputError(
            f"cannot write the int8 model to {target.parent} ({first_line(error)}): set KEYPHRASEKIT_CACHE"
        ) from error
    return target


def weights_digest(generator: KeyphraseGenerator, phrases: Sequence[str]) -> str:
    """Changes whenever the int8 model would."""
    digest = hashlib.sha256(f"{ctranslate2.__version__} {generator.base}{''.join(map(ascii, phrases))}".encode())
    folders = [generator.folder]
    if generator.base and Path(generator.base["name"]).is_dir():  # a local base has no revision to stand for it
        folders.append(Path(generator.base["name"]))
    for folder in folders:
        for pattern in ("*.safetensors", "adapter_config.json", "tokenizer.json"):
            for path in sorted(folder.glob(pattern)):
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:24]


def _convert(generator: KeyphraseGenerator, phrases: Sequence[str], target: Path) -> None:
    model = generator.load_merged()
    logger.info("Converting the model to int8, once, in %s", target.parent)
    if not hasattr(model.config, "normalize_before"):  # the converter reads a key that only older configs hold
        model.config.normalize_before = False

    class Converter(ctranslate2.converters.TransformersConverter):
        def load_model(self, *args: Any, **options: Any) -> Any:
            return model

        def load_tokenizer(self, *args: Any, **options: Any) -> Any:
            return generator.tokenizer

    partial = target.with_suffix(".partial")
    try:
        Converter(str(generator.folder)).convert(str(partial), quantization="int8", force=True)
        if phrases:
            (partial / "vmap.txt").write_bytes(vocabulary_map(generator.tokenizer, phrases).encode())
        shutil.rmtree(target, ignore_errors=True)
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
