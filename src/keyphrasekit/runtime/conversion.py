"""Convert a BERT or a BART from safetensors to CTranslate2's format, in NumPy. `cache` runs this as a program."""

import json
import sys
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.runtime.interface import Floats
from keyphrasekit.runtime.tensors import Tensors
from keyphrasekit.runtime.weights import Weights

_ACTIVATIONS = {"gelu": "GELU", "gelu_new": "GELUTanh", "relu": "RELU", "silu": "SWISH", "swish": "SWISH"}
_BART_POSITION_OFFSET = 2


class _Converter:
    """Fills CTranslate2's description of a model, which it calls a spec."""

    def __init__(self, weights: Weights, tensors: Tensors, precision: str) -> None:
        import ctranslate2

        with patch.dict(sys.modules, torch=None):  # they would import torch, and do not need it
            self._specs = ctranslate2.specs
        self._weights = weights
        self._config = weights.config
        self._tensors = tensors
        self._precision = precision

    def bert(self, layers: int | None) -> Any:
        config = self._config
        encoder = self._specs.TransformerEncoderSpec(
            config["num_hidden_layers"] if layers is None else layers,
            config["num_attention_heads"],
            pre_norm=False,
            activation=self._specs.Activation[_ACTIVATIONS[config["hidden_act"]]],
            layernorm_embedding=True,
        )
        encoder.scale_embeddings = False
        words = self._tensors["embeddings.word_embeddings.weight"]
        self._set_weight(encoder.embeddings[0], words)
        first_segment = self._tensors["embeddings.token_type_embeddings.weight"][0]  # every token is in it
        encoder.position_encodings.encodings = self._tensors["embeddings.position_embeddings.weight"] + first_segment
        self._set_norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
        for number, layer in enumerate(encoder.layer):
            name = f"encoder.layer.{number}"
            attention = layer.self_attention
            self._set_linear(attention.linear[0], *(f"{name}.attention.self.{p}" for p in ("query", "key", "value")))
            self._set_linear(attention.linear[1], f"{name}.attention.output.dense")
            self._set_norm(attention.layer_norm, f"{name}.attention.output.LayerNorm")
            self._set_linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
            self._set_linear(layer.ffn.linear_1, f"{name}.output.dense")
            self._set_norm(layer.ffn.layer_norm, f"{name}.output.LayerNorm")
        spec = self._specs.TransformerEncoderModelSpec(encoder)
        spec.register_vocabulary([f"<{number}>" for number in range(len(words))])  # it is only ever given ids
        spec.config.layer_norm_epsilon = config["layer_norm_eps"]
        return spec

    def bart(self) -> Any:
        config = self._config
        spec = self._specs.TransformerSpec.from_config(
            (config["encoder_layers"], config["decoder_layers"]),
            config["encoder_attention_heads"],
            pre_norm=False,
            activation=self._specs.Activation[_ACTIVATIONS[config["activation_function"]]],
            layernorm_embedding=True,
        )
        for part, name in (
            (spec.encoder.embeddings[0], "encoder.embed_tokens.weight"),
            (spec.decoder.embeddings, "decoder.embed_tokens.weight"),
            (spec.decoder.projection, "lm_head.weight"),
        ):
            self._set_weight(part, self._tensors[name if name in self._tensors else "shared.weight"])
        if "final_logits_bias" in self._tensors and self._tensors["final_logits_bias"].any():
            spec.decoder.projection.bias = self._tensors["final_logits_bias"][0]
        self._set_bart_stack(spec.encoder, "encoder")
        self._set_bart_stack(spec.decoder, "decoder")
        size = len(spec.decoder.projection.weight)
        vocabulary = [self._weights.tokenizer.id_to_token(number) or f"<unused {number}>" for number in range(size)]
        spec.register_source_vocabulary(vocabulary)
        spec.register_target_vocabulary(vocabulary)
        spec.config.bos_token = self._weights.special_token("bos")
        spec.config.unk_token = self._weights.special_token("unk")
        spec.config.eos_token = self._weights.special_token("eos")
        spec.config.decoder_start_token = vocabulary[config["decoder_start_token_id"]]
        return spec

    def _set_bart_stack(self, stack: Any, side: str) -> None:
        stack.scale_embeddings = bool(self._config.get("scale_embedding"))
        stack.position_encodings.encodings = self._tensors[f"{side}.embed_positions.weight"][_BART_POSITION_OFFSET:]
        self._set_norm(stack.layernorm_embedding, f"{side}.layernorm_embedding")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            self._set_linear(layer.self_attention.linear[0], *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
            self._set_linear(layer.self_attention.linear[1], f"{name}.self_attn.out_proj")
            self._set_norm(layer.self_attention.layer_norm, f"{name}.self_attn_layer_norm")
            if side == "decoder":
                for linear, parts in zip(layer.attention.linear, (["q"], ["k", "v"], ["out"]), strict=True):
                    self._set_linear(linear, *(f"{name}.encoder_attn.{part}_proj" for part in parts))
                self._set_norm(layer.attention.layer_norm, f"{name}.encoder_attn_layer_norm")
            self._set_linear(layer.ffn.linear_0, f"{name}.fc1")
            self._set_linear(layer.ffn.linear_1, f"{name}.fc2")
            self._set_norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")

    def _set_norm(self, spec: Any, name: str) -> None:
        spec.gamma = self._tensors[f"{name}.weight"]
        spec.beta = self._tensors[f"{name}.bias"]

    def _set_linear(self, spec: Any, *names: str) -> None:
        """Several layers that read the same input become one."""
        self._set_weight(spec, np.concatenate([self._tensors[f"{name}.weight"] for name in names]))
        spec.bias = np.concatenate([self._tensors[f"{name}.bias"] for name in names])

    def _set_weight(self, spec: Any, matrix: Floats) -> None:
        """Each matrix is quantised as it is read, so that the whole model is never in memory as float32."""
        spec.weight = matrix
        if self._precision == "int8":
            largest = np.maximum(matrix.max(1), -matrix.min(1))
            spec.weight_scale = 127 / np.where(largest > 0, largest, np.float32(127))
            scaled = matrix * spec.weight_scale[:, None]
            spec.weight = np.rint(scaled, out=scaled).astype(np.int8)


def convert(folder: str, base: str | None, precision: str, layers: int | None, output: str) -> None:
    """Write the model in `folder`, which may lie on top of `base`, to the folder `output`."""
    weights = Weights(Path(folder))
    converter = _Converter(weights, Tensors(weights.folder, Path(base) if base else None), precision)
    try:
        spec = converter.bart() if weights.config["model_type"] == "bart" else converter.bert(layers)
        spec.validate()
    except (KeyError, IndexError, TypeError) as error:
        raise InputError(f"{weights.folder / 'config.json'} does not fit the weights: {first_line(error)}") from error
    spec.optimize()
    spec.save(output)


if __name__ == "__main__":
    try:
        convert(*json.loads(sys.argv[1]))
    except (InputError, OSError) as problem:
        sys.exit(str(problem))
