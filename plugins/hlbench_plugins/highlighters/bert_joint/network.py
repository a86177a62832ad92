"""The network, its loss and its decoding rule."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from hlbench import neural

PLACES = 64
"""Sentences from here on share one position embedding."""
_IMPOSSIBLE = -1e9


class Logits(NamedTuple):
    """Two for each input, and for each piece one as a start and one as an end."""

    sentence: Tensor
    start: Tensor
    end: Tensor


class JointModel(nn.Module):
    """An encoder with a sentence classifier on its first token, and start and end heads."""

    def __init__(self, encoder: Any, positions: bool, dropout: float = 0.0) -> None:
        super().__init__()
        self.encoder = encoder
        self.dropout = nn.Dropout(dropout)
        width = encoder.config.hidden_size
        self.added = nn.ModuleDict({"sentence": nn.Linear(width, 2), "span": nn.Linear(width, 2)})
        if positions:
            # Zeros leave the pretrained encoder undisturbed, also at places that training lacks.
            table = torch.zeros(PLACES, encoder.get_input_embeddings().embedding_dim)
            self.added["positions"] = nn.Embedding.from_pretrained(table, freeze=False)

    def forward(self, ids: Tensor, words: Tensor, places: Tensor, mask: Tensor | None) -> Logits:
        embedded = self.encoder.get_input_embeddings()(ids)
        if "positions" in self.added:
            place = self.added["positions"](places.clamp(max=PLACES - 1))
            embedded = (embedded + place[:, None]).to(embedded.dtype)
        if mask is not None and self.encoder.config._attn_implementation == "sdpa":
            mask = mask[:, None, None]  # else transformers inspects it, and waits for the card
        states = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        with torch.autocast(ids.device.type, enabled=False):
            states = self.dropout(states.float())
            start, end = self.added["span"](states).unbind(-1)
            return Logits(
                self.added["sentence"](states[:, 0]),
                start.masked_fill((words == 0) | (words == words.roll(1, 1)), _IMPOSSIBLE),
                end.masked_fill((words == 0) | (words == words.roll(-1, 1)), _IMPOSSIBLE),
            )


def joint_loss(logits: Logits, batch: neural.Batch, span_weight: float) -> Tensor:
    """λ(start + end) + sentence, with no span loss on negative sentences."""
    start = cross_entropy(logits.start, batch["start"], reduction="none")
    end = cross_entropy(logits.end, batch["end"], reduction="none")
    span = torch.where(batch["label"] == 1, start + end, 0).mean()
    return span_weight * span + cross_entropy(logits.sentence, batch["label"])


def decode(logits: Logits, words: Tensor) -> tuple[Tensor, Tensor]:
    """Each input's probability, and the words of its best start and of the best end from there."""
    start = logits.start.argmax(1, keepdim=True)
    earlier = torch.arange(words.shape[1], device=words.device) < start
    end = logits.end.masked_fill(earlier, -torch.inf).argmax(1, keepdim=True)
    return logits.sentence.softmax(1)[:, 1], words.gather(1, torch.cat([start, end], 1)) - 1
