"""Runs of selected words, which every smoother starts from."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from hlbench import Document


def runs_by_sentence(
    document: Document, selected: Sequence[int], max_gap: int
) -> Iterator[list[range]]:
    """For each sentence with a selected word, its runs, with gaps up to `max_gap` bridged."""
    sentences = np.searchsorted(document.sentence_bounds, selected, side="right").tolist()
    for _, members in groupby(zip(sentences, selected, strict=True), key=lambda pair: pair[0]):
        runs: list[range] = []
        for _, word in members:
            bridged = runs and word - runs[-1].stop <= max_gap
            runs.append(range(runs.pop().start if bridged else word, word + 1))
        yield runs
