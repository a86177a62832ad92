"""The unsupervised baseline: continuous LexRank (Erkan and Radev 2004)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

import hlbench
from hlbench import Bounds, Document, Span
from hlbench.compiled import compiled

from ..lexicon import STOP_TERMS
from .budgets import sentences_within

_TOLERANCE = 1e-8
_MAX_STEPS = 200


@dataclass
class LexRank:
    """The sentences that are most central in a graph of tf-idf similarities."""

    sentences: Annotated[int, "how many sentences, if there is no budget", Bounds(1)] = 3
    budget: Annotated[int | None, "aim for this many words instead", Bounds(1)] = None
    damping: Annotated[float, "the chance that the walk follows an edge", Bounds(0, 0.99)] = 0.85

    def highlight(self, documents: Sequence[Document]) -> Iterable[list[Span]]:
        return map(self._most_central, documents)

    def _most_central(self, document: Document) -> list[Span]:
        # Rounded, so that sentences that tie keep their order on every processor.
        scores = centrality(document, self.damping).round(10)
        ranked = np.argsort(-scores, kind="stable").tolist()
        if self.budget:
            return sentences_within(document, ranked, self.budget)
        return [document.sentences[index] for index in sorted(ranked[: self.sentences])]


def centrality(document: Document, damping: float) -> NDArray[np.float64]:
    """Each sentence's share of a random walk over the similarities."""
    numbers = dict.fromkeys(document.terms, -1)
    content = [term for term in numbers if term and term not in STOP_TERMS]
    numbers.update(zip(content, range(len(content)), strict=True))
    terms = np.fromiter(map(numbers.__getitem__, document.terms), np.int64)
    count = len(document.sentence_bounds) - 1
    sentences = np.repeat(np.arange(count), np.diff(document.sentence_bounds))
    cells, frequencies = np.unique((terms * count + sentences)[terms >= 0], return_counts=True)
    columns, rows = np.divmod(cells, max(count, 1))
    weights = np.log1p(count / np.bincount(columns))[columns] * frequencies.astype(np.float64)
    weights /= np.sqrt(np.bincount(rows, weights**2, count))[rows]
    return _walk(rows, columns, weights, count, len(content), damping)


@compiled
def _walk(
    rows: NDArray[np.int64],
    columns: NDArray[np.int64],
    weights: NDArray[np.float64],
    sentences: int,
    terms: int,
    damping: float,
) -> NDArray[np.float64]:
    """The power method. Similarities are X·Xᵀ, applied as two sparse steps, so time is linear."""

    def spread(amounts: NDArray[np.float64]) -> NDArray[np.float64]:
        by_term, by_sentence = np.zeros(terms), np.zeros(sentences)
        for cell in range(len(weights)):
            by_term[columns[cell]] += weights[cell] * amounts[rows[cell]]
        for cell in range(len(weights)):
            by_sentence[rows[cell]] += weights[cell] * by_term[columns[cell]]
        return by_sentence

    degrees = np.maximum(spread(np.ones(sentences)), 1.0)
    scores = np.ones(sentences)
    for _ in range(_MAX_STEPS):
        previous, scores = scores, 1 - damping + damping * spread(scores / degrees)
        if np.abs(scores - previous).sum() <= _TOLERANCE * sentences:
            break
    return scores / max(sentences, 1)


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register("lexrank", LexRank)
