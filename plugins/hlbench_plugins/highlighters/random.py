"""The floor that any system should beat."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

import hlbench
from hlbench import Bounds, Document, Span

from .budgets import sentences_within


@dataclass
class Random:
    """Sentences drawn at random, as close to a word budget as they come."""

    budget: Annotated[int, "words to aim for", Bounds(1)] = 80
    seed: Annotated[int, "with a document's text, fixes its draw"] = 0

    def highlight(self, documents: Sequence[Document]) -> Iterable[list[Span]]:
        return map(self._draw, documents)

    def _draw(self, document: Document) -> list[Span]:
        order = list(range(len(document.sentence_words)))
        random.Random(f"{self.seed}:{document.text_hash}").shuffle(order)
        return sentences_within(document, order, self.budget)


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register("random", Random)
