"""The one reader of a saved model's files. A damaged one gets a line that names it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.store.migrations import migrate

Config = TypeVar("Config")


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Turn whatever goes wrong while a model's file is read into one line that names the file."""
    if not path.exists():
        raise InputError(f"{path} is missing, so the model is incomplete")
    try:
        yield path
    except (InputError, ImportError, MemoryError):
        raise
    except Exception as error:  # tokenizers and safetensors raise plain exceptions
        raise InputError(f"{path} is damaged: {first_line(error)}") from error


def read_json(path: Path) -> Any:
    """The value in a model's JSON file."""
    with reading(path):
        return json.loads(path.read_bytes())


def read_config(shape: type[Config], path: Path, kind: str | None = None) -> Config:
    """A JSON file as a checked dataclass.

    Args:
        shape: The dataclass. Keys that it lacks are passed over.
        path: The file.
        kind: "generator", "ranker" or "ensemble" for a file that has a format version, and may need migrating.
    """
    from pydantic import TypeAdapter, ValidationError

    with reading(path):
        data = migrate(kind, read_json(path), path) if kind else read_json(path)
        try:
            return TypeAdapter(shape).validate_python(data)
        except ValidationError as error:
            problem = error.errors()[0]
            raise ValueError(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None
