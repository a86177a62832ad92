"""One input a sentence, or several for a sentence that outruns the encoder's window."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlbench import Document, Example, neural


class Input(NamedTuple):
    """A run of words from one sentence."""

    ids: NDArray[np.int32]
    words: NDArray[np.int64]
    """Each piece's word in the document, counted from 1. Special tokens have 0."""
    sentence: int


def inputs_of(document: Document, tokenizer: neural.WordPieces, window: int) -> list[Input]:
    """The document's inputs, in order."""
    pieces = tokenizer.split(document.words)
    opening, closing = tokenizer.opening, tokenizer.closing
    special = len(opening) + len(closing)
    firsts = document.sentence_bounds
    sentences = np.arange(len(firsts) - 1)
    if np.diff(pieces.bounds[firsts]).max(initial=0) > window - special:
        runs = [
            (sentence, run.start)
            for sentence, words in enumerate(document.sentence_words)
            for run in pieces.windows(words.start, words.stop, window - special)
        ]
        sentences, firsts = np.array([*runs, (0, firsts[-1])]).T
        sentences = sentences[:-1]
    # All inputs are laid end to end, which is much faster than joining each one's parts.
    lengths = np.diff(pieces.bounds[firsts])
    bounds = np.append(0, np.cumsum(lengths + special))
    places = np.arange(len(pieces.ids)) + len(opening)
    places += special * np.repeat(np.arange(len(lengths)), lengths)
    ids, words = np.empty(bounds[-1], np.int32), np.zeros(bounds[-1], np.int64)
    ids[places], words[places] = pieces.ids, pieces.words + 1
    ids[bounds[:-1, None] + np.arange(len(opening))] = opening
    ids[bounds[1:, None] - np.arange(len(closing), 0, -1)] = closing
    return [
        Input(ids[start:stop], words[start:stop], sentence)
        for (start, stop), sentence in zip(
            pairwise(bounds.tolist()), sentences.tolist(), strict=True
        )
    ]


def training_items(
    example: Example, tokenizer: neural.WordPieces, window: int
) -> Iterator[dict[str, Any]]:
    """Each input with its label, and the first and last piece of the longest gold span in it."""
    document = example.document
    span_of_word = np.zeros(len(document.word_offsets) + 1, np.int64)
    for number, span in enumerate(example.spans or (), 1):
        touched = document.words_in(span)
        span_of_word[touched.start + 1 : touched.stop + 1] = number
    for item in inputs_of(document, tokenizer, window):
        spans = span_of_word[item.words]
        start = end = 0
        if positive := spans.any():
            numbers, sizes = np.unique(spans[spans > 0], return_counts=True)
            start, end = np.flatnonzero(spans == numbers[sizes.argmax()])[[0, -1]]
        yield {**item._asdict(), "label": int(positive), "start": start, "end": end}
