"""Highlights from a fine-tuned encoder that reads the document in windows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import hlbench
from hlbench import (
    Bounds,
    Document,
    Pretrained,
    Provenance,
    Span,
    TrainingJob,
    UsageError,
    checkpoints,
)

from ..salience.selection import Selection

if TYPE_CHECKING:
    from .model import Reader

_NAME = "salience-encoder"
_DEFAULT_ENCODER = "intfloat/e5-small-v2"


@dataclass(kw_only=True)
class SalienceEncoder(Selection):
    """The clauses whose words an abstract would most likely repeat, by a fine-tuned encoder."""

    checkpoint: Annotated[Pretrained | None, "what `hlbench train` wrote"] = None
    encoder: Annotated[
        Pretrained | None, f"the model that training starts from, if not {_DEFAULT_ENCODER}"
    ] = None
    learning_rate: Annotated[float, "the encoder's highest rate in training", Bounds(0)] = 1.5e-4
    device: str = "auto"

    def highlight(self, documents: Sequence[Document]) -> Iterator[list[Span]]:
        predict = self._reader.predict
        return (self.select(document, predict) for document in documents)

    def provenance(self) -> Provenance:
        return self._checkpoint.provenance(unit=self.unit)

    def train(self, job: TrainingJob) -> None:
        hlbench.require_extra("neural")
        from .model import train

        encoder = self.encoder or _DEFAULT_ENCODER
        options = {"encoder": encoder, "learning_rate": self.learning_rate}
        draft = checkpoints.begin(job, _NAME, options)
        if not draft.finished:
            train(draft, encoder, self.learning_rate)

    @cached_property
    def _checkpoint(self) -> checkpoints.Checkpoint:
        if self.checkpoint is None:
            raise UsageError(
                f"no weights ship with it. Make some with `hlbench train {_NAME} --out DIR`"
                f" and use {_NAME}:checkpoint=DIR, or use salience."
            )
        return checkpoints.load(self.checkpoint, _NAME)

    @cached_property
    def _reader(self) -> "Reader":
        checkpoint = self._checkpoint
        hlbench.require_extra("neural")
        from .model import Reader

        return Reader(checkpoint, self.device)


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register(_NAME, SalienceEncoder)
