"""A small recurrent network that says where in an English sentence a span may start and stop.

It reads tokens, so raw, lower-cased and tokenized text look alike. `scripts/train_cuts.py` trains
it, through the same `forward`, on the dependency trees of GUM and a larger model's labels.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from hlbench.compiled import at_once, compiled

from .passages import Runs
from .tokens import SHAPES, Integers, Tokens, find

WEIGHTS_FILE = Path(__file__).with_name("cut_model.safetensors")
LAYERS = 4
_LONGEST_MEMORY = 0.95  # the most of its state that a unit keeps from one token to the next

Rows = NDArray[np.float32]
Array = Any
"""A NumPy array or a torch tensor."""


class Inputs(NamedTuple):
    """The tokens of several sentences, end to end."""

    forms: Array
    """`SHAPES` plus each token's place in the vocabulary, or the shape of one that isn't in it."""
    marks_before: Array
    marks_after: Array
    joined: Array
    """For each token, whether the next is in the same sentence."""


class Scores(NamedTuple):
    """A row for each token as a span's first, and one as its last.

    A span's chance of reading whole is the product of three logistic functions: of column 0 of its
    `starts` row, of column 0 of its `ends` row, and of the dot product of the other columns.
    """

    starts: Array
    ends: Array


class Places(NamedTuple):
    """Where the rows of `Inputs` and `Scores` come from."""

    words: Integers
    """The word of each row."""
    bounds: Integers
    """Each sentence's first row, and last the number of rows."""


def forms_of(tokens: Tokens) -> Integers:
    """A hash of each token that tells its inflections apart."""
    return tokens.stems * SHAPES + tokens.shapes


def inputs_of(tokens: Tokens, sentences: Runs, vocabulary: Integers) -> tuple[Inputs, Places]:
    """The inputs for the tokens of some sentences, given the sorted forms that the model knows."""
    runs = tokens.words.searchsorted(sentences)
    *inputs, words, bounds = _read(forms_of(tokens), tokens.marks, tokens.words, runs, vocabulary)
    return Inputs(*inputs), Places(words, bounds)


def forward(
    weights: Mapping[str, Array],
    inputs: Inputs,
    look_up: Callable[[Array, Array], Array],
    scan: Callable[..., Array],
) -> Array:
    """Each token's state, once it has heard the tokens on both sides of it."""
    states = look_up(weights["forms"], inputs.forms)
    states += look_up(weights["marks_before"], inputs.marks_before)
    states += look_up(weights["marks_after"], inputs.marks_after)
    for layer in range(LAYERS):
        gates = (states @ weights[f"gates_{layer}"]).clip(0, _LONGEST_MEMORY)
        memories = scan(gates, states @ weights[f"values_{layer}"], inputs.joined)
        heard = states @ weights[f"self_{layer}"]
        heard += memories @ weights[f"memories_{layer}"]
        states = states + heard.clip(0, np.inf)
    return states


def scores_of(weights: Mapping[str, Array], states: Array) -> Scores:
    """The scores, from what `forward` returned."""
    return Scores(states @ weights["starts"], states @ weights["ends"])


def predict(tokens: Tokens, sentences: Runs) -> tuple[Scores, Inputs, Places]:
    """The shipped model's scores for the sentences' tokens, and what it made of those tokens."""
    weights = _shipped()
    inputs, places = inputs_of(tokens, sentences, weights["vocabulary"])
    states = forward(weights, inputs, partial(np.ndarray.take, axis=0), remember)
    return scores_of(weights, states), inputs, places


@compiled(small=lambda gates, *_: len(gates) < 50_000)
def remember(gates: Rows, values: Rows, joined: NDArray[np.bool_]) -> Rows:
    """For each token, a decaying sum of the values before it in its sentence, then of those after.

    The first half of the columns run forwards, and the second half backwards.
    """
    shape = len(values), 2, values.shape[1] // 2
    kept, added, memories = gates.reshape(shape), values.reshape(shape), np.zeros(shape, np.float32)
    units, links = at_once(shape[2]), [row for row in range(len(values) - 1) if joined[row]]
    for row in links:
        for unit in units:
            at = row, 0, unit
            memories[row + 1, 0, unit] = kept[at] * memories[at] + added[at]
    for row in links[::-1]:
        for unit in units:
            at = row + 1, 1, unit
            memories[row, 1, unit] = kept[at] * memories[at] + added[at]
    return memories.reshape(values.shape)


@compiled(small=lambda forms, *_: len(forms) < 50_000)
def _read(
    forms: Integers, marks: Integers, words: Integers, runs: Runs, vocabulary: Integers
) -> tuple[Integers, Integers, Integers, NDArray[np.bool_], Integers, Integers]:
    bounds = np.zeros(len(runs) + 1, np.int64)
    for sentence in range(len(runs)):
        bounds[sentence + 1] = bounds[sentence] + runs[sentence, 1] - runs[sentence, 0]
    table, joined = np.zeros((4, bounds[-1]), np.int64), np.zeros(bounds[-1], np.bool_)
    read, before, after, owners = table[0], table[1], table[2], table[3]
    for sentence in range(len(runs)):
        first, stop = runs[sentence, 0], runs[sentence, 1]
        for row, token in enumerate(range(first, stop), bounds[sentence]):
            read[row], owners[row] = forms[token], words[token]
            if token > first:
                joined[row - 1] = True
                before[row] = after[row - 1] = marks[token]
    for row, place in enumerate(find(read, vocabulary)):
        read[row] = SHAPES + place if place >= 0 else read[row] % SHAPES
    return read, before, after, joined, owners, bounds


@cache
def _shipped() -> dict[str, NDArray[Any]]:
    return {
        name: array.astype(np.float32) if array.dtype.kind == "f" else array
        for name, array in load_file(WEIGHTS_FILE).items()
    }
