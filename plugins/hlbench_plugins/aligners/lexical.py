"""Alignment by matching stems. It needs no model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

import hlbench
from hlbench import Bounds, Document, Links

from ..lexicon import STOP_TERMS
from .paths import best_path

# Time stays linear if a word, however common, is tried at only so many places.
_MAX_PLACES = 64


@dataclass
class Lexical:
    """Links words of the same stem, choosing the links that run on through the document."""

    adjacent: Annotated[float, "reward for a link right after the last", Bounds(0)] = 3.0
    near: Annotated[float, "reward for a link close to the last", Bounds(0)] = 2.0
    function_word: Annotated[float, "reward for linking a function word; others earn 1"] = -1.2

    def align(
        self, documents: Sequence[Document], abstracts: Sequence[Document]
    ) -> Iterable[Links]:
        return map(self._links, documents, abstracts)

    def _links(self, document: Document, abstract: Document) -> Links:
        # Punctuation is passed over, so that the words on both sides of a comma are adjacent.
        source_words = [index for index, found in enumerate(abstract.terms) if found]
        target_words = [index for index, found in enumerate(document.terms) if found]
        wanted = list(filter(None, abstract.terms))
        places: dict[str, list[int]] = {found: [] for found in wanted}
        for target, found in enumerate(filter(None, document.terms)):
            if found in places and len(places[found]) < _MAX_PLACES:
                places[found].append(target)
        pairs = [
            (source, target) for source, found in enumerate(wanted) for target in places[found]
        ]
        if not pairs:
            return []
        sources, targets = np.array(pairs).T.copy()
        rewards = np.array([self.function_word if found in STOP_TERMS else 1.0 for found in wanted])
        sentences = np.digitize(np.array(target_words)[targets], document.sentence_bounds)
        path = best_path(sources, targets, sentences, rewards[sources], self.adjacent, self.near)
        return [(source_words[pairs[link][0]], target_words[pairs[link][1]]) for link in path]


@hlbench.hookimpl
def register_aligners(register: hlbench.Register) -> None:
    register("lexical", Lexical)
