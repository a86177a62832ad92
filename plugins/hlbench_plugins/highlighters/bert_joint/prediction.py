"""Run the model over documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from hlbench import Document, neural
from hlbench.checkpoints import Checkpoint

from .choices import Choice
from .inputs import Input, inputs_of
from .network import JointModel, decode

ADDED_WEIGHTS = "added.safetensors"
_CHUNK = 256
"""Documents that are tokenized at once, while a card still works on those before them."""
_CARD_TOKENS = 16_384
_PROCESSOR_TOKENS = 1024


@dataclass(frozen=True)
class Predictor:
    """A model on its device."""

    model: JointModel
    tokenizer: neural.WordPieces
    device: torch.device

    @classmethod
    def load(cls, checkpoint: Checkpoint, device: str, precision: str) -> Self:
        """The checkpoint's model."""
        chosen = neural.choose_device(device)
        model = JointModel(neural.load_model(checkpoint), checkpoint.settings["positions"])
        neural.load_weights(checkpoint, ADDED_WEIGHTS, model.added)
        return cls.of(model, neural.load_tokenizer(checkpoint), chosen, precision)

    @classmethod
    def of(
        cls, model: JointModel, tokenizer: neural.WordPieces, device: torch.device, precision: str
    ) -> Self:
        """Takes the model over. The heads stay in float32, so that probabilities don't tie."""
        model.encoder.to(neural.fast_dtype(device, precision))
        return cls(model.to(device).eval(), tokenizer, device)

    @torch.inference_mode()
    def predict(self, documents: Sequence[Document]) -> list[list[Choice]]:
        """What the model says of each sentence. A long one is judged by its best window."""
        window = neural.window_of(self.model.encoder)
        # A processor runs small batches at full speed, so it needs no padding at all.
        padded = self.device.type != "cpu"
        tokens = _CARD_TOKENS if padded else _PROCESSOR_TOKENS
        owners: list[tuple[int, int]] = []
        results: list[tuple[torch.Tensor, torch.Tensor]] = []
        for first in range(0, len(documents), _CHUNK):
            inputs = [
                (number, each)
                for number, document in enumerate(documents[first : first + _CHUNK], first)
                for each in inputs_of(document, self.tokenizer, window)
            ]

            def compute(
                batch: NDArray[np.int64], inputs: list[tuple[int, Input]] = inputs
            ) -> tuple[torch.Tensor, torch.Tensor]:
                return self._run([inputs[index][1] for index in batch.tolist()], padded)

            lengths = [len(each.ids) for _, each in inputs]
            batches = neural.token_batches(lengths, tokens, padded=padded)
            for batch, result in neural.map_batches(compute, batches):
                owners += [(inputs[i][0], inputs[i][1].sentence) for i in batch.tolist()]
                results.append(result)
        choices = [[(-1.0, 0, 0)] * (len(each.sentence_bounds) - 1) for each in documents]
        if results:
            probabilities, spans = (torch.cat(part).tolist() for part in zip(*results, strict=True))
            for (number, sentence), p, span in zip(owners, probabilities, spans, strict=True):
                choices[number][sentence] = max(choices[number][sentence], (p, span[0], span[1]))
        return choices

    def _run(self, inputs: list[Input], padded: bool) -> tuple[torch.Tensor, torch.Tensor]:
        ids, mask = neural.pad([each.ids for each in inputs], self.device)
        words, _ = neural.pad([each.words for each in inputs], self.device)
        sentences = neural.to_device(np.array([each.sentence for each in inputs]), self.device)
        return decode(self.model(ids, words, sentences, mask if padded else None), words)
