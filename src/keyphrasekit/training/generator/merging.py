"""A generator as one whole model, for people who have transformers and not this package."""

from __future__ import annotations

import re
from pathlib import Path

from keyphrasekit.errors import InputError
from keyphrasekit.runtime.backends import search_arguments
from keyphrasekit.sources.beams.forms import join_fields
from keyphrasekit.sources.beams.model import KeyphraseGenerator, plain_generation_config
from keyphrasekit.store.files import PLACEHOLDER
from keyphrasekit.store.folders import copy_files, replacing

_HEADING = "## With transformers alone"
_USAGE = """{heading}

These are whole weights, so they need neither keyphrasekit nor peft. The output is phrases with `;` between them.
The pipeline adds spans, scores, and windows for long texts.{form}

```python
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained("{name}")
model = AutoModelForSeq2SeqLM.from_pretrained("{name}")
inputs = tokenizer({source!r}, truncation=True, max_length={limit}, return_tensors="pt")
print(tokenizer.decode(model.generate(**inputs)[0], skip_special_tokens=True))
```
"""
_PAPER_FORM = " This model reads lower-case, tokenised text, with `[digit]` for numbers."


def save_merged(generator: KeyphraseGenerator, output: Path) -> None:
    """Write it in float32, since half precision would round the adapter's part away. It stays a generator too."""
    settings = generator.settings
    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise InputError(f"{output} is in use: give a new or empty folder")
    model = generator.load_merged()
    model.generation_config = plain_generation_config(
        model.config, forced_bos_token_id=generator.tokenizer.bos_token_id, **search_arguments(settings.search)
    )
    usage = _USAGE.format(
        heading=_HEADING,
        form=_PAPER_FORM if settings.text_form == "paper" else "",
        name=PLACEHOLDER,
        source=join_fields("a title", "an abstract", settings.separator),
        limit=settings.max_source_tokens,
    )
    with replacing(output, stale=()) as folder:
        copy_files(generator.folder, folder)
        for weights in (*folder.glob("adapter_*"), *folder.glob("*.safetensors")):
            weights.unlink(missing_ok=True)
        model.save_pretrained(folder)
        settings.write(folder)
        card = folder / "README.md"
        before = card.read_text(encoding="utf-8") if card.is_file() else ""
        before = re.sub(r"(?m)^base_model_relation: adapter$", "base_model_relation: finetune", before)
        card.write_text(before.partition(f"\n{_HEADING}")[0] + f"\n{usage}", encoding="utf-8")
