"""The words that people would highlight, by `marker` and a pretrained encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import hlbench
from hlbench import Bounds, Document, Pretrained, Provenance, Span, TrainingJob, checkpoints

from ..marker.marking import Marking

if TYPE_CHECKING:
    from .reader import Reader

NAME = "marker-encoder"
_SHIPPED = Path(__file__).with_name("weights")


@dataclass(kw_only=True)
class MarkerEncoder(Marking):
    """What people would highlight, with or without a query, by `marker` and an encoder."""

    labels: ClassVar[str] = "spans"

    checkpoint: Annotated[Pretrained | None, "weights from `hlbench train`, if not the shipped"] = (
        None
    )
    device: Annotated[str, "auto, cpu, mps, cuda or cuda:N"] = "auto"
    precision: Annotated[
        Literal["auto", "float32", "int8"], "auto is bfloat16 where the hardware has it"
    ] = "auto"
    encoder: Annotated[
        Pretrained | None,
        "training: a BERT-like model; none means deepset/roberta-base-squad2",
    ] = None
    base: Annotated[
        Pretrained | None, "training: the checkpoint of marker to build on, if not the shipped"
    ] = None
    layers: Annotated[
        int | None,
        "training: how many of the encoder's layers to use; none means all, or 10 of the default's",
        Bounds(1),
    ] = None
    learning_rate: Annotated[float, "training: the peak learning rate", Bounds(0, 1)] = 1.5e-3

    def highlight(self, documents: Sequence[Document]) -> list[list[Span]]:
        return list(map(self.mark, self._reader.judge(documents, self)))

    def provenance(self) -> Provenance:
        return self._checkpoint.provenance(unit=self.unit)

    def train(self, job: TrainingJob) -> None:
        hlbench.require_extra("neural")
        from .training import train

        train(self, job, NAME)

    @cached_property
    def _checkpoint(self) -> checkpoints.Checkpoint:
        if self.checkpoint is None:
            return checkpoints.load(_SHIPPED, NAME)
        return checkpoints.load_for(self, NAME)

    @hlbench.lazy_model
    def _reader(self) -> "Reader":
        from .reader import Reader

        return Reader(self._checkpoint, self.device, self.precision)


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register(NAME, MarkerEncoder)
