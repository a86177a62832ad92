"""A frozen encoder's states, and a head that joins them with what `marker` is told of a token."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import nn

from hlbench import neural

from ..marker.clues import OUTPUTS, logits_of
from ..salience.learning import groups_of, means
from ..salience.network import Groups
from .windows import SIGNS

HEAD_WEIGHTS = "head.safetensors"
LENGTH_STEP = 16
_WIDTH = 96
_DROPOUT = 0.3
_SENTENCE_SIGNS = 6


def padded_length(length: int) -> int:
    """A CPU compiles kernels for each shape of batch that it meets, so lengths are rounded up."""
    return -(-length // LENGTH_STEP) * LENGTH_STEP


def batches_of(items: Sequence[Mapping[str, Any]], device: torch.device) -> list[neural.Indexes]:
    """The windows that the encoder reads together."""
    lengths = [padded_length(len(item["pieces"])) for item in items]
    # More padding would change how sums are rounded, and a CPU is kept busy without it.
    return neural.token_batches(lengths, neural.batch_tokens(device), padded=device.type != "cpu")


def encode(encoder: Any, batch: neural.Batch) -> torch.Tensor:
    """For each window, the state of its opening piece and then those of its tokens."""
    length = batch["pieces"].shape[1]
    pieces, real, segments = (
        nn.functional.pad(rows, (0, padded_length(length) - length))
        for rows in (batch["pieces"], batch.masks["pieces"], batch["types"])
    )
    mask = neural.attention_mask(encoder, real)
    has_types = getattr(encoder.config, "type_vocab_size", 1) > 1
    types = {"token_type_ids": segments} if has_types else {}
    states: torch.Tensor = encoder(pieces, attention_mask=mask, **types).last_hidden_state
    windows = torch.arange(len(real), device=real.device)[:, None]
    return states[windows, nn.functional.pad(batch["places"], (1, 0))]


class Head(nn.Module):
    """Rates each token by itself and by its sentence, and the window as an answer to the query."""

    centre: torch.Tensor
    spread: torch.Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))
        self.states, self.signs = nn.Linear(size, _WIDTH), nn.Linear(SIGNS, _WIDTH)
        self.sentence = nn.Sequential(
            nn.Linear(_WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, OUTPUTS)
        )
        self.token = nn.Linear(_WIDTH, OUTPUTS)
        self.answers = nn.Linear(size, 1)
        self.context = nn.Parameter(torch.zeros(_WIDTH + _SENTENCE_SIGNS, _WIDTH))
        self.relevance = nn.Parameter(torch.zeros(_WIDTH))

    def load(self, path: Path) -> None:
        """Take stored weights. Those that an older checkpoint lacks stay without effect."""
        self.load_state_dict(self.state_dict() | safetensors.torch.load_file(path))

    def standardise(self, states: torch.Tensor) -> None:
        """Measure states against these. Unscaled, a few huge features would drown the others."""
        self.centre, self.spread = states.mean(0), 2 * states.std(0, correction=0) + 1e-3

    def forward(
        self, batch: neural.Batch, states: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits of the windows' tokens, end to end, and that each window answers."""
        real = batch.masks["places"]
        signs, states = batch["signs"][real], (states.float() - self.centre) / self.spread
        states = states * nn.functional.dropout(
            torch.ones_like(states[:, :1]), _DROPOUT, self.training
        )
        tokens = nn.functional.gelu(self.states(states[:, 1:][real]) + self.signs(signs)).float()
        sentences = groups_of(batch["sentences"], real)
        own = means(tokens, sentences)
        counts = batch["sentences"].amax(1) + 1
        windows = Groups(torch.repeat_interleave(counts), len(counts))
        whole = means(own, windows)
        context = [own - whole[windows.members], _sentence_signs(sentences, windows, counts)]
        ratings = self.sentence(own + torch.cat(context, 1) @ self.context)
        logits = logits_of(self.token(tokens) + ratings[sentences.members], signs) - 1
        return logits, self.answers(states[:, 0])[:, 0] + whole @ self.relevance


def _sentence_signs(sentences: Groups, windows: Groups, counts: torch.Tensor) -> torch.Tensor:
    """Each sentence's length and its place in its window, which has `counts` sentences."""
    sizes, count = torch.bincount(sentences.members), counts[windows.members]
    firsts = (counts.cumsum(0) - counts)[windows.members]
    place = torch.arange(sentences.total, device=counts.device) - firsts
    lengths = sizes.log() - 2.5, 3 / (sizes + 2), count.log() - 2
    return torch.stack([*lengths, place == 1, place == count - 2, 1 / (1 + place)], 1)
