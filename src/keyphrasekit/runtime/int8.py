"""Run an encoder's linear layers in int8, on processors where that is faster."""

from __future__ import annotations

import torch
from torch import Tensor, nn

_LEAST_WIDTH = 256  # a narrower layer is quicker as it is


class Int8Linear(nn.Module):
    """Each token and each output has a scale of its own, so no text can sway another."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach()
        self._scale = weight.abs().amax(1).clamp_min(1e-12) / 127
        self._weight = (weight / self._scale[:, None]).round().to(torch.int8).T
        self._bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        scale = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_min_(1e-12).div_(127)
        products = torch._int_mm((rows * scale.reciprocal()).round_().to(torch.int8), self._weight).float()
        return torch.addcmul(self._bias, products.mul_(scale), self._scale, out=products).view(*inputs.shape[:-1], -1)


def is_faster(device: torch.device | str) -> bool:
    """Without AVX-512 VNNI, torch multiplies int8 matrices in a plain loop."""
    capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return (
        torch.device(device).type == "cpu"
        and torch.backends.mkldnn.is_available()
        and bool(capabilities.get("avx512_vnni"))
    )


def quantize(model: nn.Module) -> None:
    """Replace the model's wide linear layers. It can no longer be trained or saved."""
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if type(layer) is nn.Linear and min(layer.in_features, layer.out_features) >= _LEAST_WIDTH:
                setattr(parent, name, Int8Linear(layer))
