"""Data sets write `<mask>` and `[sep]` for every model. Here they become the tokens that a base model knows."""

import itertools
import re
from typing import Any

from keyphrasekit.errors import InputError
from keyphrasekit.sources.beams.forms import MASK, SEP


class ControlTokens:
    """A tokenizer's mask, and its `separator` between title and body.

    T5 has numbered sentinels in place of a mask. The last is the separator, and the others mask in turn. Any other
    model gets the paper's `[sep]`, or its own separator if its tokenizer cannot spell that.
    """

    def __init__(self, tokenizer: Any) -> None:
        numbered = (f"<extra_id_{number}>" for number in itertools.count())
        sentinels = list(itertools.takewhile(tokenizer.get_vocab().__contains__, numbered))
        if len(sentinels) > 1:
            *self._masks, self.separator = sentinels
        else:
            self._masks = [tokenizer.mask_token] if tokenizer.mask_token else []
            self.separator = SEP if can_spell(tokenizer, SEP) else tokenizer.sep_token or tokenizer.eos_token

    def write(self, text: str) -> str:
        """A data set's source or target, as this model reads it."""
        if MASK in text and not self._masks:
            raise InputError(f"the data holds {MASK}, but base_model has no mask token: train it on unmasked rows")
        masks = itertools.cycle(self._masks)
        return re.sub(MASK, lambda _: next(masks), text).replace(SEP, self.separator)


def can_spell(tokenizer: Any, text: str) -> bool:
    """Whether the tokenizer writes the text without its token for the unknown."""
    return tokenizer.unk_token_id not in tokenizer(text, add_special_tokens=False)["input_ids"]
