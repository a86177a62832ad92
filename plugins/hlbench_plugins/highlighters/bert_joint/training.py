"""Train the joint model, and choose its sentence threshold on validation."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, get_args

import numpy as np
import torch

from hlbench import DataError, Example, Summary, TrainingJob, UsageError, checkpoints, neural, rouge

from .choices import Unit, select
from .inputs import training_items
from .network import JointModel, joint_loss
from .prediction import ADDED_WEIGHTS, Predictor

if TYPE_CHECKING:
    from . import BertJoint

DEFAULT_ENCODER = "google-bert/bert-base-uncased"
_PREDICTION_OPTIONS = ("checkpoint", "unit", "threshold", "at_least", "precision", "device")
_THRESHOLDS = np.arange(2, 37) / 40
_STEPS_AN_EPOCH = 1000


def train(options: "BertJoint", job: TrainingJob, plugin: str) -> None:
    """Write the job's checkpoint."""
    name, device = options.encoder or DEFAULT_ENCODER, neural.choose_device(job.device)
    recorded = {k: v for k, v in asdict(options).items() if k not in _PREDICTION_OPTIONS}
    if options.checkpoint:
        raise UsageError("training starts from an encoder. Write encoder=... for checkpoint=...")
    if not any(example.spans for example in job.train):
        raise DataError("no training document has a gold highlight. Choose other --labels.")
    encoder = neural.load_encoder(name, dropout=options.dropout)
    tokenizer, window = neural.load_tokenizer(name), neural.window_of(encoder)
    draft = checkpoints.begin(job, plugin, {**recorded, "encoder": name})
    if draft.finished:
        return
    items, held_out = (
        neural.Items(item for each in part for item in training_items(each, tokenizer, window))
        for part in (job.train, job.validation)
    )

    def loss(model: JointModel, batch: neural.Batch) -> torch.Tensor:
        logits = model(batch["ids"], batch["words"], batch["place"], batch.masks["ids"])
        return joint_loss(logits, batch, options.span_weight)

    recipe = neural.Recipe(
        options.learning_rate,
        options.batch_tokens or _batch_tokens(items, device),
        rates={"added.": options.new_rate} if options.new_rate else {},
        checks=options.checks,
    )
    model, outcome = neural.fit(
        lambda: JointModel(encoder, options.positions, options.dropout),
        loss,
        items,
        held_out,
        draft,
        recipe,
    )
    if not draft.writes:
        return
    neural.save_encoder(draft, model.encoder, tokenizer)
    neural.save_weights(draft, ADDED_WEIGHTS, model.added)
    threshold = _best_threshold(Predictor.of(model, tokenizer, device, "auto"), job.validation)
    size = f"{len(job.train):,} documents ({len(items):,} sentences), {neural.passes(outcome)}"
    draft.finish(
        {"positions": options.positions, "threshold": threshold},
        {"encoder": name, "training": size, "device": outcome["device"]},
        {**outcome, "batch_tokens": recipe.batch_tokens},
    )


def _batch_tokens(items: neural.Items, device: torch.device) -> int:
    """Batches that keep the device busy, unless the data is too small to give enough steps."""
    most = 32_768 if device.type == "cuda" else 1024
    return int(np.clip(items.lengths.sum() // _STEPS_AN_EPOCH, 512, most))


def _best_threshold(predictor: Predictor, validation: Sequence[Example]) -> float | None:
    """The one with the best ROUGE-1 and ROUGE-2 F1 over both units, so that it favours neither."""
    examples = list(validation)
    if not examples:
        return None
    documents = [example.document for example in examples]
    references = [
        each.references or [Summary.from_spans(each.document, each.spans or ()).sentences]
        for each in examples
    ]
    passes = predictor.predict(documents)

    def quality(unit: Unit, threshold: float) -> float:
        texts = [
            list(map(document.text_of, select(document, choices, unit, threshold)))
            for document, choices in zip(documents, passes, strict=True)
        ]
        scores = rouge.score(texts, references)
        return float(np.mean(scores["rouge1"]["f1"] + scores["rouge2"]["f1"]))

    totals = [sum(quality(unit, each) for unit in get_args(Unit)) for each in _THRESHOLDS]
    return float(_THRESHOLDS[np.argmax(totals)])
