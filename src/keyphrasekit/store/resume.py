"""The one check that a run goes on only as it began."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from keyphrasekit.errors import InputError


def check_same_run(place: Path, before: Mapping[str, Any], now: Mapping[str, Any], to_start_afresh: str) -> None:
    """Refuse to resume under other settings, which would give a result that no command describes.

    Args:
        place: The output or checkpoint folder, for the message.
        before: The settings that the run began with, as read back from JSON.
        now: The settings of this attempt.
        to_start_afresh: What the user can do instead, such as "pass --overwrite".
    """
    changed = [name for name in {**now, **before} if now.get(name) != before.get(name)]
    if changed:
        raise InputError(
            f"{place} was begun with another {', '.join(changed)}: restore that to resume, "
            f"or {to_start_afresh} to start afresh"
        )
