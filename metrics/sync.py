"""Copy the package's scorer into the `evaluate` module, which must load without the package.

Run `python metrics/sync.py` after changing one of the sources. A test fails while a copy is out of date.
"""

from __future__ import annotations

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCES = (
    "errors.py",
    "text/porter.py",
    "text/snowball.py",
    "text/document.py",
    "text/protocol.py",
    "scoring/inputs.py",
    "scoring/scores.py",
)


def copies() -> dict[Path, str]:
    """What each copy should hold: its source, with the flat imports that `evaluate` asks for."""
    files = {}
    for source in SOURCES:
        code = (ROOT / "src/keyphrasekit" / source).read_text(encoding="utf-8")
        code = re.sub(r"^from keyphrasekit(?:\.\w+)*(\.\w+) import", r"from \1 import", code, flags=re.MULTILINE)
        header = f"# Generated from keyphrasekit/{source} by metrics/sync.py. Do not edit.\n"
        files[ROOT / "metrics/keyphrase_metrics" / Path(source).name] = header + code
    return files


if __name__ == "__main__":
    for path, code in copies().items():
        path.write_text(code, encoding="utf-8")
