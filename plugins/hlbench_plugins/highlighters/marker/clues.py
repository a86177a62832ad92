"""What `marker` adds to the features of `salience`: the unit, and where the query's terms gather.

They are worked out over the whole document, so that its sections can be compared.
"""

from typing import Literal, TypeAlias

import numpy as np

from hlbench.search.tokens import find

from ..salience.network import Array
from .description import Description
from .queries import KINDS, Query

Unit: TypeAlias = Literal["word", "span", "sentence"]

_RADII = np.array([40, 150, 500, 1200])
"""In tokens, how far the windows around a sentence reach."""
_TOKEN_CLUES, _SENTENCE_CLUES = 6, 9 + KINDS + 4 * len(_RADII)
WORD, SENTENCE, QUERY = range(3)
"""The columns that tell the unit, and that there is a query."""
PURPOSES = "main points", "key words", "answers"
OUTPUTS = len(PURPOSES) + 1
"""One for each purpose, and what changes if an answer is whole sentences."""
GENERAL_CLUES = 9
"""The first columns, which need no query."""
CLUES = GENERAL_CLUES + _TOKEN_CLUES + _SENTENCE_CLUES

_LONGEST = 20_000
_COMMON = 0.12
_SMOOTHING = 3
_PRIOR_TOKENS = 1000
_NEARNESS = 5
_BEST_SHARE = 0.12


def find_clues(description: Description, query: Query | None, unit: Unit) -> Array:
    """A row for each token: of `CLUES` values, or of `GENERAL_CLUES` if there is no query."""
    count, sentences = len(description.stems), description.sentences
    clues = np.empty((count, CLUES if query else GENERAL_CLUES), np.float32)
    clues[:, :3] = unit == "word", unit == "sentence", query is not None
    clues[:, 3] = np.log(min(count, _LONGEST) / 500) / 2
    clues[:, 4] = np.arange(count) / count - 0.5
    clues[:, 5], clues[:, 6] = sentences == 0, sentences == sentences[-1]
    clues[:, 7] = 3 * description.token_rarities - 1
    clues[:, 8] = description.token_rarities < _COMMON
    if query:
        terms = find(description.stems, query.terms)
        clues[:, GENERAL_CLUES:-_SENTENCE_CLUES] = _of_tokens(description, query, terms)
        clues[:, -_SENTENCE_CLUES:] = _of_sentences(description, query, terms)[sentences]
    return clues


def purpose_of(unit: Unit | None, has_query: bool) -> str:
    """Which of the `PURPOSES` such highlights have."""
    return PURPOSES[1 if unit == "word" else 2 * has_query]


def logits_of(outputs: Array, clues: Array) -> Array:
    """For each token, the sum of those `OUTPUTS` that apply to its unit and query."""
    word, query = clues[:, WORD], clues[:, QUERY]
    main, key, answer, whole_answer = outputs.T
    answer = answer + clues[:, SENTENCE] * whole_answer
    return (1 - word) * (1 - query) * main + word * key + query * answer


def coverage(description: Description, query: Query) -> float:
    """The share of the query's terms, weighted by rarity, that the document has."""
    terms = find(description.stems, query.terms)
    return float(
        _weights(query) @ np.bincount(terms + 1, minlength=len(query.terms) + 1)[1:].clip(max=1)
    )


def _weights(query: Query) -> Array:
    return query.rarities / query.rarities.sum()


def _of_tokens(description: Description, query: Query, terms: Array) -> Array:
    stems, bounds, places = description.stems, description.sentence_bounds, np.arange(len(terms))
    matches = terms >= 0
    pairs = find(stems[:-1] << 31 | stems[1:], np.sort(query.stems[:-1] << 31 | query.stems[1:]))
    in_pair = np.append(pairs >= 0, False) | np.append(False, pairs >= 0)
    before = np.maximum.accumulate(np.where(matches, places, -1))
    after = np.minimum.accumulate(np.where(matches, places, len(terms))[::-1])[::-1]
    columns = (
        matches,
        np.append(query.rarities, 0)[terms],
        in_pair,
        (before >= bounds[description.sentences]) / (1 + (places - before) / _NEARNESS),
        (after < bounds[description.sentences + 1]) / (1 + (after - places) / _NEARNESS),
        description.is_number & query.kinds[0],
    )
    return np.array(columns, np.float32).T


def _of_sentences(description: Description, query: Query, terms: Array) -> Array:
    bounds, matches = description.sentence_bounds, np.flatnonzero(terms >= 0)
    shape = len(bounds) - 1, len(query.terms)
    cells = description.sentences[matches] * shape[1] + terms[matches]
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    weights, present = _weights(query), counts > 0
    covered = present @ weights
    # A term that few of this document's sentences have tells more of where to look.
    telling = present @ (weights / np.maximum(present.sum(0), 1))
    relative = np.concatenate([[0], covered / (covered.max() + 0.02), [0]])
    first_mentions = (present & (counts.cumsum(0) == counts)) @ weights
    own = covered, 2 * telling, 2 * (telling / (telling.max() + 0.02)) ** 2, first_mentions
    neighbours = relative[:-2], relative[1:-1], relative[2:]
    clues = np.empty((shape[0], _SENTENCE_CLUES), np.float32)
    clues[:, :7] = np.array([*own, *neighbours]).T
    clues[:, 7 : 9 + KINDS] = present.any(0) @ weights, np.log(shape[1]) / 2, *query.kinds
    clues[:, 9 + KINDS :] = _of_windows(counts, bounds, query.rarities)
    return clues


def _of_windows(counts: Array, bounds: Array, rarities: Array) -> Array:
    """The query's likelihood around each sentence, against its likelihood in the whole document."""
    middles = (bounds[:-1] + bounds[1:]) / 2
    sizes = np.diff(bounds)[:, None]
    usual = 0.01 * np.exp(-6 * rarities)  # how often English has a word that rare, roughly
    rates = (counts.sum(0) + _PRIOR_TOKENS * usual) / (bounds[-1] + _PRIOR_TOKENS)
    before, after = _sums_nearby(np.hstack([counts, sizes]), middles)
    sums = np.stack([before, after, before + after])
    # Half a window of nothing is assumed at least, so that a document's edges aren't noisy.
    tokens = np.maximum(sums[..., -1:], _RADII[:, None, None] / 2)
    scores = np.log1p(sums[..., :-1] / (_SMOOTHING * tokens * rates)).sum(-1)
    scores -= scores.mean(-1, keepdims=True)
    spread = scores.std(-1, keepdims=True)
    order = np.argsort(-scores[-1], kind="stable")
    ranks = np.empty_like(scores[-1])
    np.put_along_axis(ranks, order, sizes[order, 0].cumsum(-1) / bounds[-1], -1)
    among_best = np.exp(-ranks / _BEST_SHARE) * spread[-1] / (spread[-1] + 0.1)
    return np.vstack([*(scores / (spread + 0.1) / 2).clip(-3, 3), 2 * among_best]).T


def _sums_nearby(rows: Array, places: Array) -> tuple[Array, Array]:
    """For each radius, the sums of the rows before and after each row, fading to 0 with distance.

    Running sums make the cost the same for any radius. A row counts half on each of its own sides.
    """
    zeros = np.zeros((1, rows.shape[1]))
    totals = np.vstack([zeros, rows.cumsum(0)])
    moments = np.vstack([zeros, (rows * places[:, None]).cumsum(0)])
    radii, own = _RADII[:, None], np.arange(len(rows))
    sides = (
        (places.searchsorted(places - radii), own),
        (own + 1, places.searchsorted(places + radii)),
    )
    sums = []
    for first, stop in sides:
        total = totals[stop] - totals[first]
        distances = np.abs(moments[stop] - moments[first] - total * places[:, None])
        sums.append(total - distances / radii[..., None] + rows / 2)
    return sums[0], sums[1]
