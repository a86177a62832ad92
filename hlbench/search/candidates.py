"""The runs of words that a search may choose from."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import word_kinds as kinds
from .clauses import find_clauses, score_cuts
from .passages import Passage, Runs
from .tokens import Integers

Unit: TypeAlias = Literal["sentence", "clause", "span"]
"""What a candidate is: a whole sentence, a run of clauses, or any run of up to 40 words."""

MIN_WORDS = 6
_LONGEST_SPAN = 40
_LONGEST_SENTENCE, _LONGEST_UNPUNCTUATED = 150, 50
_LONGEST_PIECE = 30
_AGENCY = r"(?:afp|ap|bloomberg|cnn|reuters|upi|xinhua)"
_OPEN, _CLOSE, _DASH = r"(?:\(|-lrb-)\s*", r"\s*(?:\)|-rrb-)\s*", r"(?:--+|[–—]|-\s)"
_PREAMBLE = re.compile(
    rf"(?:[\w.,' -]{{0,40}}?{_OPEN}(?:{_AGENCY}{_CLOSE}{_DASH}?|[\w. ]{{1,25}}{_CLOSE}{_DASH})"
    r"|\d{1,2} ?[.)]\s|[-*•]\s)",
    re.IGNORECASE,
)
"""A dateline, such as "Paris (Reuters) --", or a list's number or bullet."""


def find_candidates(
    passage: Passage,
    unit: Unit,
    min_words: int = MIN_WORDS,
    *,
    sentences: Runs | None = None,
    confidence: float = 0.3,
) -> Runs:
    """The runs of at least `min_words` words that are whole units, each within one sentence.

    `sentences` limits the search to some of the passage's. A clause is part of a sentence only
    where the model of cuts gives it a chance of at least `confidence` to read whole. The bar rises
    towards twice that where the sentence has a surer part.
    """
    if sentences is None:
        sentences = passage.sentence_runs
    if unit == "span":
        return _any_runs(passage, sentences, min_words)
    if unit == "clause":
        pieces = _divide_run_ons(passage, _trim(passage, sentences))
        sentences = find_clauses(passage, pieces, min_words, confidence)
    long_enough = sentences[:, 1] - sentences[:, 0] >= min_words
    if (phrases := passage.tokens.word_kinds == kinds.PHRASE).any():
        long_enough |= _count(phrases, sentences) > 0
    return sentences[long_enough]


def shortlist(passage: Passage, promise: NDArray[np.float64], words: float) -> Runs:
    """The sentences of most promise, in order, until they hold that many words.

    Cuts take time, so a search seeks them only there.
    """
    sentences, order = passage.sentence_runs, np.argsort(-promise, kind="stable")
    lengths = sentences[:, 1] - sentences[:, 0]
    counted = np.minimum(lengths[order], words // 4)  # so that a few long ones don't fill the list
    return sentences.take(np.sort(order[: counted.cumsum().searchsorted(words) + 1]), axis=0)


def fallback_candidates(passage: Passage) -> Iterator[Runs]:
    """Ever rougher sets of runs, for when no clause is long enough or none fits a budget.

    They too keep their sentence's negations and conditions, and end on a word that needs no other.
    """
    word_kinds, sentences = passage.tokens.word_kinds, passage.sentence_runs
    qualifiers = (word_kinds == kinds.NEGATION) | (word_kinds == kinds.CONDITION)
    pieces = _divide_run_ons(passage, sentences)

    def firm_runs(min_words: int) -> Runs:
        runs = _any_runs(passage, pieces, min_words)
        owners = pieces[pieces[:, 0].searchsorted(runs[:, 0], "right") - 1]
        firm = np.isin(word_kinds[runs[:, 1] - 1], (kinds.CONTENT, kinds.IDEOGRAPH, kinds.PHRASE))
        return np.asarray(runs[firm & (_count(qualifiers, runs) == _count(qualifiers, owners))])

    yield firm_runs(MIN_WORDS)
    yield find_candidates(passage, "clause", 1)
    yield firm_runs(1)


def group_overlapping(runs: Runs) -> Integers:
    """A number for each run, which those that overlap share. A search takes one run of a group.

    The candidates of a sentence form one group, and so do those of a piece of a run-on sentence.
    """
    reached = np.maximum.accumulate(runs[:, 1])
    return np.concatenate([[0], (runs[1:, 0] >= reached[:-1]).cumsum()])[: len(runs)]


def _count(flags: NDArray[np.bool_], runs: Runs) -> Integers:
    before = np.concatenate([[0], flags.cumsum()])
    return np.asarray(before[runs[:, 1]] - before[runs[:, 0]])


def _any_runs(passage: Passage, sentences: Runs, min_words: int) -> Runs:
    word_kinds, safe = passage.tokens.word_kinds, passage.safe_gaps
    firsts = np.flatnonzero(((word_kinds < kinds.MARK) | (word_kinds == kinds.SIGN)) & safe[:-1])
    ends = np.concatenate([[0], sentences[:, 1]])[sentences[:, 0].searchsorted(firsts, "right")]
    limits = np.minimum(ends, firsts + _LONGEST_SPAN)
    counts = np.maximum(limits - firsts - min_words + 1, 0)
    stops = np.repeat(limits + 1 - counts.cumsum(), counts) + np.arange(counts.sum())
    return np.column_stack([np.repeat(firsts, counts), stops]).compress(safe[stops], axis=0)


def _trim(passage: Passage, sentences: Runs) -> Runs:
    """The sentences without their preambles."""
    document, trimmed = passage.document, sentences.copy()
    starts = document.word_offsets[sentences[:, 0] + passage.words.start, 0].tolist()
    for index, start in enumerate(starts):
        if preamble := _PREAMBLE.match(document.text, start):
            first = document.words_in(preamble.span()).stop - passage.words.start
            if first < sentences[index, 1]:
                trimmed[index, 0] = first
    return trimmed


def _divide_run_ons(passage: Passage, sentences: Runs) -> Runs:
    """The sentences, with those that run on, as transcripts do, divided into pieces."""
    lengths = sentences[:, 1] - sentences[:, 0]
    if lengths.max(initial=0) <= _LONGEST_UNPUNCTUATED:
        return sentences
    pauses = _count(passage.tokens.word_kinds == kinds.PAUSE, sentences)
    run_on = lengths > np.where(pauses > 0, _LONGEST_SENTENCE, _LONGEST_UNPUNCTUATED)
    if not run_on.any():
        return sentences
    merits = _merits_of_gaps(passage, sentences[run_on])
    pieces = sentences[~run_on].tolist()
    for first, stop in sentences[run_on].tolist():
        pieces += pairwise([first, *_best_gaps(merits, first, stop), stop])
    return np.array(sorted(map(tuple, pieces)), np.int64)


def _merits_of_gaps(passage: Passage, sentences: Runs) -> NDArray[np.float64]:
    """How well the gap before each word would end one sentence and start another."""
    (starts, ends), (words, _) = score_cuts(passage, sentences)
    word_kinds, merits = passage.tokens.word_kinds, np.full(len(passage.words), -np.inf)
    rows = np.flatnonzero(np.diff(words))
    before, after = words[rows], words[rows + 1]
    doubt = np.logaddexp(0, -ends[rows, 0]) + np.logaddexp(0, -starts[rows + 1, 0])
    merits[after] = (word_kinds[after - 1] == kinds.PAUSE) - doubt
    needs_more = np.isin(word_kinds[before], (kinds.DANGLING, kinds.NEGATION, kinds.CONDITION))
    qualifies = np.isin(word_kinds[after], (kinds.NEGATION, kinds.CONDITION))
    merits[after[needs_more | qualifies]] -= 100
    return np.where(passage.safe_gaps[:-1], merits, -np.inf)


def _best_gaps(merits: NDArray[np.float64], first: int, stop: int) -> Iterator[int]:
    while stop - first > _LONGEST_PIECE:
        start = first + 2 * MIN_WORDS
        window = merits[start : min(first + _LONGEST_PIECE, stop - MIN_WORDS) + 1]
        if window.max() == -np.inf:
            first += MIN_WORDS  # inside a long run of characters, so look further on
        else:
            first = start + int(window.argmax())
            yield first
