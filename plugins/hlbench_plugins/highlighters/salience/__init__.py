"""Highlights from a small network over cheap features, whose weights ship with hlbench."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated

import numpy as np
from threadpoolctl import threadpool_limits

import hlbench
from hlbench import Document, Pretrained, Provenance, Span, TrainingJob, checkpoints

from . import network
from .selection import Selection

_NAME = "salience"
_SHIPPED = Path(__file__).with_name("weights")
_WEIGHTS = "network.safetensors"
_WIDTH, _BLOCKS = 48, 2


@dataclass(kw_only=True)
class Salience(Selection):
    """The clauses whose words an abstract would most likely repeat, by a small shipped network."""

    checkpoint: Annotated[Pretrained | None, "weights from `hlbench train`, if not the shipped"] = (
        None
    )

    def highlight(self, documents: Sequence[Document]) -> list[list[Span]]:
        predict = partial(network.predict, *self._model)
        with threadpool_limits(1, "blas"):  # the matrices are so small that threads only wait
            return [self.select(document, predict) for document in documents]

    def provenance(self) -> Provenance:
        return self._checkpoint.provenance(unit=self.unit)

    def train(self, job: TrainingJob) -> None:
        hlbench.require_extra("neural")
        from hlbench import neural

        from . import learning

        draft = checkpoints.begin(job, _NAME, {"width": _WIDTH, "blocks": _BLOCKS})
        if draft.finished:
            return
        vocabulary = learning.choose_vocabulary(job.train)
        make_item = partial(learning.item_of, vocabulary=vocabulary)
        model, outcome = neural.fit(
            lambda: learning.Network(len(vocabulary), _WIDTH, _BLOCKS),
            learning.loss,
            learning.labelled(job.train, make_item),
            learning.labelled(job.validation, make_item),
            draft,
            neural.Recipe(4e-3, 6000, epochs=5, rates={"weights.terms": 1e-2}, weight_decay=0.05),
        )
        arrays = {name: weight.half().numpy(force=True) for name, weight in model.weights.items()}
        draft.write_arrays(_WEIGHTS, {**arrays, "vocabulary": vocabulary.astype(np.int32)})
        draft.finish({}, learning.facts(job, outcome), outcome)

    @cached_property
    def _checkpoint(self) -> checkpoints.Checkpoint:
        return checkpoints.load(self.checkpoint or _SHIPPED, _NAME)

    @cached_property
    def _model(self) -> tuple[dict[str, network.Array], network.Array]:
        arrays = self._checkpoint.arrays(_WEIGHTS)
        vocabulary = arrays.pop("vocabulary").astype(np.int64)
        return {name: array.astype(np.float32) for name, array in arrays.items()}, vocabulary


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register(_NAME, Salience)
