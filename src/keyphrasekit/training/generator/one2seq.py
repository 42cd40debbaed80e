"""One2Seq: the model writes all of a document's phrases as one sequence, with `;` between them."""

from typing import Any

from keyphrasekit.sources.beams.forms import DELIMITER
from keyphrasekit.training.generator.control_tokens import ControlTokens
from keyphrasekit.training.generator.recipe import Training


class One2Seq:
    """A `Paradigm` for any sequence-to-sequence model."""

    def __init__(self, tokenizer: Any, recipe: Training) -> None:
        self.tokenizer = tokenizer
        self._recipe = recipe
        self._controls = ControlTokens(tokenizer)

    def encode(self, source: str, target: str) -> dict[str, list[int]]:
        """A row's `input_ids`, `attention_mask` and `labels`."""
        inputs = self.tokenizer(
            self._controls.write(source), truncation=True, max_length=self._recipe.max_source_tokens
        )
        return {
            "input_ids": inputs["input_ids"],
            "attention_mask": inputs["attention_mask"],
            "labels": self._labels(source, target),
        }

    def summed_loss(self, model: Any, batch: Any) -> Any:
        """The sum of the losses of a batch's labels."""
        return model(**batch).loss * batch["labels"].ne(-100).sum()

    def _labels(self, source: str, target: str) -> list[int]:
        return self._target_ids(target.replace(DELIMITER, f"{DELIMITER} ").replace("  ", " "))

    def _target_ids(self, text: str, add_special_tokens: bool = True) -> list[int]:
        """A space before a phrase gives it the tokens that it has in running text, so it can be copied."""
        text = " " + self._controls.write(text.lower() if self._recipe.lowercase_targets else text)
        limit = self._recipe.max_target_tokens
        ids = self.tokenizer(text, add_special_tokens=add_special_tokens, truncation=True, max_length=limit)
        return list(ids["input_ids"])
