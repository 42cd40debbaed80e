"""What every trainer keeps beside its checkpoints, so that a run resumes only as it began."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from keyphrasekit.errors import InputError
from keyphrasekit.runtime.processes import wait

STATE_FILE = "trainer_state.json"
_BEFORE_THEY_EXISTED = {"start": None, "pretrained": True, "trainer": "seq2seq", "accumulation": 1}


def check_plan(folder: Path, plan: dict[str, Any], free: Collection[str] = ()) -> None:
    """Refuse to resume under other settings, which would give a model that no recipe describes."""
    if (folder / "plan.json").is_file() and any(path.is_dir() for path in folder.iterdir()):
        before = json.loads((folder / "plan.json").read_text(encoding="utf-8"))
        before = {key: value for key, value in _BEFORE_THEY_EXISTED.items() if key in plan} | before
        changed = [key for key in before if key not in free and before[key] != plan.get(key)]
        if changed:
            raise InputError(
                f"{folder} was trained with another {', '.join(changed)}: "
                "restore that, or start afresh with checkpoints=NEW_FOLDER"
            )


def write_json(path: Path, value: object) -> None:
    """Write a file whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}.partial")
    partial.write_text(json.dumps(value, indent=1), encoding="utf-8")
    partial.replace(path)


def last_whole_checkpoint(folder: Path) -> Path | None:
    """A trainer writes its state last, so a checkpoint without a readable one was cut short, and is removed."""
    found = None
    for checkpoint in sorted(folder.glob("checkpoint-*"), key=lambda path: -int(path.name.rpartition("-")[2])):
        try:
            json.loads((checkpoint / STATE_FILE).read_text(encoding="utf-8"))
        except (FileNotFoundError, ValueError):
            shutil.rmtree(checkpoint, ignore_errors=True)
        else:
            found = checkpoint
            break
    wait()  # or one process could remove a checkpoint that another has begun
    return found
