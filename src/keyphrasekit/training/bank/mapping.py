"""Learn a linear map from a document's vector to the embeddings of its keyphrases."""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from keyphrasekit.runtime.interface import Floats
from keyphrasekit.sources.bank import Bank
from keyphrasekit.training.bank.building import SHARPNESS

MOST_DOCUMENTS = 5_000  # each costs an encoder pass
_BATCH = 128
_EPOCHS = 3


def fit_mapping(bank: Bank, rows: NDArray[np.intp], vectors: Floats) -> Bank:
    """The bank with a map that suits the vectors of the documents in those rows. Training the phrases' own overfits."""
    mapping = torch.tensor(bank.basis.copy(), requires_grad=True)
    embeddings = torch.from_numpy(bank.embeddings)
    priors = torch.from_numpy(bank.priors)
    optimizer = torch.optim.Adam([mapping], lr=1e-3)
    order = np.random.default_rng(0).permutation(np.tile(np.arange(len(vectors)), _EPOCHS))
    for batch in np.array_split(order, -(-len(order) // _BATCH)):
        logits = SHARPNESS * torch.from_numpy(vectors[batch]) @ mapping @ embeddings.T + priors
        documents, phrases, _ = bank.labels.take(rows[batch])
        (-logits.log_softmax(1)[documents.tolist(), phrases.tolist()]).sum().div(len(batch)).backward()
        optimizer.step()
        optimizer.zero_grad()
    return replace(bank, mapping=SHARPNESS * mapping.detach().numpy())
