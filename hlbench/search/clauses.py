"""The runs of a sentence's words that read whole: the cut model's, within a few firm limits."""

import math

import numpy as np

from hlbench.compiled import compiled

from . import cut_model
from . import word_kinds as kinds
from .cut_model import Places, Rows, Scores
from .passages import Passage, Runs
from .tokens import SHAPES, Integers

_LEAST_KNOWN, _LEAST_FUNCTION_WORDS = 0.6, 0.12  # the shares of tokens that show English
_NEGATION_REACH = 3  # how far back one may bear, as in "in Paris, not Rome"
_SCOPE = 8  # how many words after a negation or a ranking it may bear on
_TYPICAL_TOKENS, _LEAST_POWER = 12, 0.8
_CERTAIN = 10.0
_OUTSIDE = -1


def find_clauses(passage: Passage, sentences: Runs, min_words: int, confidence: float) -> Runs:
    """Each of the sentences, and the parts that have at least this chance of reading whole."""
    scores, places = score_cuts(passage, sentences)
    word_kinds = passage.tokens.word_kinds
    runs = _pair_cuts(word_kinds, sentences, *places, *scores, min_words, float(confidence))
    return runs.take(np.lexsort(runs.T[::-1]), axis=0)


def score_cuts(passage: Passage, sentences: Runs) -> tuple[Scores, Places]:
    """The scores of the sentences' tokens, and where those lie."""
    scores, inputs, places = cut_model.predict(passage.tokens, sentences)
    _overrule_foreign(passage.tokens.word_kinds, inputs.forms, *places, *scores)
    return scores, places


@compiled(small=lambda word_kinds, forms, *_: len(forms) < 50_000)
def _overrule_foreign(
    word_kinds: Integers,
    forms: Integers,
    words: Integers,
    bounds: Integers,
    starts: Rows,
    ends: Rows,
) -> None:
    """The model knows only English. Chinese and Japanese are cut at pauses, and others nowhere."""
    for sentence in range(len(bounds) - 1):
        top, bottom = bounds[sentence], bounds[sentence + 1]
        known = function_words = ideographs = 0
        for row in range(top, bottom):
            kind = int(word_kinds[words[row]])
            known += int(forms[row]) >= SHAPES
            function_words += kinds.FUNCTION <= kind <= kinds.CONDITION
            ideographs += kind == kinds.IDEOGRAPH
        size = max(bottom - top, 1)
        if known / size >= _LEAST_KNOWN and function_words / size >= _LEAST_FUNCTION_WORDS:
            continue
        starts[top:bottom] = ends[top:bottom] = _CERTAIN
        for row in range(top + 1, bottom):
            if 2 * ideographs <= size or word_kinds[words[row] - 1] != kinds.PAUSE:
                starts[row, 0] = ends[row - 1, 0] = -_CERTAIN


@compiled(small=lambda word_kinds, sentences, words, *_: len(words) < 20_000)
def _pair_cuts(
    word_kinds: Integers,
    sentences: Runs,
    words: Integers,
    bounds: Integers,
    starts: Rows,
    ends: Rows,
    min_words: int,
    least_chance: float,
) -> Runs:
    found = []
    best = np.zeros(len(sentences))
    least = math.log(least_chance) / _LEAST_POWER  # no lower logit can reach that chance
    for sentence in range(len(sentences)):
        offset, end = sentences[sentence, 0], sentences[sentence, 1]
        own, top, bottom = word_kinds[offset:end], bounds[sentence], bounds[sentence + 1]
        enclosures = _find_enclosures(own)
        found.append((offset, end, sentence, 1.0))
        lasts = [
            row
            for row in range(top, bottom)
            if ends[row, 0] >= least and (row + 1 == bottom or words[row + 1] != words[row])
        ]
        for row in range(top, bottom):
            if starts[row, 0] < least or (row > top and words[row - 1] == words[row]):
                continue
            for last in lasts:
                if last <= row or (row == top and last + 1 == bottom):
                    continue
                chance = _chance(starts, ends, row, last)
                if chance >= least_chance:
                    first, stop = words[row] - offset, words[last] + 1 - offset
                    first, stop = _with_marks(own, enclosures, first, stop)
                    fits = stop - first >= min_words and enclosures[first] == enclosures[stop]
                    if fits and _keeps_sense(own, first, stop):
                        found.append((offset + first, offset + stop, sentence, chance))
                        best[sentence] = max(best[sentence], chance)
    runs, count = np.empty((len(found), 2), np.int64), 0
    # A doubtful cut is not worth its risk where the sentence has a much surer one.
    for run in found:
        if run[3] >= min(2 * least_chance, 1) * best[run[2]]:
            runs[count, 0], runs[count, 1] = run[0], run[1]
            count += 1
    return runs[:count]


@compiled
def _chance(starts: Rows, ends: Rows, first: int, last: int) -> float:
    """The model's chance for a span, corrected for its being too sure of long ones."""
    start, end, agreement = starts[first], ends[last], 0.0
    for column in range(1, len(start)):
        agreement += np.float64(start[column]) * np.float64(end[column])
    chance = 1.0
    for logit in (np.float64(start[0]), np.float64(end[0]), agreement):
        chance *= 0.5 + 0.5 * math.tanh(logit / 2)
    return float(chance ** max((last + 1 - first) / _TYPICAL_TOKENS, _LEAST_POWER))


@compiled
def _keeps_sense(word_kinds: Integers, first: int, stop: int) -> bool:
    """Whether a run ends firmly, and leaves out no condition, doubt or negation that bears on it.

    A negation belongs to another clause if it comes well after the run, or before a pause that
    leads into the run, as in "He won't say why, but the bridge is closed".
    """
    after_pause = kinds.PAUSE in word_kinds[max(first - 2, 0) : first]
    for index, kind in enumerate(word_kinds):
        if kind == kinds.CONDITION and not first <= index < stop:
            return False
        if kind == kinds.DOUBT and index < first:
            return False  # "denied on Monday that | the army had left"
        if kind == kinds.NEGATION:
            before = index < first - 1 and after_pause
            if not (before or first <= index < stop or index >= stop + _NEGATION_REACH):
                return False
    if stop < len(word_kinds) and word_kinds[stop] < kinds.MARK:
        for index in range(stop - 1, max(first, stop - _SCOPE) - 1, -1):
            if word_kinds[index] == kinds.PAUSE:
                break
            if word_kinds[index] == kinds.NEGATION or word_kinds[index] == kinds.RANKING:
                return False  # "did not leave | because of money"
    return bool(word_kinds[stop - 1] != kinds.DANGLING)


@compiled
def _with_marks(
    word_kinds: Integers, enclosures: Integers, first: int, stop: int
) -> tuple[int, int]:
    """The run with its signs and its full stop, and with the quotes and brackets that it lacks."""
    while first > 0 and word_kinds[first - 1] == kinds.SIGN:
        first -= 1
    while stop < len(word_kinds) and kinds.STOP <= word_kinds[stop] <= kinds.SIGN:
        stop += 1
    while enclosures[first] != enclosures[stop]:
        if enclosures[first] > enclosures[stop]:
            if enclosures[first] != first - 1:
                break
            first -= 1
        elif word_kinds[stop] >= kinds.MARK:
            stop += 1
        else:
            break
    return first, stop


@compiled
def _find_enclosures(word_kinds: Integers) -> Integers:
    """For each gap between words, the index of the quote or bracket that is open across it.

    Gap `i` lies before word `i`. A mark with no partner in the sentence encloses nothing.
    """
    enclosures = np.full(len(word_kinds) + 1, _OUTSIDE)
    unclosed = np.full(3, _OUTSIDE)  # a double quote, a single one and a bracket
    for index, kind in enumerate(word_kinds):
        if kind < kinds.QUOTE:
            continue
        pair = min(kind, kinds.OPENING) - kinds.QUOTE
        opened = unclosed[pair]
        if kind != kinds.OPENING and opened != _OUTSIDE:
            unclosed[pair] = _OUTSIDE
            for gap in range(opened + 1, index + 1):
                enclosures[gap] = max(enclosures[gap], opened)
        elif kind != kinds.CLOSING:
            unclosed[pair] = index
    return enclosures
