"""A generator as one whole model, for people who have transformers and not this package."""

import re
from pathlib import Path

from keyphrasekit.errors import InputError
from keyphrasekit.pages.templating import render
from keyphrasekit.runtime.interface import Search
from keyphrasekit.runtime.torch_backend import load_seq2seq, plain_generation_config, search_arguments
from keyphrasekit.runtime.weights import opening_ids
from keyphrasekit.sources.beams.forms import join_fields
from keyphrasekit.sources.beams.generator import Generator
from keyphrasekit.store.atomic import replacing, write_text
from keyphrasekit.store.files import PLACEHOLDER
from keyphrasekit.store.folders import copy_files

_HEADING = "## With transformers alone"


def save_merged(generator: Generator, output: Path) -> None:
    """Write it in float32, since half precision would round the adapter's part away. It stays a generator too."""
    settings = generator.settings
    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise InputError(f"{output} is in use: give a new or empty folder")
    model = load_seq2seq(generator.weights)
    opening = opening_ids(generator.weights.tokenizer)
    search = Search(1, settings.search.max_new_tokens) if settings.slots else settings.search
    first = next(iter(opening), None)
    model.generation_config = plain_generation_config(
        model.config, forced_bos_token_id=first, **search_arguments(search)
    )
    source = join_fields("a title", "an abstract", settings.separator)
    values = {"source": repr(source), "settings": settings, "start": [model.config.decoder_start_token_id, *opening]}
    usage = render("merged_usage.md", heading=_HEADING, name=PLACEHOLDER, **values)
    with replacing(output) as folder:
        copy_files(generator.folder, folder)
        for weights in (*folder.glob("adapter_*"), *folder.glob("*.safetensors")):
            weights.unlink(missing_ok=True)
        model.save_pretrained(folder)
        settings.write(folder)
        card = folder / "README.md"
        before = card.read_text(encoding="utf-8") if card.is_file() else ""
        before = re.sub(r"(?m)^base_model_relation: adapter$", "base_model_relation: finetune", before)
        write_text(card, before.partition(f"\n{_HEADING}")[0] + f"\n{usage}")
