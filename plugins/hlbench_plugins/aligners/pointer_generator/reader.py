"""Read a trained network's attention. It sees the whole document, however long."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from hlbench import Document, Links, neural
from hlbench.checkpoints import Checkpoint

from ..links import Pair, attended_links
from .network import Network
from .vocabulary import Vocabulary

WEIGHTS, TOKENS = "model.safetensors", "vocabulary.json"


class Reader:
    """A checkpoint's network on its device."""

    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        self.device = neural.choose_device(device)
        self.vocabulary = Vocabulary(json.loads(checkpoint.path(TOKENS).read_bytes()))
        self.network = Network(**checkpoint.settings)
        neural.load_weights(checkpoint, WEIGHTS, self.network)
        self.network.to(self.device).eval()

    def align(self, documents: Sequence[Document], abstracts: Sequence[Document]) -> list[Links]:
        """The links of each document."""
        split = self.vocabulary.split
        return attended_links(documents, abstracts, split, self._attend, self.device)

    def _attend(self, pairs: list[Pair]) -> Iterator[NDArray[np.float32]]:
        source, mask = neural.pad([pair.source.ids for pair in pairs], self.device)
        target, _ = neural.pad([pair.target.ids for pair in pairs], self.device)
        attention = self.network.read(source, mask, target).attention.cpu().numpy()
        for weights, pair in zip(attention, pairs, strict=True):
            yield weights[: len(pair.target.ids), : len(pair.source.ids)]
