"""Highlights from a small network over cheap features, whose weights ship with hlbench."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated

import hlbench
from hlbench import Document, Pretrained, Provenance, Span, TrainingJob, checkpoints

from . import network, stored
from .selection import Selection

_WIDTH, _BLOCKS = 48, 2


@dataclass(kw_only=True)
class Salience(Selection):
    """The clauses whose words an abstract would most likely repeat, by a small shipped network."""

    checkpoint: Annotated[Pretrained | None, "weights from `hlbench train`, if not the shipped"] = (
        None
    )

    def highlight(self, documents: Sequence[Document]) -> list[list[Span]]:
        return self.select_all(documents, partial(network.predict, *self._model))

    def provenance(self) -> Provenance:
        return self._checkpoint.provenance(unit=self.unit)

    def train(self, job: TrainingJob) -> None:
        hlbench.require_extra("neural")
        from hlbench import neural

        from . import learning

        draft = checkpoints.begin(job, stored.NAME, {"width": _WIDTH, "blocks": _BLOCKS})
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
        weights = {name: weight.numpy(force=True) for name, weight in model.weights.items()}
        stored.write(draft, stored.Trained(weights, vocabulary))
        draft.finish({}, learning.facts(job, outcome), outcome)

    @cached_property
    def _checkpoint(self) -> checkpoints.Checkpoint:
        return stored.open_checkpoint(self.checkpoint)

    @cached_property
    def _model(self) -> stored.Trained:
        return stored.read(self._checkpoint)


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register(stored.NAME, Salience)
