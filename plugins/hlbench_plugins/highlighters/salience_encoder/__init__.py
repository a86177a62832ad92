"""Highlights from the network of `salience`, joined by a pretrained encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import hlbench
from hlbench import Bounds, Document, Pretrained, Provenance, Span, TrainingJob, checkpoints
from hlbench.search import sections

from ..salience.selection import CutConfidence, Selection

if TYPE_CHECKING:
    from .model import Reader

NAME = "salience-encoder"
_SHIPPED = Path(__file__).with_name("weights")
_BASE_DOCUMENTS = "base-documents.safetensors"
"""Where checkpoints of version 0.1 list the documents that their `base` was trained on."""
_DOCUMENTS_AT_ONCE = 256


@dataclass(kw_only=True)
class SalienceEncoder(Selection):
    """The clauses whose words an abstract would most likely repeat, by a large encoder."""

    cut_confidence: CutConfidence = 0.07
    shortlist_words: ClassVar[int] = 1000
    length_scale: ClassVar[float] = 0.9
    bigram_weight: ClassVar[float] = 1.6
    checkpoint: Annotated[Pretrained | None, "weights from `hlbench train`, if not the shipped"] = (
        None
    )
    device: Annotated[str, "auto, cpu, mps, cuda or cuda:N"] = "auto"
    precision: Annotated[
        Literal["auto", "float32", "int8"], "auto is the fastest that the device has"
    ] = "auto"
    encoder: Annotated[
        Pretrained | None,
        "training: a BERT-like or sequence-to-sequence model; none means facebook/bart-large-cnn",
    ] = None
    base: Annotated[
        Pretrained | None, "training: the checkpoint of salience to build on, if not the shipped"
    ] = None
    window: Annotated[int, "training: the pieces read of each section", Bounds(32)] = 384
    tuned_layers: Annotated[
        int, "training: how many of the last layers get adapters", Bounds(0)
    ] = 0
    learning_rate: Annotated[float, "training: the adapters' peak rate", Bounds(0, 1)] = 3e-4

    def highlight(self, documents: Sequence[Document]) -> list[list[Span]]:
        found = []
        for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
            divided = list(map(sections, documents[start : start + _DOCUMENTS_AT_ONCE]))
            outputs = iter(self._reader.predict([each for parts in divided for each in parts]))
            found += [self.select(parts, [next(outputs) for _ in parts]) for parts in divided]
        return found

    def provenance(self) -> Provenance:
        own = self._checkpoint.provenance(unit=self.unit)
        if _BASE_DOCUMENTS not in self._checkpoint.files:
            return own
        inherited = self._checkpoint.arrays(_BASE_DOCUMENTS)["hashes"].tolist()
        return replace(own, trained_on=own.trained_on.union(inherited))

    def train(self, job: TrainingJob) -> None:
        hlbench.require_extra("neural")
        from .training import train

        train(self, job)

    @cached_property
    def _checkpoint(self) -> checkpoints.Checkpoint:
        named = replace(self, checkpoint=self.checkpoint or Pretrained(str(_SHIPPED)))
        return checkpoints.load_for(named, NAME)

    @hlbench.lazy_model
    def _reader(self) -> "Reader":
        from .model import Reader

        return Reader(self._checkpoint, self.device, self.precision)


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register(NAME, SalienceEncoder)
