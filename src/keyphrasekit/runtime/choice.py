"""Choose the device, the library and the precision that models run with. The models know nothing of that choice."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from keyphrasekit.errors import InputError, check_choice, needing_extras
from keyphrasekit.runtime import ctranslate2_backend
from keyphrasekit.runtime.interface import Decoder, Encode
from keyphrasekit.runtime.weights import Weights

BACKENDS = ("auto", "ctranslate2", "transformers")
DTYPES = ("auto", "float32", "bfloat16", "float16")


@dataclass(frozen=True)
class Runtime:
    """BERT and BART run on CTranslate2 on a CPU. Everything else runs on torch, which is also the reference.

    Attributes:
        dtype: Of the decoder on torch.
        precision: Of the encoders on CTranslate2, "int8" or "float32". Its decoder is always int8.
    """

    device: str = "cpu"
    backend: str = "auto"
    dtype: str = "auto"
    precision: str = "int8"

    @classmethod
    def choose(cls, device: Any = None, backend: str = "auto", dtype: Any = "auto") -> "Runtime":
        """Check a user's choices. Without a `device`, a GPU is taken if torch can use one."""
        dtype = str(dtype or "auto").removeprefix("torch.")
        check_choice("backend", backend, BACKENDS)
        check_choice("dtype", dtype, DTYPES)
        if str(device) == "cpu" or (device is None and (backend == "ctranslate2" or not _may_have_gpu())):
            return cls("cpu", backend, dtype)
        with needing_extras():
            from keyphrasekit.runtime.devices import usable_device
        return cls(str(usable_device(device)), backend, dtype)

    def backend_for(self, weights: Weights) -> str:
        """The library that runs a model: "ctranslate2" or "transformers"."""
        architecture = weights.config["model_type"]
        possible = architecture in ("bart", "bert") and self.device == "cpu"
        if self.backend == "ctranslate2" and not possible:
            raise InputError(f"backend='ctranslate2' runs BART and BERT on a CPU, not {architecture} on {self.device}")
        if self.backend == "transformers" or not possible:
            return "transformers"
        if self.dtype != "auto":
            raise InputError("dtype needs backend='transformers' or a GPU, since 'ctranslate2' is int8")
        return "ctranslate2"

    def encoder(self, weights: Weights, layers: int | None = None) -> Encode:
        """An encoder that gives the states after that many layers, or after all."""
        if self.backend_for(weights) == "ctranslate2":
            return ctranslate2_backend.open_encoder(weights, layers, self.precision)
        with needing_extras():
            from keyphrasekit.runtime.torch_backend import TorchEncoder

            return TorchEncoder(weights, layers, self.device)

    def decoder(self, weights: Weights, phrases: Sequence[str] = ()) -> Decoder:
        """A decoder whose shortlist can spell those known phrases."""
        if self.backend_for(weights) == "ctranslate2":
            return ctranslate2_backend.Int8Decoder(weights, phrases)
        with needing_extras():
            from keyphrasekit.runtime.torch_backend import TorchDecoder

            return TorchDecoder(weights, self.device, self.dtype)


def _may_have_gpu() -> bool:
    """Importing torch takes seconds, so it is asked only if it is loaded already or a CUDA driver answers."""
    return bool(sys.modules.get("torch") or (ctranslate2_backend.cuda_devices() and find_spec("torch")))
