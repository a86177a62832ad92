"""From what the model says of each sentence to highlights."""

from collections.abc import Sequence
from heapq import nlargest
from typing import Literal, TypeAlias

from hlbench import Document, Span

Unit: TypeAlias = Literal["segment", "sentence"]
Choice: TypeAlias = tuple[float, int, int]
"""A sentence's probability, and the first and last word of its segment."""


def select(
    document: Document, choices: Sequence[Choice], unit: Unit, threshold: float, at_least: int = 0
) -> list[Span]:
    """The sentences that reach the threshold or are the `at_least` best, or their segments."""
    best = set(nlargest(at_least, range(len(choices)), key=lambda index: choices[index][0]))
    return [
        document.sentences[index] if unit == "sentence" else document.span(first, last + 1)
        for index, (probability, first, last) in enumerate(choices)
        if probability >= threshold or index in best
    ]
