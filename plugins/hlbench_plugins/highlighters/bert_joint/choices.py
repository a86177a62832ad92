"""From what the model says of each sentence to highlights."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from hlbench import Document, Span

Unit: TypeAlias = Literal["segment", "sentence"]
Choice: TypeAlias = tuple[float, int, int]
"""A sentence's probability, and the first and last word of its segment."""


def select(
    document: Document, choices: Sequence[Choice], unit: Unit, threshold: float
) -> list[Span]:
    """The sentences that reach the threshold, or their segments."""
    return [
        document.sentences[index] if unit == "sentence" else document.span(first, last + 1)
        for index, (probability, first, last) in enumerate(choices)
        if probability >= threshold
    ]
