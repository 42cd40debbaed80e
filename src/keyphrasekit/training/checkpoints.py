"""What every trainer keeps beside its checkpoints, so that a run resumes only as it began."""

import json
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from keyphrasekit.errors import InputError
from keyphrasekit.runtime.processes import wait
from keyphrasekit.store.atomic import write_text
from keyphrasekit.store.migrations import migrate_plan
from keyphrasekit.store.resume import check_same_run

STATE_FILE = "trainer_state.json"


def check_plan(folder: Path, plan: dict[str, Any], free: Collection[str] = ()) -> None:
    """Refuse to resume under other settings than those in the folder's `plan.json`, apart from the `free` ones."""
    if has_begun(folder):
        before = migrate_plan(read_json(folder / "plan.json"))
        # A setting that the stored plan does not mention was off.
        now = {key: value for key, value in migrate_plan(plan).items() if value or key in before}
        now |= {key: before.get(key) for key in free}
        check_same_run(folder, before, now, "set checkpoints=NEW_FOLDER")


def has_begun(folder: Path) -> bool:
    """Whether a run has saved anything in the folder beyond its plan."""
    return (folder / "plan.json").is_file() and any(path.is_dir() for path in folder.iterdir())


def read_json(path: Path) -> Any:
    """Read a file that `write_json` wrote."""
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except ValueError:
        raise InputError(f"{path} is damaged: restore it, or delete {path.parent} to start afresh") from None


def write_json(path: Path, value: object) -> None:
    """Write a JSON file atomically."""
    write_text(path, json.dumps(value, indent=1))


def saved_checkpoints(folder: Path) -> list[Path]:
    """A trainer's checkpoints, the last first. A copy that a user has named otherwise is none."""
    steps = {path: path.name.removeprefix("checkpoint-") for path in folder.glob("checkpoint-*")}
    return sorted((path for path in steps if steps[path].isdecimal()), key=lambda path: -int(steps[path]))


def last_whole_checkpoint(folder: Path) -> Path | None:
    """A trainer writes its state last, so a checkpoint without a readable one was cut short, and is removed."""
    found = None
    for checkpoint in saved_checkpoints(folder):
        try:
            json.loads((checkpoint / STATE_FILE).read_text(encoding="utf-8"))
        except (FileNotFoundError, ValueError):
            shutil.rmtree(checkpoint, ignore_errors=True)
        else:
            found = checkpoint
            break
    wait()  # or one process could remove a checkpoint that another has begun
    return found
