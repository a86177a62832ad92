"""Readable spans from one score for each word."""

import heapq
import math
from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hlbench.documents import Document, Span

from .candidates import fallback_candidates, find_candidates, group_overlapping, shortlist
from .choice import Floats
from .passages import Passage, Runs, whole
from .tokens import Integers
from .word_kinds import MARK

_Unit = Literal["word", "span", "sentence"]

_DEFAULT_SHARE = 0.3
_DEFAULT_WORDS_PER_ROOT = 4
_NEARLY_FULL = 2 / 3
_SHORTLIST_WORDS, _SHORTLIST_FACTOR, _CLAUSE_WORDS = 100, 1.5, 12
_SHORTLIST_FILL = 0.9  # of the wanted length: with less, all sentences are searched after all
_SPAN_COST = 3
"""A new span counts as this many words longer than it is, which favours fewer and longer ones."""


def select(
    document: Document,
    word_scores: ArrayLike,
    *,
    budget: int | None = None,
    share: float | None = None,
    unit: Literal["word", "span", "sentence"] = "span",
) -> list[Span]:
    """The spans, in order, whose words score highest on average over the whole document.

    `word_scores` has a number for each of `document.words`, on any scale. A word that scores minus
    infinity is never highlighted. The spans never hold more than `budget` words, and come as near
    as they can to `share` of the words. With neither, they hold 30% of a short text and less of a
    long one: about 110 words of 800, and 570 of 20,000.

    `unit` is `word` for single words, `span` for clauses and sentences that read whole, or
    `sentence` for whole sentences.
    """
    scores, count = np.asarray(word_scores, np.float64), len(document.word_offsets)
    _check(scores, count, budget, share, unit)
    if share is not None:
        target = share * count
    else:
        target = min(_DEFAULT_SHARE * count, _DEFAULT_WORDS_PER_ROOT * math.sqrt(count))
        target = target if budget is None else budget
    limit = count if budget is None else budget
    if not (target and np.isfinite(scores).any()):
        return []
    passage = whole(document)
    if not any(map(str.isalnum, document.text)):
        return []
    if unit == "word":
        return list(document.spans_of(_best_words(passage, scores, target, limit)))
    barred = np.concatenate([[0], np.cumsum(scores == -np.inf)])
    totals = np.concatenate([[0], np.cumsum(_above_baseline(scores))])
    wanted = min(target, limit)

    def best_of(runs: Runs) -> Runs:
        firsts, stops = runs.T
        usable = (barred[firsts] == barred[stops]) & (stops - firsts <= limit)
        if not usable.any():
            return runs[:0]
        groups, lengths = group_overlapping(runs)[usable], (stops - firsts)[usable]
        gains = (totals[stops] - totals[firsts])[usable]
        return np.asarray(runs[usable][_grow(groups, lengths, gains, target, limit)])

    if unit == "span" and (words := _SHORTLIST_WORDS + _SHORTLIST_FACTOR * wanted) < count:
        sentences = shortlist(passage, _promise(passage.sentence_bounds, totals), words)
        chosen = best_of(find_candidates(passage, "clause", sentences=sentences))
        if (chosen[:, 1] - chosen[:, 0]).sum() >= _SHORTLIST_FILL * wanted:
            return passage.spans(chosen)
    for runs in _candidates(passage, unit):
        if len(chosen := best_of(runs)):
            return passage.spans(chosen)
    return []


def _check(scores: Floats, count: int, budget: int | None, share: float | None, unit: str) -> None:
    if scores.shape != (count,):
        raise ValueError(
            f"word_scores needs one number for each of the {count} document.words, punctuation "
            f"included, but has the shape {scores.shape}"
        )
    if not (scores < np.inf).all():
        raise ValueError(f"word_scores[{np.argmin(scores < np.inf)}] is NaN or infinite")
    if budget is not None and budget < 0:
        raise ValueError(f"budget is a number of words, and can't be {budget}")
    if share is not None and not 0 <= share <= 1:
        raise ValueError(f"share lies between 0 and 1, and can't be {share}")
    if unit not in get_args(_Unit):
        raise ValueError(f"unit is word, span or sentence, and can't be {unit!r}")


def _above_baseline(scores: Floats) -> Floats:
    """The scores measured from a low one, so that neither their origin nor their scale matters."""
    finite = np.isfinite(scores)
    scaled = np.where(finite, scores, 0) / (np.abs(scores[finite]).max() or 1)
    rank = int(finite.sum()) // 10
    return np.where(finite, scaled - np.partition(scaled[finite], rank)[rank], 0)


def _best_words(passage: Passage, scores: Floats, target: float, limit: int) -> NDArray[np.bool_]:
    """The best words. Punctuation is taken only where it joins two of them."""
    is_word = passage.tokens.word_kinds < MARK
    # Characters that may form one word stand or fall together.
    firsts = np.flatnonzero(passage.safe_gaps[:-1])
    sizes = np.diff(firsts, append=len(scores))
    means = np.add.reduceat(scores / sizes.repeat(sizes), firsts)
    words, places = np.flatnonzero(is_word[firsts]), np.arange(len(firsts))
    padded = np.concatenate([[-np.inf], means[words], [-np.inf]])
    before, after = words.searchsorted(places, "right"), words.searchsorted(places) + 1
    merits = np.where(means > -np.inf, np.minimum(padded[before], padded[after]), -np.inf)
    order = np.lexsort((before != after, -merits))
    order = order[(merits[order] > -np.inf) & (sizes[order] <= limit)]
    used = sizes[order].cumsum()
    taken = np.zeros(len(firsts), np.bool_)
    taken[order[(used - sizes[order] < target) & (used <= limit)]] = True
    return taken.repeat(sizes)


def _candidates(passage: Passage, unit: str) -> Iterator[Runs]:
    """The runs to choose from, and then those to fall back on if none of them fits."""
    if unit == "sentence":
        yield passage.sentence_runs
    else:
        yield find_candidates(passage, "clause")
        yield from fallback_candidates(passage)


def _promise(bounds: Integers, totals: Floats) -> Floats:
    """For each sentence, the most that a run of a short clause's length gains."""
    ends = bounds[1:].repeat(bounds[1:] - bounds[:-1])
    stops = np.minimum(np.arange(_CLAUSE_WORDS, len(ends) + _CLAUSE_WORDS), ends)
    return np.maximum.reduceat(totals[stops] - totals[:-1], bounds[:-1])


def _grow(
    groups: Integers, lengths: Integers, gains: Floats, target: float, limit: int
) -> list[int]:
    """At most one candidate of each group, by the steps that gain most for each added word.

    A step opens a span in a sentence, or swaps the sentence's span for a longer one.
    """
    edges = [0, *(np.flatnonzero(groups[1:] != groups[:-1]) + 1).tolist(), len(groups)]
    openings = np.maximum.reduceat(gains / (lengths + _SPAN_COST), edges[:-1])
    queue = sorted(zip((-openings).tolist(), range(len(openings)), strict=True))
    length_of, gain_of = lengths.tolist(), gains.tolist()
    chosen: dict[int, int] = {}
    used = 0

    def best_step(group: int) -> tuple[float, int, int] | None:
        """The step's negated rate, its candidate and the words that it adds."""
        options, held = range(edges[group], edges[group + 1]), chosen.get(group)
        length, gain, cost = (
            (0, 0, _SPAN_COST) if held is None else (length_of[held], gain_of[held], 0)
        )
        room = min(limit - used, 2 * (target - used))  # a longer step would end further off
        if not chosen:
            room = max(room, min(length_of[option] for option in options))
        steps = (
            ((gain - gain_of[option]) / (added + cost), option, added)
            for option in options
            if 0 < (added := length_of[option] - length) <= room
        )
        return min(steps, default=None)

    # A group waits in the queue at a rate that it may no longer reach, as the room shrinks.
    while queue and used < min(target, limit):
        _, group = heapq.heappop(queue)
        step = best_step(group)
        if not step and group not in chosen and used >= _NEARLY_FULL * min(target, limit):
            break  # worse spans that happen to be short would only be scraps
        if step and (not queue or (step[0], group) <= queue[0]):
            chosen[group], used = step[1], used + step[2]
            step = best_step(group)
        if step:
            heapq.heappush(queue, (step[0], group))
    return sorted(chosen.values())
