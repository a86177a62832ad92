"""The network of `salience`, told what an encoder made of the tokens in its window."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from hlbench import neural
from hlbench.checkpoints import Checkpoint
from hlbench.search import Passage

from ..salience import learning, network, stored
from ..salience.network import OUTPUTS, Array
from .reading import FrozenEncoder
from .windows import UNREAD, Windows

HEAD_WEIGHTS = "head.safetensors"
_BRIDGE_WIDTH = 256
_BRIDGE_DROPOUT = 0.4


class Head(nn.Module):
    """All that is added to the encoder. Until it is trained, it gives the outputs of `base`."""

    def __init__(self, size: int, base: stored.Trained) -> None:
        super().__init__()
        self.network = learning.Network.of(base)
        last = nn.Linear(_BRIDGE_WIDTH, OUTPUTS + self.network.width)
        for parameter in last.parameters():
            nn.init.zeros_(parameter)
        normalise = nn.LayerNorm(size, elementwise_affine=False)
        activate = nn.Sequential(nn.GELU(), nn.Dropout(_BRIDGE_DROPOUT))
        self.bridge = nn.Sequential(normalise, nn.Linear(size, _BRIDGE_WIDTH), activate, last)

    def forward(self, batch: neural.Batch, states: torch.Tensor) -> torch.Tensor:
        places, real = batch["places"], batch.masks["places"]
        firsts = torch.arange(len(places), device=places.device)[:, None] * states.shape[1]
        told = self.bridge(states.float()).float().flatten(0, 1)
        told = told.index_select(0, (firsts + places.clamp(min=0))[real])
        told = told * (places[real] != UNREAD)[:, None]
        return torch.as_tensor(self.network(batch, told[:, OUTPUTS:]) + told[:, :OUTPUTS])


class Model(nn.Module):
    """What is trained. Without an encoder, its items must bring their states: see `with_states`."""

    def __init__(self, head: Head, encoder: Any = None) -> None:
        super().__init__()
        self.head, self.encoder = head, encoder

    def forward(self, batch: neural.Batch) -> torch.Tensor:
        if self.encoder is None:
            states = batch["states"]
        else:
            read = neural.encoder_half(self.encoder)
            states = read(batch["pieces"], attention_mask=batch.masks["pieces"]).last_hidden_state
        return torch.as_tensor(self.head(batch, states))


def with_states(item: learning.Item, encoder: FrozenEncoder) -> learning.Item:
    """The item with its window's states, in half precision."""
    (states,) = encoder.states([np.asarray(item["pieces"])])
    return item | {"states": states.half().numpy(force=True)}


class Reader:
    """A checkpoint on a device. The small network runs in NumPy, one passage at a time."""

    def __init__(self, checkpoint: Checkpoint, device: str, precision: str) -> None:
        base, chosen = stored.read(checkpoint), neural.choose_device(device)
        tokenizer, encoder = neural.load_tokenizer(checkpoint), neural.load_model(checkpoint)
        self.windows = Windows(tokenizer, checkpoint.settings["window"], base)
        head = Head(encoder.config.hidden_size, base)
        neural.load_weights(checkpoint, HEAD_WEIGHTS, head)
        self.weights = {name: each.numpy(force=True) for name, each in head.network.weights.items()}
        self.bridge = head.bridge.to(chosen).eval()
        self.encoder = FrozenEncoder(encoder, chosen, precision)

    @torch.inference_mode()
    def predict(self, passages: Sequence[Passage]) -> list[Array]:
        """The outputs for each token of each passage."""
        size = 4 if self.encoder.device.type == "cpu" else 256
        outputs = []
        for start in range(0, len(passages), size):
            batch = passages[start : start + size]
            pieces, places = zip(*map(self.windows.window_of, batch), strict=True)
            told = self.bridge(torch.cat(self.encoder.states(pieces)).float()).numpy(force=True)
            by_window = np.split(told, np.cumsum(list(map(len, pieces)))[:-1])
            outputs += list(map(self._outputs, batch, by_window, places))
        return outputs

    def _outputs(self, passage: Passage, window: Array, places: Array) -> Array:
        told = window[places] * (places != UNREAD)[:, None]
        inputs = network.inputs_of(passage, self.windows.base.vocabulary)
        heard = network.forward(self.weights, inputs, network.NUMPY, told[:, OUTPUTS:])
        return heard + told[:, :OUTPUTS]
