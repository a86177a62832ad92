"""A vector for each word, from its sentence."""

import numpy as np
import torch
from numpy.typing import NDArray

from hlbench import Document, neural

from .matching import Vectors

_TOKENS_A_BATCH = 1024


class WordEncoder:
    """Encodes one document at a time in float32, so that its vectors depend on nothing else."""

    def __init__(self, model: str, device: str) -> None:
        self._device = neural.choose_device(device)
        self._tokenizer = neural.load_tokenizer(model)
        self._model = neural.load_model(model).to(self._device)
        special = len(self._tokenizer.opening) + len(self._tokenizer.closing)
        self._window = neural.window_of(self._model) - special

    @torch.inference_mode()
    def encode(self, document: Document) -> Vectors:
        """The mean of each word's pieces. A sentence beyond the model's window goes in parts."""
        pieces = self._tokenizer.split(document.words)
        bounds = [
            slice(pieces.bounds[words.start], pieces.bounds[words.stop])
            for sentence in document.sentence_words
            for words in pieces.windows(sentence.start, sentence.stop, self._window)
        ]
        rows = [self._tokenizer.wrap(pieces.ids[part]) for part in bounds]

        def run(batch: NDArray[np.int64]) -> NDArray[np.float32]:
            ids, mask = neural.pad([rows[index] for index in batch], self._device)
            states = self._model(input_ids=ids, attention_mask=mask).last_hidden_state
            return np.asarray(states[:, len(self._tokenizer.opening) :].cpu())

        vectors = np.zeros((len(pieces.ids), self._model.config.hidden_size), np.float32)
        batches = neural.token_batches(list(map(len, rows)), _TOKENS_A_BATCH)
        for batch, states in neural.map_batches(run, batches):
            for index, state in zip(batch, states, strict=True):
                part = bounds[index]
                vectors[part] = state[: part.stop - part.start]
        return Vectors.of(document, np.add.reduceat(vectors, pieces.bounds[:-1]))
