"""Fine-tune an encoder's last layers together with the network of `salience`."""

from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from hlbench import TrainingJob, UsageError, checkpoints, neural

from ..salience import learning, stored
from . import BASE_DOCUMENTS, NAME
from .model import HEAD_WEIGHTS, Model, reading_half, round_frozen
from .windows import Windows

if TYPE_CHECKING:
    from . import SalienceEncoder

_DEFAULT_ENCODER = "facebook/bart-large-cnn"
_TRAINING_OPTIONS = ("base", "window", "tuned_layers", "learning_rate")
_HEAD_RATES = {"head.bridge": 1e-3, "head.network": 3e-4}
_WINDOWS_A_BATCH = 4


def train(options: "SalienceEncoder", job: TrainingJob) -> None:
    """Write the job's checkpoint."""
    if options.checkpoint:
        raise UsageError("training starts from an encoder. Write encoder=... for checkpoint=...")
    name, source = options.encoder or _DEFAULT_ENCODER, stored.open_checkpoint(options.base)
    recorded = {option: getattr(options, option) for option in _TRAINING_OPTIONS}
    encoder = neural.load_encoder(name, dropout=0.0, seq2seq=True)
    tokenizer, base = neural.load_tokenizer(name), stored.read(source)
    _freeze(encoder, options.tuned_layers, neural.fast_dtype(neural.choose_device(job.device)))
    draft = checkpoints.begin(job, NAME, {**recorded, "encoder": name}, builds_on=source)
    if draft.finished:
        return
    window = min(options.window, neural.window_of(encoder))
    make_item = Windows(tokenizer, window, base).item_of
    recipe = neural.Recipe(
        options.learning_rate,
        _WINDOWS_A_BATCH * window,
        epochs=1,
        rates=_HEAD_RATES,
        weight_decay=0.1,
        checks=4,
    )
    model, outcome = neural.fit(
        lambda: Model(encoder, base),
        learning.loss,
        learning.labelled(job.train, make_item),
        learning.labelled(job.validation, make_item),
        draft,
        recipe,
    )
    neural.save_encoder(draft, model.encoder.bfloat16(), tokenizer)
    neural.save_weights(draft, HEAD_WEIGHTS, model.head)
    stored.write(draft, base)
    inherited = np.array(sorted(source.provenance().trained_on), np.uint64)
    draft.write_arrays(BASE_DOCUMENTS, {"hashes": inherited})
    facts = learning.facts(job, outcome)
    facts["training"] += f", from salience ({source.facts['training']})"
    draft.finish({"window": window}, {"encoder": name, **facts}, outcome)


def _freeze(encoder: Any, tuned_layers: int, dtype: torch.dtype) -> None:
    """Layers that don't learn need no backward pass, and no copy in full precision."""
    modules = reading_half(encoder).modules()
    layers = next(module for module in modules if isinstance(module, torch.nn.ModuleList))
    if tuned_layers > len(layers):
        raise UsageError(f"the encoder has {len(layers)} layers of its own. Lower tuned_layers.")
    encoder.requires_grad_(False)
    layers[-tuned_layers:].requires_grad_(True)
    round_frozen(encoder, dtype)
