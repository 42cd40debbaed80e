"""ExHiRD-h (Chen et al., 2020): a GRU model with a decoder for phrases above one for words, and hard exclusion.

A source word that the vocabulary lacks has an id past its end. The model reads it as unknown, and can copy it.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import PreTrainedConfig, PreTrainedModel, initialization
from transformers.modeling_outputs import Seq2SeqLMOutput

SPECIAL_TOKENS = ("<pad>", "<unk>", "</s>", "<p_start>", "<a_start>", ";")
PAD, UNKNOWN, END, PRESENT, ABSENT, PHRASE_END = range(len(SPECIAL_TOKENS))
_MARKERS = [END, PRESENT, ABSENT]  # what may stand at the start of a phrase


class ExHiRDConfig(PreTrainedConfig):
    """The paper's sizes, and how the model's sources are written."""

    model_type = "exhird"
    vocab_size: int = 50_000
    embedding_size: int = 100
    hidden_size: int = 300
    encoder_layers: int = 2
    dropout: float = 0.0
    max_source_tokens: int = 512


class _State(NamedTuple):
    """Both decoders after a step. `output` joins the word decoder's state with what it attended to."""

    phrase: Tensor
    word: Tensor
    attention: Tensor
    output: Tensor


class ExHiRDModel(PreTrainedModel):
    """A target is a marker, words and `;` for each phrase, and then the end token."""

    config_class = ExHiRDConfig

    def __init__(self, config: ExHiRDConfig) -> None:
        super().__init__(config)
        size = config.hidden_size
        self.embeddings = nn.Embedding(config.vocab_size, config.embedding_size)
        self.encoder = nn.GRU(
            config.embedding_size, size // 2, config.encoder_layers, batch_first=True, bidirectional=True
        )
        self.phrase_decoder = nn.GRUCell(size, size)
        self.phrase_query = nn.Linear(size, size, bias=False)
        self.word_decoder = nn.GRUCell(size + config.embedding_size, size)
        self.word_query = nn.Linear(size, size, bias=False)
        self.join = nn.Linear(2 * size, size, bias=False)
        self.copy_gate = nn.Linear(size, 1)
        self.projection = nn.Linear(size, config.vocab_size)
        self.dropout = nn.Dropout(config.dropout)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """Embeddings as small as the other weights would leave attention blind to the words for hundreds of steps."""
        for weight in module.parameters(recurse=False):
            if isinstance(module, nn.Embedding):
                initialization.normal_(weight)
            else:
                initialization.uniform_(weight, -0.1, 0.1)

    def forward(self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> Any:
        """The mean loss of a label, with the true tokens before it as input."""
        memory, state = self._encode(input_ids, attention_mask)
        targets = labels.clamp(min=PAD)
        outputs = []
        copied = []
        previous = torch.full_like(targets[:, 0], PHRASE_END)
        for target in targets.T:
            state = self._step(previous, state, memory, attention_mask)
            outputs.append(state.output)
            copied.append((state.attention * input_ids.eq(target[:, None])).sum(1))
            previous = target
        real = labels.ne(-100)
        wanted = targets[real]
        written, gate = self._distribution(torch.stack(outputs, 1)[real])
        known = wanted < self.config.vocab_size
        likelihood = written.gather(1, (wanted * known)[:, None])[:, 0] * known + gate * torch.stack(copied, 1)[real]
        return Seq2SeqLMOutput(loss=-(likelihood + 1e-12).log().mean())

    def write(self, input_ids: Tensor, attention_mask: Tensor, window: int, max_tokens: int) -> list[list[list[int]]]:
        """Each source's phrases, decoded greedily. None starts with the first word of one of the `window` before it."""
        memory, state = self._encode(input_ids, attention_mask)
        previous = torch.full_like(input_ids[:, 0], PHRASE_END)
        phrases: list[list[list[int]]] = [[] for _ in input_ids]
        for _ in range(max_tokens):
            state = self._step(previous, state, memory, attention_mask)
            written, gate = self._distribution(state.output)
            probabilities = nn.functional.pad(written, (0, input_ids.shape[1]))
            probabilities.scatter_add_(1, input_ids, gate[:, None] * state.attention)
            pairs = zip(probabilities.detach(), previous.tolist(), phrases, strict=True)
            previous = previous.new_tensor([_choose(*pair, window) for pair in pairs])
            if previous.eq(END).all():
                break
        return [[phrase for phrase in own if phrase] for own in phrases]

    def _embed(self, ids: Tensor) -> Tensor:
        return self.dropout(self.embeddings(ids.where(ids < self.config.vocab_size, UNKNOWN)))

    def _encode(self, input_ids: Tensor, mask: Tensor) -> tuple[Tensor, _State]:
        packed = pack_padded_sequence(self._embed(input_ids), mask.sum(1).cpu(), batch_first=True, enforce_sorted=False)
        states, last = self.encoder(packed)
        memory, _ = pad_packed_sequence(states, batch_first=True, total_length=mask.shape[1])
        summary = torch.cat([last[-2], last[-1]], 1)
        return memory, _State(summary, summary, torch.zeros_like(mask), torch.zeros_like(summary))

    def _step(self, previous: Tensor, state: _State, memory: Tensor, mask: Tensor) -> _State:
        """After a `;` the phrase decoder steps, and the word decoder starts afresh from its state."""
        starts = previous.eq(PHRASE_END)[:, None]
        phrase = self.phrase_decoder(state.output, state.phrase).where(starts, state.phrase)
        phrase_attention = (memory @ self.phrase_query(phrase)[:, :, None])[:, :, 0]
        inputs = torch.cat([state.output, self._embed(previous)], 1) * ~starts
        word = self.word_decoder(inputs, phrase.where(starts, state.word))
        word_attention = (memory @ self.word_query(word)[:, :, None])[:, :, 0]
        # Adding the logits multiplies the two attentions, and the softmax renormalises the product.
        attention = (phrase_attention + word_attention).float().masked_fill(mask.eq(0), -torch.inf).softmax(1)
        context = (attention[:, None].to(memory.dtype) @ memory)[:, 0]
        return _State(phrase, word, attention, self.join(torch.cat([word, context], 1)).tanh())

    def _distribution(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        """The probability of writing each word of the vocabulary, and that of copying a word instead."""
        gate = self.copy_gate(outputs).float().sigmoid()
        return (1 - gate) * self.projection(self.dropout(outputs)).float().softmax(1), gate[:, 0]


def _choose(probabilities: Tensor, previous: int, phrases: list[list[int]], window: int) -> int:
    """The likeliest token that may follow `previous`. A word is also added to `phrases`."""
    if previous == END:
        return END
    if previous == PHRASE_END:
        return _MARKERS[int(probabilities[_MARKERS].argmax())]
    banned = [PAD, UNKNOWN, *_MARKERS]
    if previous in (PRESENT, ABSENT):
        banned += [PHRASE_END, *(phrase[0] for phrase in phrases[max(0, len(phrases) - window) :])]
        phrases.append([])
    probabilities[banned] = -1
    token = int(probabilities.argmax())
    if token != PHRASE_END:
        phrases[-1].append(token)
    return token
