"""Train a head on what people marked. The encoder is frozen, so it reads each window only once."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from hlbench import TrainingJob, UsageError, checkpoints, neural

from ..marker import model as marker
from ..marker.augmentation import augmented
from ..marker.clues import PURPOSES, coverage, find_clues, purpose_of
from ..marker.learning import hide_units, marking_loss
from ..marker.lessons import Lesson, lessons_of, parts_of
from ..marker.queries import Query
from ..salience.learning import Item, facts
from ..salience.network import Array
from .network import HEAD_WEIGHTS, LENGTH_STEP, Head, batches_of, encode
from .windows import STAND_INS, Windows

if TYPE_CHECKING:
    from . import MarkerEncoder

_DEFAULT_ENCODER, _DEFAULT_LAYERS = "deepset/roberta-base-squad2", 10
_WINDOW = 384
_BATCH_TOKENS = 1800
_WINDOWS_AT_ONCE = 256
_STANDARD_WINDOWS = 128
_ENCODED = "pieces", "types", "places"
_FEW_FOREIGN = 0.05
_FEW_WINDOWS = 4
_LONG_WEIGHT = 0.25
"""Of a longer text with a query only one window is read, and it counts this much."""
_BURIED, _POINTED = 0.03, 0.05
_MISMATCHED = 0.3
"""The share of the queries that are also put to a document that doesn't answer them."""
_MISMATCHED_WEIGHT = 1.5
_MOST_COVERAGE = 0.7
_ANSWERING_WEIGHT = 0.05


def train(options: "MarkerEncoder", job: TrainingJob, name: str) -> None:
    """Write the job's checkpoint."""
    if options.checkpoint:
        raise UsageError("training starts from an encoder. Write encoder=... for checkpoint=...")
    encoder_name, source = options.encoder or _DEFAULT_ENCODER, marker.open_checkpoint(options.base)
    layers = options.layers or (None if options.encoder else _DEFAULT_LAYERS)
    encoder = neural.load_encoder(encoder_name, layers=layers).requires_grad_(False)
    tokenizer, base = neural.load_tokenizer(encoder_name), marker.Model.read(source)
    recorded = {option: getattr(options, option) for option in ("base", "layers", "learning_rate")}
    draft = checkpoints.begin(job, name, {**recorded, "encoder": encoder_name}, builds_on=source)
    if draft.finished:
        return
    size = min(_WINDOW, neural.window_of(encoder) // LENGTH_STEP * LENGTH_STEP)
    windows, device = Windows(tokenizer, size), neural.choose_device(job.device)
    neural.save_encoder(draft, encoder, tokenizer, base=encoder_name)
    encoder = neural.for_prediction(encoder, device, options.precision)
    lessons = augmented(lessons_of(job, "train", base.describe), job.seed, _BURIED, _POINTED)
    taught, held_out = (
        neural.Items(_with_states(items_of(each, windows, base, job.seed), encoder, device))
        for each in (lessons, lessons_of(job, "validation", base.describe))
    )

    def build() -> Head:
        head = Head(encoder.config.hidden_size)
        step = math.ceil(len(taught) / _STANDARD_WINDOWS)
        sample = taught.batch(np.arange(0, len(taught), step), torch.device("cpu"))
        head.standardise(sample["states"][sample.masks["states"]].float())
        return head

    recipe = neural.Recipe(options.learning_rate, _BATCH_TOKENS, weight_decay=0.1, checks=1)
    head, outcome = neural.fit(build, loss, taught, held_out, draft, recipe)
    neural.save_weights(draft, HEAD_WEIGHTS, head, half=True)
    base.write(draft)
    settings = {"window": size, "stand_ins": STAND_INS, **_limits(job, base)}
    draft.finish(settings, {"encoder": encoder_name, **facts(job, outcome)}, outcome)


def _limits(job: TrainingJob, base: marker.Model) -> dict[str, object]:
    """What the encoder was not shown, and so must leave to `marker`."""
    foreign = np.mean([base.describe(example.document).is_foreign for example in job.train])
    limits: dict[str, object] = {"english_only": bool(foreign < _FEW_FOREIGN)}
    taught = {
        purpose_of(part.unit, bool(example.document.query))
        for part in parts_of(job)
        for example in part.train
    }
    if untaught := sorted(set(PURPOSES) - taught):
        limits["untaught"] = untaught
    return limits


def items_of(
    lessons: Iterable[Lesson], windows: Windows, base: marker.Model, seed: int
) -> Iterator[Item]:
    """An item for each window that is learnt from."""
    random = np.random.default_rng(seed % 2**32)
    asked: list[Query] = []
    for lesson in lessons:
        description, query, unit = lesson.description, lesson.query, lesson.unit
        parts = windows.parts(description)
        read = list(range(len(parts)))
        if query and len(parts) > _FEW_WINDOWS:
            logits = base.logits(description, find_clues(description, query, unit))
            read = windows.promising(description, logits, 1)
            lesson = lesson._replace(weight=_LONG_WEIGHT * lesson.weight)
        sampled = dict(lesson.sample([parts[window] for window in read], random))
        items = windows.items(description, query, unit, [read[index] for index in sampled])
        for item, labels in zip(items, sampled.values(), strict=True):
            is_answer = float(query is not None and labels["marked"].any())
            yield {**item, **labels, "answers": 1.0, "answers_weight": is_answer}
        if query and items:
            asked.append(query)
            other = asked[random.integers(len(asked))]
            may_fit = coverage(description, other) >= _MOST_COVERAGE or other.text == query.text
            if random.random() < _MISMATCHED and not may_fit:
                # Its words are left unlabelled: as zeros, they would lower all chances elsewhere.
                index, labels = next(iter(sampled.items()))
                (item,) = windows.items(description, other, unit, [read[index]])
                refusal = {"weight": 0.0, "answers": 0.0, "answers_weight": _MISMATCHED_WEIGHT}
                yield {**item, **labels, **refusal}


def _with_states(items: Iterator[Item], encoder: Any, device: torch.device) -> Iterator[Item]:
    """The items with the encoder's states, in half precision."""

    @torch.no_grad()
    def compute(indexes: neural.Indexes) -> Array:
        read = [{name: some[index][name] for name in _ENCODED} for index in indexes]
        return encode(encoder, neural.Batch.of_many(read, device)).half().numpy(force=True)

    while some := list(islice(items, _WINDOWS_AT_ONCE)):
        for indexes, states in neural.map_batches(compute, batches_of(some, device)):
            for index, rows in zip(indexes, states, strict=True):
                yield some[index] | {"states": rows[: 1 + np.size(some[index]["places"])]}


def loss(head: Head, batch: neural.Batch) -> torch.Tensor:
    """The cross-entropy of the marks, and a little of whether the window answers its query."""
    if head.training:
        hide_units(batch["signs"])
    logits, answers = head(batch, batch["states"])
    answering = binary_cross_entropy_with_logits(answers, batch["answers"], batch["answers_weight"])
    return marking_loss(logits, batch) + _ANSWERING_WEIGHT * answering
