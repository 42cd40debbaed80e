"""NeuralCD, IRT and DINA: three models of whether a learner gets a document right, fitted to response logs."""

import copy
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

_BATCHES = 60  # an epoch, however many logs there are
_LEAST_BATCH = 48
_MAX_EPOCHS = 60
_PATIENCE = 3
_PAPER_RATE = 2e-4
_PAPER_EPOCHS = 20


class Quality(NamedTuple):
    """How well a diagnoser predicts the test logs. AUC is None when they are all right or all wrong."""

    auc: float | None
    accuracy: float
    rmse: float


class Diagnoser(nn.Module):
    """`forward` gives the logit that each learner gets each document right. `topic` is Q: each document's own."""

    def __init__(self, learners: int, topic: Tensor, topics: int) -> None:
        super().__init__()
        self.topic = topic
        # All start level, so that a learner or document with few logs stays ordinary instead of random.
        self.ability = nn.Parameter(torch.zeros(learners, topics))
        self.difficulty = nn.Parameter(torch.zeros(len(topic)))
        self.discrimination = nn.Parameter(torch.zeros(len(topic)))

    def groups(self) -> list[dict[str, object]]:
        """The parameters and their learning rates."""
        return [{"params": list(self.parameters()), "lr": 0.02}]

    def constrain(self) -> None:
        """Called after each step."""


class NeuralCD(Diagnoser):
    """Wang et al. (2020). Weights are never negative, so more ability never makes a right answer less likely.

    Q keeps only the document's own topic, so its other difficulties would never be used, and it has just that one.
    """

    def __init__(self, learners: int, topic: Tensor, topics: int) -> None:
        super().__init__(learners, topic, topics)
        self.layers = nn.ModuleList([nn.Linear(topics, 512), nn.Linear(512, 256), nn.Linear(256, 1)])
        for layer in self.layers:
            nn.init.xavier_normal_(layer.weight)
            nn.init.zeros_(layer.bias)
            layer.weight.data.abs_()

    def forward(self, learner: Tensor, document: Tensor) -> Tensor:
        topic = self.topic[document]
        gap = self.ability[learner, topic].sigmoid() - self.difficulty[document].sigmoid()
        x = (self.discrimination[document].sigmoid() * gap)[:, None] * functional.one_hot(topic, self.ability.shape[1])
        for layer in self.layers[:-1]:
            # Centring only moves the next bias. Without it, hundreds of positive inputs saturate every unit at once.
            x = functional.dropout(layer(x).sigmoid() - 0.5, 0.5, self.training)
        return self.layers[-1](x)[:, 0]

    def groups(self) -> list[dict[str, object]]:
        factors = [self.ability, self.difficulty, self.discrimination]
        return [{"params": factors, "lr": 0.01}, {"params": list(self.layers.parameters()), "lr": 2e-4}]

    def constrain(self) -> None:
        for layer in self.layers:
            layer.weight.data.clamp_(min=0)


class IRT(Diagnoser):
    """The two-parameter logistic model. A learner has one ability, whatever the topic."""

    def forward(self, learner: Tensor, document: Tensor) -> Tensor:
        slope = 4 * self.discrimination[document].sigmoid()
        return slope * (self.ability[learner, 0] - self.difficulty[document])


class DINA(Diagnoser):
    """A learner has mastered a topic or not. A master is right unless it slips, and any other only by a guess."""

    def __init__(self, learners: int, topic: Tensor, topics: int) -> None:
        super().__init__(learners, topic, topics)
        # A document has too few logs to find its slip and guess alone, so it learns how far it is from the usual.
        self.usual = nn.Parameter(torch.tensor([1.0, 0.0]))

    def forward(self, learner: Tensor, document: Tensor) -> Tensor:
        mastery = self.ability[learner, self.topic[document]].sigmoid()
        no_slip = (self.usual[0] - 2 * self.difficulty[document]).sigmoid()
        guess = no_slip * (self.usual[1] - 2 * self.discrimination[document]).sigmoid()  # so that mastery never hurts
        return (mastery * no_slip + (1 - mastery) * guess).logit(eps=1e-6)

    def groups(self) -> list[dict[str, object]]:
        shared = [self.ability, self.usual]
        own = [self.difficulty, self.discrimination]
        return [{"params": shared, "lr": 0.05}, {"params": own, "lr": 0.01}]


DIAGNOSERS: dict[str, type[Diagnoser]] = {"NeuralCD": NeuralCD, "IRT": IRT, "DINA": DINA}


def fit_diagnoser(
    name: str, responses: NDArray[np.bool_], topic: NDArray[np.intp], topics: int, seed: int, as_published: bool = False
) -> tuple[Diagnoser, Quality]:
    """Fit to `responses[document, learner]`. The logs split 7:1:2 by the seed alone, the same for every diagnoser.

    `as_published` trains as the AEKE paper does: from Xavier initialisation, at one rate, and for all its epochs.
    """
    right = torch.tensor(responses, dtype=torch.float32).flatten()
    learners = responses.shape[1]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        train, validation, test = torch.randperm(len(right)).tensor_split([len(right) * 7 // 10, len(right) * 8 // 10])
        model = DIAGNOSERS[name](learners, torch.tensor(topic), topics)

        def loss(logs: Tensor) -> Tensor:
            return functional.binary_cross_entropy_with_logits(model(logs % learners, logs // learners), right[logs])

        for factor in (model.ability, model.difficulty, model.discrimination) if as_published else ():
            nn.init.xavier_normal_(factor.view(len(factor), -1))
        groups = [{"params": list(model.parameters()), "lr": _PAPER_RATE}] if as_published else model.groups()
        optimizer = torch.optim.Adam(groups, fused=True)
        best = model.state_dict()
        losses = []
        for epoch in range(_PAPER_EPOCHS if as_published else _MAX_EPOCHS):
            model.train()
            for batch in train[torch.randperm(len(train))].split(max(_LEAST_BATCH, -(-len(train) // _BATCHES))):
                optimizer.zero_grad()
                loss(batch).backward()
                optimizer.step()
                model.constrain()
            model.eval()
            losses.append(loss(validation).item())
            if np.argmin(losses) == epoch:
                best = copy.deepcopy(model.state_dict())
            elif np.argmin(losses) + _PATIENCE <= epoch and not as_published:
                break
    model.load_state_dict(best)
    predicted = model(test % learners, test // learners).sigmoid().detach().numpy()
    return model, _quality(predicted, right[test].numpy())


def _quality(predicted: NDArray[np.float32], right: NDArray[np.float32]) -> Quality:
    from sklearn.metrics import roc_auc_score

    auc = float(roc_auc_score(right, predicted)) if 0 < right.mean() < 1 else None
    return Quality(auc, float(np.mean((predicted >= 0.5) == right)), float(np.sqrt(np.mean((predicted - right) ** 2))))
