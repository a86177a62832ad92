"""Fine-tune an encoder's last layers together with the network of `salience`."""

from typing import TYPE_CHECKING

import numpy as np
import torch

from hlbench import TrainingJob, UsageError, checkpoints, neural

from ..salience import learning, stored
from . import BASE_DOCUMENTS, NAME
from .model import HEAD_WEIGHTS, Model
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
    encoder = neural.load_encoder(name, dropout=0.0, seq2seq=True)
    tokenizer, base = neural.load_tokenizer(name), stored.read(source)
    recorded = {option: getattr(options, option) for option in _TRAINING_OPTIONS}
    draft = checkpoints.begin(job, NAME, {**recorded, "encoder": name})
    if draft.finished:
        return
    window = min(options.window, neural.window_of(encoder))
    make_item = Windows(tokenizer, window, base).item_of
    dtype = neural.fast_dtype(neural.choose_device(job.device))
    recipe = neural.Recipe(
        options.learning_rate,
        _WINDOWS_A_BATCH * window,
        epochs=1,
        rates=_HEAD_RATES,
        weight_decay=0.1,
        checks=4,
    )
    model, outcome = neural.fit(
        lambda: _partly_frozen(Model(encoder, base), options.tuned_layers, dtype),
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


def _partly_frozen(model: Model, tuned_layers: int, dtype: torch.dtype) -> Model:
    """Layers that don't learn need no backward pass, and no copy in full precision."""
    layers = next(each for each in model.stack.modules() if isinstance(each, torch.nn.ModuleList))
    model.encoder.requires_grad_(False)
    layers[-tuned_layers:].requires_grad_(True)
    for parameter in model.encoder.parameters():
        if not parameter.requires_grad:
            parameter.data = parameter.data.to(dtype)
    return model
