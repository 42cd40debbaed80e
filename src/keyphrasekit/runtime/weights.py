"""A transformer's files, and what can be read from them without torch or transformers."""

import itertools
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from keyphrasekit.errors import needing_extras
from keyphrasekit.store.config import read_json, reading
from keyphrasekit.store.files import fetch
from keyphrasekit.store.folders import files_digest


@dataclass(frozen=True)
class Weights:
    """A folder with a config, a tokenizer and weights.

    Attributes:
        base: The name and revision of a model that has the weights which the folder lacks, or that its adapter is for.
        hub: The Hub client's `token` and `cache_dir`, for the base.
    """

    folder: Path
    base: tuple[str, str | None] | None = None
    hub: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def config(self) -> dict[str, Any]:
        """The architecture."""
        with reading(self.folder / "config.json") as path:
            config = dict(read_json(path))
            return config | {"model_type": str(config["model_type"])}

    @cached_property
    def tokenizer(self) -> Any:
        """A `tokenizers.Tokenizer` that neither pads nor truncates."""
        if (self.folder / "vocab.txt").is_file() and not (self.folder / "tokenizer.json").exists():  # an older model
            with needing_extras():
                from transformers import AutoTokenizer
            tokenizer = AutoTokenizer.from_pretrained(self.folder).backend_tokenizer
        else:
            with reading(self.tokenizer_folder() / "tokenizer.json") as path:
                tokenizer = Tokenizer.from_file(str(path))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @cached_property
    def digest(self) -> str:
        """The same for equal weights, wherever they lie."""
        folders = [self.folder]
        if self.base and not self.base[1]:  # there is no revision to stand for its files
            folders.append(self.base_folder())
        patterns = ("*.safetensors", "pytorch_model*.bin", "adapter_config.json", "tokenizer.json")
        files = [path for folder in folders for pattern in patterns for path in sorted(folder.glob(pattern))]
        return files_digest(files, salt=json.dumps(self.base))

    def base_folder(self) -> Path:
        """The base model's files, which are downloaded if need be."""
        assert self.base
        return fetch(*self.base, **self.hub)

    def tokenizer_folder(self) -> Path:
        """An encoder's adapter leaves even the tokenizer to its base."""
        is_borrowed = self.base and not any(self.folder.glob("tokenizer*"))
        return self.base_folder() if is_borrowed else self.folder

    def special_token(self, role: str) -> str:
        """The text of a token such as "cls" or "eos"."""
        with reading(self.tokenizer_folder() / "tokenizer_config.json") as path:
            token = read_json(path)[f"{role}_token"]
            return str(token["content"] if isinstance(token, dict) else token)

    def special_id(self, role: str) -> int:
        """The id of such a token."""
        return int(self.tokenizer.token_to_id(self.special_token(role)))


def opening_ids(tokenizer: Any) -> list[int]:
    """The tokens that a tokenizer puts before every text: `<s>` for BART, and none for T5."""
    encoding = tokenizer.encode("a")
    pairs = zip(encoding.ids, encoding.special_tokens_mask, strict=True)
    return [token for token, _ in itertools.takewhile(lambda pair: pair[1], pairs)]
