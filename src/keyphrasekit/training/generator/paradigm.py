"""What both trainers ask of a way to write phrases: One2Seq, One2Set or ExHiRD's."""

from typing import Any, Protocol

from keyphrasekit.sources.beams.forms import DELIMITER, MASK
from keyphrasekit.text.protocol import Runs, protocol_key


class Paradigm(Protocol):
    """Turns rows into token ids, and a batch of those into a loss."""

    tokenizer: Any

    def encode(self, source: str, target: str) -> dict[str, list[int]]:
        """A row's `input_ids`, `attention_mask` and `labels`."""

    def summed_loss(self, model: Any, batch: Any) -> Any:
        """The sum of the losses of a batch's labels."""


def present_and_absent(source: str, target: str) -> tuple[list[str], list[str]]:
    """A target's distinct phrases, split as the scorer splits them. Present ones are in the source's order."""
    runs = Runs(protocol_key.__wrapped__(source.replace(MASK, " . ")))  # whole documents would swamp its cache
    starts = {phrase: runs.find(protocol_key(phrase)) for phrase in map(str.strip, target.split(DELIMITER)) if phrase}
    present = sorted(filter(starts.__getitem__, starts), key=lambda phrase: (starts[phrase][0], phrase))
    return present, [phrase for phrase in starts if not starts[phrase]]
