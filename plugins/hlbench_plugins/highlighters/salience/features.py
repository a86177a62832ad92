"""What the network is told of each token: where it stands, and how the passage repeats it."""

import numpy as np
from numpy.typing import NDArray

from hlbench.compiled import at_once, compiled
from hlbench.search import Ngrams, Passage
from hlbench.search.tokens import MARKS, Integers

Features = NDArray[np.uint8]

FEATURES = 48
ONE = 48
"""The byte that stands for 1. Bytes keep a corpus's features small on disk."""

_MARK_KINDS = len(MARKS)
_QUOTES = 1 << MARKS.index("'") | 1 << MARKS.index('"«»「」')
_LOGARITHMS = np.round(ONE / 2 * np.log1p(np.arange(1 << 12))).astype(np.uint8)
# A later section is placed as if it followed an opening, so that its start is not taken for a lead.
_OPENING_TOKENS, _OPENING_SENTENCES = 200, 9


def describe(passage: Passage) -> Features:
    """One row of `FEATURES` bytes for each token."""
    features = np.zeros((len(passage.sentences), FEATURES), np.uint8)
    later = passage.words.start > 0
    sentences = passage.sentences + later * _OPENING_SENTENCES
    offset = later * _OPENING_TOKENS
    _describe_places(features, sentences, passage.tokens.marks, offset, _LOGARITHMS)
    column = 8 + 2 * _MARK_KINDS
    orders = (passage.unigrams, 8), (passage.bigrams, 5), (passage.ngrams(3), 4)
    for ngrams, width in (*orders, (passage.ngrams(5), 3)):
        _describe_repeats(features, column, width, ngrams, sentences, offset, _LOGARITHMS)
        column += width
    return features


def _is_small(features: Features, *_: object) -> bool:
    return len(features) < 10_000


@compiled(small=_is_small)
def _describe_places(
    features: Features, sentences: Integers, marks: Integers, offset: int, logs: Features
) -> None:
    count, top = len(sentences), len(logs) - 1
    first = 0
    while first < count:
        stop, quoted = first, False
        while stop < count and sentences[stop] == sentences[first]:
            quoted ^= marks[stop] & _QUOTES != 0
            features[stop, 7] = ONE * quoted
            stop += 1
        for token in range(first, stop):
            for column, size in enumerate((token - first, stop - token, stop - first), 2):
                features[token, column] = logs[min(size, top)]
        first = stop
    places, following = np.arange(offset, offset + count), marks[1:]
    for row in at_once(count):
        features[row, 0] = logs[np.minimum(places[row], top)]
        features[row, 1] = logs[np.minimum(sentences[row], top)]
        features[row, 5] = logs[min(count, top)]
        features[row, 6] = 2 * ONE * places[row] // (count + offset)
        for bit in range(_MARK_KINDS):
            features[row, 8 + bit] = ONE * (marks[row] >> bit & 1)
            features[row, 8 + _MARK_KINDS + bit] = ONE * (following[row] >> bit & 1)


@compiled(small=_is_small)
def _describe_repeats(
    features: Features,
    column: int,
    width: int,
    ngrams: Ngrams,
    sentences: Integers,
    offset: int,
    logs: Features,
) -> None:
    """Fill `width` columns, the most telling first."""
    count, top = len(sentences), len(logs) - 1
    table = np.zeros((4, count), np.int64)
    firsts, lasts, early, distances = table[0], table[1], table[2], table[3]
    _, kinds, ranks, counts = ngrams
    for token, kind in enumerate(kinds):
        if ranks[token]:
            distances[token] = token - lasts[kind]
        else:
            firsts[kind] = token
        lasts[kind] = token
    for kind in kinds[: max(_OPENING_TOKENS - offset, 0)]:
        early[kind] += 1
    for row in at_once(count):
        kind = kinds[row]
        repeats, first = counts[kind] - 1, firsts[kind]
        sizes = (
            repeats * (repeats + 2),
            ranks[row] * 4,
            sentences[first],
            lasts[kind] - first,
            early[kind] * early[kind],
            first + offset,
            distances[row],
            1000 * repeats // count,
        )
        for index in range(width):
            features[row, column + index] = logs[np.minimum(sizes[index], top)]
