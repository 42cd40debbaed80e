"""What both trainers do at a checkpoint: take the validation loss, and call back without moving the random state."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import DataCollatorForSeq2Seq

from keyphrasekit.training.generator.paradigm import Paradigm


def own_batches(accelerator: Any, rows: Sequence[int], size: int) -> list[Sequence[int]]:
    """This process's batches of the rows."""
    batches = [rows[start : start + size] for start in range(0, len(rows), size)]
    return batches[accelerator.process_index :: accelerator.num_processes]


def validation_loss(accelerator: Any, model: Any, split: Any, paradigm: Paradigm, batch_size: int) -> float:
    """The mean loss of a target token, whatever the batch size and the number of processes."""
    model = accelerator.unwrap_model(model).eval()
    collate = DataCollatorForSeq2Seq(paradigm.tokenizer)
    total = torch.zeros((), device=accelerator.device)
    with torch.no_grad():
        for rows in own_batches(accelerator, range(len(split)), batch_size):
            total += paradigm.summed_loss(model, collate([split[n] for n in rows]).to(accelerator.device))
    model.train()
    return float(accelerator.reduce(total, "sum")) / sum(map(len, split["labels"]))


def same_random_state() -> Any:
    """Restore the random state after the block. It touches a GPU only if the run uses one."""
    return torch.random.fork_rng(devices=[torch.cuda.current_device()] if torch.cuda.is_initialized() else [])
