"""The network's forward pass, written once: NumPy runs it to highlight, and torch to train.

Each block lets a token hear from its neighbours, its sentence and the other uses of its stem.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlbench.compiled import compiled
from hlbench.search import Passage
from hlbench.search.tokens import SHAPES, Integers, find

from .features import FEATURES, ONE, describe

Array = Any
"""A NumPy array or a torch tensor."""

_Rows = NDArray[np.float32]

ONCE, TWICE, AGAIN, BIGRAM, TRIGRAM, LENGTH = range(OUTPUTS := 6)
"""A token's outputs. Logits that the abstract has its stem once, twice if once, once more if twice
or more, and the bigram and trigram that it starts; and the logarithm of the abstract's length."""

UNKNOWN = 0
TYPICAL_LENGTH = 40.0


class Groups(NamedTuple):
    """A division of rows into groups, some of which may be empty."""

    members: Array
    """The group of each row."""
    total: int


class Inputs(NamedTuple):
    """The tokens of one passage, or of several end to end."""

    features: Array
    terms: Array
    """The place of each token's stem in the vocabulary, counted from 1, or else `UNKNOWN`."""
    shapes: Array
    stems: Groups
    sentences: Groups
    passages: Groups
    """Of sentences, where the others are of tokens."""


@dataclass(frozen=True)
class Operations:
    """The few things that NumPy and torch spell differently."""

    add: Callable[[Array, Array, Array], Array]
    """Rows, each plus the row of a table that its index names. It may change the first in place."""
    means: Callable[[Array, Groups], Array]
    """The mean row of each group."""
    relu: Callable[[Array], Array]


def shapes_of_weights(
    terms: int, width: int, blocks: int, outputs: int = OUTPUTS
) -> dict[str, tuple[int, ...]]:
    """The name and shape of every weight."""
    shapes: dict[str, tuple[int, ...]] = {
        "terms": (terms + 1, width),
        "shapes": (SHAPES, width),
        "features": (FEATURES, width),
        "outputs": (width, outputs),
        "outputs_bias": (outputs,),
    }
    for block in range(blocks):
        for name in ("self", "left", "right", "stem"):
            shapes[f"{name}_{block}"] = (width, width)
        for name in ("sentence", "previous", "passage"):
            shapes[f"{name}_{block}"] = (width, 2 * width)
        shapes[f"sentence_bias_{block}"] = (2 * width,)
        shapes[f"context_{block}"] = (2 * width, width)
    return shapes


def blocks_of(weights: Mapping[str, Array]) -> int:
    """How many blocks the weights are for."""
    return sum(name.startswith("self_") for name in weights)


def forward(
    weights: Mapping[str, Array], inputs: Inputs, use: Operations, extra: Array = None
) -> Array:
    """The outputs of each token. `extra` is added to the tokens' first states."""
    states = inputs.features @ (weights["features"] / ONE)
    states = use.add(states, weights["terms"], inputs.terms)
    states = use.add(states, weights["shapes"], inputs.shapes)
    states = use.relu(states if extra is None else states + extra)
    for block in range(blocks_of(weights)):
        states = states + use.relu(_listen(weights, block, states, inputs, use))
    return states @ weights["outputs"] + weights["outputs_bias"]


def _listen(
    weights: Mapping[str, Array], block: int, states: Array, inputs: Inputs, use: Operations
) -> Array:
    def add_pooled(to: Array, rows: Array, groups: Groups, name: str) -> Array:
        return use.add(to, use.means(rows, groups) @ weights[f"{name}_{block}"], groups.members)

    sentences = use.means(states, inputs.sentences)
    context = sentences @ weights[f"sentence_{block}"] + weights[f"sentence_bias_{block}"]
    context = add_pooled(context, sentences, inputs.passages, "passage")
    continues = inputs.passages.members[1:] == inputs.passages.members[:-1]
    context[1:] += (continues[:, None] * sentences[:-1]) @ weights[f"previous_{block}"]
    heard = states @ weights[f"self_{block}"]
    heard = use.add(
        heard, use.relu(context) @ weights[f"context_{block}"], inputs.sentences.members
    )
    heard = add_pooled(heard, states, inputs.stems, "stem")
    reach = 1 + block
    heard[reach:] += states[:-reach] @ weights[f"left_{block}"]
    heard[:-reach] += states[reach:] @ weights[f"right_{block}"]
    return heard


def chances(logits: Array) -> Array:
    """The logistic function by NumPy, in a form that can't overflow."""
    return 0.5 + 0.5 * np.tanh(logits / 2)


def predict(weights: Mapping[str, Array], vocabulary: Integers, passage: Passage) -> Array:
    """The outputs for one passage, by NumPy."""
    return forward(weights, inputs_of(passage, vocabulary), NUMPY)


def inputs_of(passage: Passage, vocabulary: Integers) -> Inputs:
    """What `forward` takes of one passage."""
    sentences = int(passage.sentences[-1]) + 1
    return Inputs(
        describe(passage).astype(np.float32),
        find(passage.tokens.stems, vocabulary) + 1,
        passage.tokens.shapes,
        Groups(passage.unigrams.kinds, len(passage.unigrams.counts)),
        Groups(passage.sentences, sentences),
        Groups(np.zeros(sentences, np.int64), 1),
    )


def _add(rows: _Rows, table: _Rows, indexes: Integers) -> _Rows:
    rows += table.take(indexes, axis=0)
    return rows


@compiled(small=lambda rows, *_: len(rows) < 50_000)
def _means(rows: _Rows, members: Integers, total: int) -> _Rows:
    means = np.zeros((total, rows.shape[1]), np.float32)
    for row, group in enumerate(members):
        sums = means[group]
        np.add(sums, rows[row], sums)
    for group, size in enumerate(np.bincount(members)):
        if size > 1:
            sums = means[group]
            np.multiply(sums, np.float32(1 / size), sums)
    return means


# `clip` is three times as fast as `np.maximum`.
NUMPY = Operations(
    _add, lambda rows, groups: _means(rows, *groups), lambda rows: rows.clip(0, np.inf, out=rows)
)
