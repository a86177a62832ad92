"""An encoder under the network of `salience`: both are told each token's cheap features."""

import math
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import torch

from hlbench import neural
from hlbench.checkpoints import Checkpoint, Draft

from ...search import Passage
from ...search.tokens import atoms, is_token
from ..salience import learning
from ..salience.features import FEATURES, ONE
from ..salience.network import Array

_HEAD = "head.safetensors"
_WIDTH, _BLOCKS = 192, 2
_LONGEST_WINDOW = 512
_NO_VOCABULARY = np.empty(0, np.int64)  # the encoder knows the words


class Head(torch.nn.Module):
    """All that is added to the encoder."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        embedded = encoder.get_input_embeddings().embedding_dim
        self.hints = torch.nn.Parameter(torch.zeros(FEATURES, embedded))
        self.bridge = torch.nn.Linear(encoder.config.hidden_size, _WIDTH)
        self.network = learning.Network(len(_NO_VOCABULARY), _WIDTH, _BLOCKS)


class Model(torch.nn.Module):
    """Gives the outputs of `salience`'s network for the items of `item_of`."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder, self.head = encoder, Head(encoder)

    def forward(self, batch: neural.Batch) -> torch.Tensor:
        real, head = batch.masks["terms"], self.head
        sizes = batch["windows"][batch.masks["windows"]]
        filled = torch.arange(int(sizes.max()), device=real.device) < sizes[:, None]
        places = filled.flatten().nonzero()[:, 0]  # of the pieces, once the windows are padded
        pieces = batch["pieces"][batch.masks["pieces"]]
        ids = pieces.new_zeros(filled.numel()).index_copy(0, places, pieces)
        counts = batch["windows"].sum(1, keepdim=True)
        tokens = places[(batch["firsts"] + counts.cumsum(0) - counts)[real]]
        embedded = self.encoder.get_input_embeddings()(ids)
        hints = learning.unpack(batch["features"][real]) @ (head.hints / (4 * ONE))
        embedded = embedded.index_add(0, tokens, hints.to(embedded.dtype))
        read = self.encoder(inputs_embeds=embedded.view(*filled.shape, -1), attention_mask=filled)
        states = read.last_hidden_state.flatten(0, 1).index_select(0, tokens)
        return torch.as_tensor(head.network(batch, head.bridge(states).float()))


def item_of(passage: Passage, tokenizer: neural.WordPieces, window: int) -> learning.Item:
    """A passage's pieces in windows of about equal size, with the first piece of each token."""
    parts = list(chain.from_iterable(map(atoms, passage.written)))
    ids, bounds = pieces = tokenizer.split(parts)
    special = len(tokenizer.opening) + len(tokenizer.closing)
    room = min(window, _LONGEST_WINDOW) - special
    even = len(ids) // math.ceil(len(ids) / room) + int(np.diff(bounds).max())
    runs = pieces.windows(0, len(parts), min(even, room))
    windows = [tokenizer.wrap(ids[bounds[run.start] : bounds[run.stop]]) for run in runs]
    shifts = np.repeat(
        np.arange(len(runs)) * special + len(tokenizer.opening), list(map(len, runs))
    )
    return {
        "pieces": np.concatenate(windows),
        "windows": np.array(list(map(len, windows))),
        "firsts": (bounds[:-1] + shifts)[list(map(is_token, parts))],
        **learning.item_of(passage, _NO_VOCABULARY),
    }


def train(draft: Draft, source: str, learning_rate: float) -> None:
    """Fine-tune the encoder on the draft's job, and finish the draft."""
    job, tokenizer = draft.job, neural.load_tokenizer(source)
    on_card = neural.choose_device(job.device).type == "cuda"
    # With dropout, attention on a CPU keeps every window's whole matrix: tens of gigabytes.
    encoder = neural.load_encoder(source, dropout=None if on_card else 0.0)
    batch_tokens = 16_000 if on_card else 4_000
    make_item = partial(item_of, tokenizer=tokenizer, window=neural.window_of(encoder))
    model, outcome = neural.fit(
        lambda: Model(encoder),
        learning.loss,
        learning.labelled(job.train, make_item),
        learning.labelled(job.validation, make_item),
        draft,
        neural.Recipe(
            learning_rate, batch_tokens, epochs=3, rates={"head": 1e-3}, weight_decay=0.05
        ),
    )
    neural.save_encoder(draft, model.encoder.bfloat16(), tokenizer)
    neural.save_weights(draft, _HEAD, model.head)
    draft.finish({}, {"encoder": source, **learning.facts(job, outcome)}, outcome)


class Reader:
    """A checkpoint on a device. It reads one passage at a time, so no batch sways a result."""

    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        self.device = neural.choose_device(device)
        self.tokenizer = neural.load_tokenizer(checkpoint)
        self.model = Model(neural.load_model(checkpoint))
        neural.load_weights(checkpoint, _HEAD, self.model.head)
        self.model.encoder.to(neural.fast_dtype(self.device))
        self.model.to(self.device).eval()

    def predict(self, passage: Passage) -> Array:
        """The outputs for each of the passage's tokens."""
        item = item_of(passage, self.tokenizer, neural.window_of(self.model.encoder))
        padded = {name: neural.pad([np.asarray(row)], self.device) for name, row in item.items()}
        values, masks = ({name: pair[side] for name, pair in padded.items()} for side in (0, 1))
        with torch.inference_mode(), neural.mixed_precision(self.device):
            return self.model(neural.Batch(values, masks)).numpy(force=True)
