"""From the network's outputs to spans, within a budget."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Literal

import numpy as np

from hlbench import Bounds, Document, Span
from hlbench.compiled import compiled

from ...search import (
    UNLIMITED,
    Gains,
    Limits,
    Ngrams,
    Passage,
    Runs,
    choose,
    find_candidates,
    sections,
)
from ...search.choice import Floats
from . import network

_FEWEST_WORDS = 7
_BIGRAM_WEIGHT = 1.5
_BIGRAM_AGAIN = 0.1
_LENGTH_SCALE = 1.0
_DEFAULT_SHARE = 0.4
_PART_WORDS, _PART_SPANS = 60, 3
"""The least of a budget that is worth giving to one part of a long document."""


@dataclass(kw_only=True)
class Selection:
    """The options and the search of the highlighters that predict what an abstract repeats."""

    unit: Annotated[Literal["span", "sentence"], "runs of clauses, or whole sentences"] = "span"
    budget: Annotated[int | None, "highlight up to this many words", Bounds(1)] = None
    spans: Annotated[int | None, "highlight up to this many spans", Bounds(1)] = None
    share: Annotated[float | None, "highlight up to this share of the words", Bounds(0, 1)] = None

    def select(self, document: Document, predict: Callable[[Passage], network.Array]) -> list[Span]:
        """The document's highlights, given a way to get the network's outputs for a section."""
        passages = sections(document)
        if not passages:
            return []
        candidates = find_candidates(document, *self._shape)
        length = len(document.word_offsets)
        words = min(
            self.budget or UNLIMITED, UNLIMITED if self.share is None else int(self.share * length)
        )
        spans = self.spans or UNLIMITED
        found: list[Span] = []
        for part in _parts(passages, min(words // _PART_WORDS, spans // _PART_SPANS)):
            first, stop = part[0].words.start, part[-1].words.stop
            passage = Passage(document, range(first, stop)) if len(part) > 1 else part[0]
            gains = expected_gains(passage, np.concatenate(list(map(predict, part))))
            portion = len(passage.words) / (passages[-1].words.stop - first)
            limits = Limits(_portion(words, portion), _portion(spans, portion), fill=True)
            runs = self._choose(passage, candidates, gains, limits)
            found += [document.span(*run) for run in runs.tolist()]
            words -= int(np.diff(runs).sum()) * (words < UNLIMITED)
            spans -= len(runs) * (spans < UNLIMITED)
        return found

    @property
    def _shape(self) -> tuple[Literal["clause", "sentence"], int]:
        return ("clause", _FEWEST_WORDS) if self.unit == "span" else ("sentence", 6)

    def _choose(self, passage: Passage, candidates: Runs, gains: Gains, limits: Limits) -> Runs:
        attempts = [limits]
        if limits.words == limits.spans == UNLIMITED:
            # Of a short text take only a part, unless not even one span is so short.
            attempts = [Limits(int(_DEFAULT_SHARE * len(passage.words))), Limits(spans=1)]
        for attempt in attempts:
            if len(runs := choose(passage, candidates, gains, attempt)):
                break
        return runs


def expected_gains(passage: Passage, outputs: network.Array) -> Gains:
    """What each further copy of a stem or a bigram is expected to match in the abstract."""
    chances = 0.5 + 0.5 * np.tanh(outputs.T / 2, dtype=np.float64, order="C")
    once, twice, again, bigram = chances[: network.TRIGRAM]
    rarely = np.full_like(bigram, _BIGRAM_AGAIN)
    length = network.TYPICAL_LENGTH * np.exp(outputs[:, network.LENGTH].mean(dtype=float))
    return Gains(
        _chances_by_copy(passage.unigrams, once, twice, again),
        _BIGRAM_WEIGHT * _chances_by_copy(passage.bigrams, bigram, rarely, rarely),
        _LENGTH_SCALE * length,
    )


@compiled
def _chances_by_copy(ngrams: Ngrams, once: Floats, twice: Floats, again: Floats) -> Floats:
    """The chance of a k-th copy at each kind's k-th place, from the mean of its tokens' views."""
    means = np.zeros((len(ngrams.counts), 3))
    for token, kind in enumerate(ngrams.kinds):
        for column, chance in enumerate((once[token], twice[token], again[token])):
            means[kind, column] += chance / ngrams.counts[kind]
    so_far, chances = np.ones(len(ngrams.counts)), np.empty(len(once))
    for token, kind in enumerate(ngrams.kinds):
        so_far[kind] *= means[kind, min(ngrams.ranks[token], 2)]
        chances[token] = so_far[kind]
    return chances


def _parts(passages: Sequence[Passage], most: int) -> Iterator[Sequence[Passage]]:
    count = max(1, min(most, len(passages)))
    cuts = [index * len(passages) // count for index in range(count + 1)]
    return (passages[first:stop] for first, stop in pairwise(cuts))


def _portion(limit: int, share: float) -> int:
    return limit if limit == UNLIMITED else round(limit * share)
