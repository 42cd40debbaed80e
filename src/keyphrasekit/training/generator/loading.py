"""Open the model that a recipe trains, and refuse a base that cannot work."""

from pathlib import Path
from typing import Any

import torch
from tokenizers import AddedToken
from transformers import MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING, AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.torch_backend import plain_generation_config, quietly
from keyphrasekit.sources.beams.forms import DELIMITER, SEP
from keyphrasekit.sources.beams.generator import Generator
from keyphrasekit.store.files import fetch
from keyphrasekit.text.protocol import DIGIT
from keyphrasekit.training.generator.control_tokens import ControlTokens, can_spell
from keyphrasekit.training.generator.one2seq import One2Seq
from keyphrasekit.training.generator.one2set import One2Set
from keyphrasekit.training.generator.recipe import Training


def load_trainable(recipe: Training, start: Path | None) -> tuple[Any, One2Seq]:
    """The model and its paradigm, from an earlier stage's weights, or else from the recipe's start or its base."""
    if start is None and recipe.start:
        start = _exported(recipe, recipe.start)
    source = start if start and not recipe.lora else fetch(recipe.base_model, recipe.base_revision)
    config, tokenizer = _checked_base(recipe, source)
    if recipe.dropout is not None:
        rates = [name for name, value in config.to_dict().items() if "dropout" in name and value]
        config.update(dict.fromkeys(rates, float(recipe.dropout)))
    if recipe.pretrained or start:
        with quietly():
            model = AutoModelForSeq2SeqLM.from_pretrained(source, config=config, dtype=torch.float32)
    else:
        model = AutoModelForSeq2SeqLM.from_config(config, dtype=torch.float32)
    model.generation_config = plain_generation_config(config)
    if recipe.lora:
        model = _with_adapter(model, recipe, start)
    elif recipe.form == "paper" and start is None:  # an adapter cannot learn new rows, so there they stay in pieces
        added = [DIGIT, SEP] if ControlTokens(tokenizer).separator == SEP else [DIGIT]
        tokenizer.add_tokens([AddedToken(token, lstrip=True) for token in added])
        if len(tokenizer) > model.get_input_embeddings().num_embeddings:  # T5 has rows to spare
            model.resize_token_embeddings(len(tokenizer))
    return model, (One2Set if recipe.paradigm == "one2set" else One2Seq)(tokenizer, recipe)


def _checked_base(recipe: Training, source: Path) -> tuple[Any, Any]:
    """The base's config and tokenizer."""
    name = f"base_model {recipe.base_model}"
    try:
        config = AutoConfig.from_pretrained(source, trust_remote_code=False)
        if type(config) not in MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING or not config.is_encoder_decoder:
            raise InputError(f"{name} is not a sequence-to-sequence model of text, such as BART or T5")
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    except InputError:
        raise
    except (ImportError, OSError, TypeError, ValueError) as error:
        raise InputError(f"{name} cannot be opened: {first_line(error)}") from error
    positions = getattr(config, "max_position_embeddings", None)
    if positions and max(recipe.max_source_tokens, recipe.max_target_tokens) > positions:
        raise InputError(f"{name} has {positions} positions: lower max_source_tokens and max_target_tokens")
    for key in ("decoder_start_token_id", "eos_token_id", "pad_token_id"):
        if not isinstance(getattr(config, key, None), int):
            raise InputError(f"{name} needs one {key} in its config.json")
    if not tokenizer.is_fast:
        raise InputError(f"{name} has no tokenizer that can be saved as a tokenizer.json, which tagging needs")
    if tokenizer.pad_token_id is None or tokenizer("a")["input_ids"][-1:] != [config.eos_token_id]:
        raise InputError(f"{name} needs a tokenizer that pads, and that closes a text with the model's end token")
    if not can_spell(tokenizer, DELIMITER):
        raise InputError(f"{name} has a tokenizer that cannot write {DELIMITER!r}, which stands between phrases")
    return config, tokenizer


def _exported(recipe: Training, name: str) -> Path:
    generator = Generator(fetch(name), Runtime())
    base = generator.weights.base
    if generator.settings.text_form != recipe.form:
        raise InputError(
            f"start: {name} reads the {generator.settings.text_form} form, but the recipe says {recipe.form}"
        )
    if bool(base) != bool(recipe.lora):
        advice = "is an adapter: set lora" if base else "has whole weights: set lora=null"
        raise InputError(f"start: {name} {advice}")
    if base and base[0] != recipe.base_model:
        raise InputError(f"start: {name} is an adapter for {base[0]}, not for {recipe.base_model}")
    return generator.folder


def _with_adapter(model: Any, recipe: Training, start: Path | None) -> Any:
    from peft import LoraConfig, PeftModel, get_peft_model

    assert recipe.lora
    if start:
        return PeftModel.from_pretrained(model, start, is_trainable=True, torch_device="cpu")
    modules = recipe.lora.modules or "all-linear"
    config = LoraConfig(
        task_type="SEQ_2_SEQ_LM", r=recipe.lora.rank, lora_alpha=recipe.lora.alpha, target_modules=modules
    )
    linear = {name.rpartition(".")[2] for name, module in model.named_modules() if isinstance(module, torch.nn.Linear)}
    try:
        return get_peft_model(model, config)
    except ValueError as error:
        known = ", ".join(sorted(linear))
        raise InputError(f"lora.modules do not fit {recipe.base_model}, whose linear layers are {known}") from error
