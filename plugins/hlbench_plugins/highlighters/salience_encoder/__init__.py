"""Highlights from the network of `salience`, joined by a fine-tuned encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import hlbench
from hlbench import Bounds, Document, Pretrained, Provenance, Span, TrainingJob, checkpoints

from ..salience.selection import Selection

if TYPE_CHECKING:
    from .model import Reader

NAME = "salience-encoder"
BASE_DOCUMENTS = "base-documents.safetensors"
"""The hashes of the documents that `base` was trained on."""


@dataclass(kw_only=True)
class SalienceEncoder(Selection):
    """The clauses whose words an abstract would most likely repeat, by a fine-tuned encoder."""

    checkpoint: Annotated[Pretrained | None, "what `hlbench train` wrote"] = None
    device: Annotated[str, "auto, cpu, mps, cuda or cuda:N"] = "auto"
    encoder: Annotated[
        Pretrained | None,
        "training: a BERT-like or sequence-to-sequence model; none means facebook/bart-large-cnn",
    ] = None
    base: Annotated[
        Pretrained | None, "training: the checkpoint of salience to build on, if not the shipped"
    ] = None
    window: Annotated[int, "training: the pieces read of each section", Bounds(32)] = 384
    tuned_layers: Annotated[int, "training: how many of the last layers learn", Bounds(1)] = 1
    learning_rate: Annotated[float, "training: those layers' peak rate", Bounds(0, 1)] = 1e-4

    def highlight(self, documents: Sequence[Document]) -> list[list[Span]]:
        return self.select_all(documents, self._reader.predict)

    def provenance(self) -> Provenance:
        own = self._checkpoint.provenance(unit=self.unit)
        inherited = self._checkpoint.arrays(BASE_DOCUMENTS)["hashes"].tolist()
        return replace(own, trained_on=own.trained_on.union(inherited))

    def train(self, job: TrainingJob) -> None:
        hlbench.require_extra("neural")
        from .training import train

        train(self, job)

    @cached_property
    def _checkpoint(self) -> checkpoints.Checkpoint:
        return checkpoints.load_for(self, NAME)

    @cached_property
    def _reader(self) -> "Reader":
        checkpoint = self._checkpoint
        hlbench.require_extra("neural")
        from .model import Reader

        return Reader(checkpoint, self.device)


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register(NAME, SalienceEncoder)
