"""Learn what to add to each learner's merit so that the vote does well.

Abilities say how good a learner is alone. Five that agree are worth less together than two that fail differently, and
only the vote's own results can show that.
"""

from dataclasses import replace

import torch

from keyphrasekit.ensemble.voting import Rule
from keyphrasekit.training.ensemble.tuning import Trials

_STEPS = 120
_HALF_RANK = 4.0


def with_offsets(trials: Trials, rule: Rule, penalty: float) -> Rule:
    """The rule with offsets under which the vote puts gold phrases first.

    Args:
        trials: The documents to learn from.
        rule: Its temperature must leave every learner some weight, or that learner's offsets cannot move.
        penalty: On the offsets' squares. Those that are the same for every document bear a tenth of it.
    """
    pad = torch.nn.utils.rnn.pad_sequence
    scores = (trial.ranks.rank_scores(_HALF_RANK).T for trial in trials.documents)
    ranks = pad(list(map(torch.tensor, scores)), batch_first=True).float()
    gains = (trial.hits * trial.weight / (5 + trial.gold) for trial in trials.documents)  # what a hit adds to F1@5
    gold = pad(list(map(torch.tensor, gains)), batch_first=True).float()
    gold /= gold.sum().clamp(min=1e-9)
    unranked = -1e4 * (ranks.sum(2) == 0)
    start, given = (
        torch.tensor(values, dtype=torch.float32) for values in (trials.merits / rule.temperature, trials.traits)
    )
    offsets = torch.zeros(start.shape[1], given.shape[1], requires_grad=True)
    sharpness = torch.tensor(1.5, requires_grad=True)
    penalties = penalty * torch.tensor([0.1, *[1] * (given.shape[1] - 1)])
    optimizer = torch.optim.Adam([offsets, sharpness], lr=0.1)
    for _ in range(_STEPS):
        votes = (ranks @ (start + given @ offsets.T).softmax(1)[..., None])[..., 0]
        loss = -(gold * (sharpness.exp() * votes + unranked).log_softmax(1)).sum() + (penalties * offsets**2).sum()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return replace(rule, offsets=offsets.detach().double().round(decimals=3).tolist())
