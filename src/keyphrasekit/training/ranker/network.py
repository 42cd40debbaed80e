"""Fit the ranker's network."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from keyphrasekit.ranking.features import Row
from keyphrasekit.ranking.network import Network, as_matrix
from keyphrasekit.runtime.interface import Floats

_MEMBERS = 4  # side by side; their mean is steadier than any one
_WIDTH = 48
_BATCH = 256
_EPOCHS = 4
_LEAST_STEPS = 200  # few documents get more passes, within reason
_RATE = 4e-3
_DROPOUT = 0.1
# Added to the log odds after a first fit. Authors like single words more than readers and indexers do, and a whole
# noun phrase reads better. This much costs nothing on validation data. A later fit can learn it away.
_PREFERENCE = {"text.ever_noun_phrase": 0.4, "text.lone_word": -0.4, "text.present": -0.12}


def fit_network(rows: Sequence[Row], gold: Sequence[bool], seed: int, start: Network | None = None) -> Network:
    """Minimise the log loss, which is what makes the scores probabilities. A few documents do if there is a `start`."""
    features = start.features if start else sorted({name for row in rows for name in row})
    return fit_matrix(features, as_matrix(rows, features), gold, seed, start)


def fit_matrix(features: list[str], matrix: Floats, gold: Any, seed: int, start: Network | None = None) -> Network:
    """`fit_network`, for a matrix with a column for each feature."""
    random = torch.Generator().manual_seed(seed)
    network = start or Network(features, _initial(matrix, float(np.mean(gold)), seed))
    inputs = torch.from_numpy(network.standardised(matrix))
    targets = torch.tensor(gold, dtype=torch.float32)
    w = {
        k: torch.tensor(v, requires_grad=True) for k, v in network.weights.items() if k.startswith(("hidden", "output"))
    }
    offsets = torch.from_numpy(matrix @ network.weights["preference"])
    epochs = int(np.clip(_LEAST_STEPS * _BATCH / len(matrix), _EPOCHS, 3 * _EPOCHS))
    batches = [b for _ in range(epochs) for b in torch.randperm(len(matrix), generator=random).split(_BATCH)]
    groups = [
        {"params": [w["hidden"], w["output"]]},
        {"params": [w["hidden_bias"], w["output_bias"]], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, _RATE, weight_decay=0 if start else 0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
    for batch in batches:
        kept = torch.rand(_MEMBERS, len(batch), _WIDTH, generator=random) > _DROPOUT
        hidden = (inputs[batch] @ w["hidden"] + w["hidden_bias"]).relu() * kept / (1 - _DROPOUT)
        logits = (hidden @ w["output"] + w["output_bias"])[..., 0] + offsets[batch]
        torch.nn.functional.binary_cross_entropy_with_logits(logits, targets[batch].expand_as(logits)).backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    trained = network.weights | {name: weight.detach().numpy() for name, weight in w.items()}
    if not start:
        trained["preference"] = np.array([_PREFERENCE.get(name, 0) for name in features], np.float32)
    return Network(features, {name: weight.astype(np.float16).astype(np.float32) for name, weight in trained.items()})


def _initial(matrix: Floats, share: float, seed: int) -> dict[str, Floats]:
    random = np.random.default_rng(seed)
    size = matrix.shape[1]
    weights: dict[str, Any] = {
        "mean": matrix.mean(0),
        "scale": matrix.std(0) + 0.02,
        "preference": np.zeros(size),
        "hidden": random.normal(0, 0.5 / size**0.5, (_MEMBERS, size, _WIDTH)),
        "hidden_bias": np.zeros((_MEMBERS, 1, _WIDTH)),
        "output": random.normal(0, 0.5 / _WIDTH**0.5, (_MEMBERS, _WIDTH, 1)),
        "output_bias": np.full((_MEMBERS, 1, 1), np.log(share + 1e-4)),
    }
    return {name: weight.astype(np.float32) for name, weight in weights.items()}
