"""Choose at most one candidate a sentence, for the best expected ROUGE-1 and ROUGE-2."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlbench.compiled import compiled

from .candidates import group_overlapping
from .passages import Passage, Runs
from .tokens import Integers

Floats = NDArray[np.float64]

UNLIMITED = 1 << 40
_MOST_PASSES = 6
_NOTHING = -1
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Gains:
    """What each token of a passage is worth, and each bigram by the token that starts it.

    ROUGE counts no more copies than the reference has. So the value at a kind's k-th place in the
    passage is what a k-th copy adds to a summary, wherever that copy is taken from.
    """

    unigrams: Floats
    bigrams: Floats
    reference_length: float
    """In tokens. The longer it is, the more is worth highlighting."""


class Limits(NamedTuple):
    """How much may be chosen."""

    words: int = UNLIMITED
    spans: int = UNLIMITED
    fill: bool = False
    """Whether to go on to a limit, after the score has stopped rising."""
    span_cost: float = 1.0
    """In filling `words`, a span counts as this many tokens longer: more gives fewer spans."""


class _Problem(NamedTuple):
    candidates: Integers  # rows of first token, token after the last, words and sentence
    slots: Integers  # for each token, where the values of its unigram and its bigram start
    values: Floats  # by kind, and then by copy


class _Summary(NamedTuple):
    chosen: Integers  # for each sentence, its candidate
    copies: Integers  # for each slot that starts a kind, how many copies are in
    totals: Floats  # gain, tokens, words and spans


_FIRST, _STOP, _LENGTH, _SENTENCE = range(4)
_GAIN, _TOKENS, _WORDS, _SPANS = range(4)


def choose(passage: Passage, candidates: Runs, gains: Gains, limits: Limits) -> Runs:
    """The best of the candidates, in order."""
    ends = passage.tokens.words.searchsorted(candidates)
    has_tokens = ends[:, 0] < ends[:, 1]
    runs, ends = candidates.compress(has_tokens, axis=0), ends[has_tokens]
    if not len(runs):
        return runs
    table = np.column_stack([ends, runs[:, 1] - runs[:, 0], group_overlapping(runs)])
    tokens = len(passage.tokens.words)
    slots, values = np.empty((2, tokens), np.int64), np.empty(2 * tokens)
    orders = (passage.unigrams, gains.unigrams), (passage.bigrams, gains.bigrams)
    for order, (ngrams, worth) in enumerate(orders):
        slots[order] = (ngrams.counts.cumsum() - ngrams.counts + order * tokens)[ngrams.kinds]
        values[slots[order] + ngrams.ranks] = worth
    chosen = np.full(table[-1, _SENTENCE] + 1, _NOTHING)
    problem = _Problem(table, slots, values)
    summary = _Summary(chosen, np.zeros(2 * tokens, np.int64), np.zeros(4))
    if limits.fill and limits.words < UNLIMITED:
        _improve(problem, summary, limits, limits.span_cost)
        _improve(problem, summary, limits, float(UNLIMITED))  # which leaves only recall to count
    else:
        _improve(problem, summary, limits, float(gains.reference_length))
    return np.asarray(runs[chosen[chosen != _NOTHING]])


@compiled(small=lambda problem, *_: len(problem.candidates) < 400)
def _improve(problem: _Problem, summary: _Summary, limits: Limits, reference: float) -> None:
    """Add candidates greedily, then replace each by the best there is, until nothing changes."""
    for _ in range(_MOST_PASSES):
        while _add_best(problem, summary, limits, reference) != _NOTHING:
            pass
        changed = False
        for old in summary.chosen.copy():
            if old != _NOTHING:
                _count(problem, summary, old, -1)
                changed |= _add_best(problem, summary, limits, reference) != old
        if not changed:
            return


@compiled
def _add_best(problem: _Problem, summary: _Summary, limits: Limits, reference: float) -> int:
    """Add the candidate that raises the score most, if any does, and return it."""
    (candidates, slots, values), (chosen, copies, totals) = problem, summary
    if totals[_SPANS] >= limits.spans:
        return _NOTHING
    # A budget fixes the summary's length, so there a candidate is judged by what it adds alone.
    alone = limits.fill and limits.words < UNLIMITED
    held, length = (0.0, reference) if alone else (totals[_GAIN], totals[_TOKENS] + reference)
    room = limits.words - totals[_WORDS]
    optional = totals[_SPANS] > 0 and not limits.fill
    best, best_score = _NOTHING, totals[_GAIN] / length if optional else -1.0
    index = 0
    while index < len(candidates):  # candidates that start alike share one walk over their tokens
        first = reached = candidates[index, _FIRST]
        gain, free = held, chosen[candidates[index, _SENTENCE]] == _NOTHING
        while index < len(candidates) and candidates[index, _FIRST] == first:
            stop = candidates[index, _STOP]
            if stop < reached:
                break
            if free and candidates[index, _LENGTH] <= room:
                for order in range(2):
                    for slot in slots[order, max(reached - order, first) : stop - order]:
                        taken = copies[slot]
                        gain += values[slot + taken]
                        copies[slot] = taken + 1
                reached, score = stop, gain / (length + stop - first)
                if score > best_score * (1 + _ROUNDING):
                    best, best_score = index, score
            index += 1
        for order in range(2):
            for slot in slots[order, first : max(reached - order, first)]:
                copies[slot] -= 1
    if best != _NOTHING:
        _count(problem, summary, best, 1)
    return best


@compiled
def _count(problem: _Problem, summary: _Summary, candidate: int, sign: int) -> None:
    """Put a candidate in the summary, or with a sign of -1 take it out."""
    first, stop, words, sentence = problem.candidates[candidate]
    summary.chosen[sentence] = candidate if sign > 0 else _NOTHING
    for order in range(2):
        for slot in problem.slots[order, first : stop - order]:
            summary.totals[_GAIN] += sign * problem.values[slot + summary.copies[slot] - (sign < 0)]
            summary.copies[slot] += sign
    summary.totals[_TOKENS] += sign * (stop - first)
    summary.totals[_WORDS] += sign * words
    summary.totals[_SPANS] += sign
