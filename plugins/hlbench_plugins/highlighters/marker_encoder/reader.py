"""Improve the judgements of `marker` with what the encoder makes of their windows."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch

from hlbench import Document, neural
from hlbench.checkpoints import Checkpoint

from ..marker.clues import Unit, purpose_of
from ..marker.marking import Marking
from ..marker.model import Judgement, Model
from ..salience.network import Array
from .network import HEAD_WEIGHTS, Head, batches_of, encode
from .windows import Windows

_WINDOWS_A_QUERY = 12
_BATCHES_AT_ONCE = 32
_FIRST_STAND_INS = {"word": "key words", "span": "main points", "sentence": "main points"}
"""Those of a checkpoint that names none."""


class _Waiting(NamedTuple):
    judgement: Judgement | None
    parts: list[slice]
    """The tokens of each window that is to be read."""


class _Reading(NamedTuple):
    logits: Array
    answers: float


class Reader:
    """A checkpoint on a device."""

    def __init__(self, checkpoint: Checkpoint, device: str, precision: str) -> None:
        self._device, self._base = neural.choose_device(device), Model.read(checkpoint)
        self._settings, size = checkpoint.settings, checkpoint.settings["window"]
        self._windows = Windows(
            neural.load_tokenizer(checkpoint),
            size,
            self._settings.get("stand_ins", _FIRST_STAND_INS),
        )
        self._at_once = _BATCHES_AT_ONCE * neural.batch_tokens(self._device) // size
        self._encoder = neural.for_prediction(
            neural.load_model(checkpoint), self._device, precision
        )
        self._head = Head(self._encoder.config.hidden_size).to(self._device).eval()
        self._head.load(checkpoint.path(HEAD_WEIGHTS))

    def judge(self, documents: Iterable[Document], options: Marking) -> Iterator[Judgement | None]:
        """A judgement of each document, in order. Windows of several documents share batches."""
        waiting: list[_Waiting] = []
        items: list[dict[str, Any]] = []
        for document in documents:
            judgement, parts = self._base.judge(document, options.unit), []
            if judgement and self._has_learnt(judgement, options.unit):
                description, query = judgement.description, judgement.query
                chosen = self._choose_windows(judgement, options)
                items += self._windows.items(description, query, options.unit, chosen)
                parts = [self._windows.parts(description)[window] for window in chosen]
            waiting.append(_Waiting(judgement, parts))
            if len(items) >= self._at_once:
                yield from self._finish(waiting, items)
                waiting, items = [], []
        yield from self._finish(waiting, items)

    def _has_learnt(self, judgement: Judgement, unit: Unit) -> bool:
        """Whether the encoder was trained on such a language, and for such a purpose."""
        if self._settings["english_only"] and judgement.description.is_foreign:
            return False
        purpose = purpose_of(unit, judgement.query is not None)
        return purpose not in self._settings.get("untaught", ())

    def _choose_windows(self, judgement: Judgement, options: Marking) -> list[int]:
        """All of them, or in a long text with a query those where `marker` looks for the answer."""
        description = judgement.description
        count = len(self._windows.parts(description))
        if judgement.query and count > _WINDOWS_A_QUERY:
            if (options.share or 0) * count > 1:
                return []  # the task is then to find whole passages, and `marker` compares them all
            share = (options.budget or 0) / len(description.document.word_offsets)
            count = max(_WINDOWS_A_QUERY, math.ceil(1.5 * share * count))
        return self._windows.promising(description, judgement.logits, count)

    def _finish(
        self, waiting: list[_Waiting], items: list[dict[str, Any]]
    ) -> Iterator[Judgement | None]:
        readings = iter(self._read(items))
        for judgement, parts in waiting:
            own = [next(readings) for _ in parts]
            yield _joined(judgement, parts, own) if judgement and parts else judgement

    @torch.inference_mode()
    def _read(self, items: list[dict[str, Any]]) -> list[_Reading]:
        def compute(indexes: neural.Indexes) -> list[_Reading]:
            batch = neural.Batch.of_many([items[index] for index in indexes], self._device)
            logits, answers = self._head(batch, encode(self._encoder, batch))
            stops = np.cumsum([len(items[index]["places"]) for index in indexes])
            return list(map(_Reading, np.split(logits.numpy(force=True), stops), answers.tolist()))

        readings = {
            index: reading
            for indexes, computed in neural.map_batches(compute, batches_of(items, self._device))
            for index, reading in zip(indexes.tolist(), computed, strict=True)
        }
        return [readings[index] for index in range(len(items))]


def _joined(judgement: Judgement, parts: list[slice], readings: list[_Reading]) -> Judgement:
    logits, trust = judgement.logits.copy(), _trust(judgement, parts)
    for part, reading in zip(parts, readings, strict=True):
        logits[part] += trust * (reading.logits - logits[part])
    # The more windows are read, the likelier one of them is to seem an answer by accident.
    answers = max(reading.answers for reading in readings) >= math.log(len(readings)) / 2
    return judgement._replace(logits=logits, answers=answers or judgement.query is None)


def _trust(judgement: Judgement, parts: list[slice]) -> float:
    """The encoder's part in a logit. It is least in a long text, of which it reads little."""
    if judgement.query is None:
        return 0.7
    read_whole = sum(part.stop - part.start for part in parts) == len(judgement.logits)
    return 0.9 if read_whole else 0.5
