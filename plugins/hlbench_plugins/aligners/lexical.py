"""Alignment by matching stems. It needs no model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

import hlbench
from hlbench import Bounds, Document, Links
from hlbench.compiled import compiled
from hlbench.text import STOP_WORDS, term

_STOP_TERMS = frozenset(map(term, STOP_WORDS))
# Time stays linear if a word, however common, is tried at only so many places.
_MAX_PLACES = 64
# How many abstract words back a link may look for the link before it.
_REACH = 6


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
        rewards = np.array(
            [self.function_word if found in _STOP_TERMS else 1.0 for found in wanted]
        )
        sentences = np.digitize(np.array(target_words)[targets], document.sentence_bounds)
        path = _best_path(sources, targets, sentences, rewards[sources], self.adjacent, self.near)
        return [(source_words[pairs[link][0]], target_words[pairs[link][1]]) for link in path]


@compiled
def _best_path(
    sources: NDArray[np.int64],
    targets: NDArray[np.int64],
    sentences: NDArray[np.int64],
    rewards: NDArray[np.float64],
    adjacent: float,
    near: float,
) -> list[int]:
    """Viterbi over candidate links, sorted by abstract word: at most one link for each."""
    totals = np.zeros(len(sources))
    previous = np.full(len(sources), -1)
    best = best_before = -1  # the best path so far, and the best over earlier abstract words
    reach = first = 0
    for link in range(len(sources)):
        if sources[link] != sources[first]:
            first, best_before = link, best
        while sources[reach] < sources[link] - _REACH:
            reach += 1
        total, previous[link] = (totals[best_before] if best_before >= 0 else 0.0), best_before
        for earlier in range(reach, first):
            if sentences[earlier] == sentences[link]:
                step = targets[link] - targets[earlier]
                if step == 1 and sources[link] - sources[earlier] == 1:
                    bonus = adjacent
                else:
                    bonus = near if 0 < step <= _REACH else near / 2 if step else 0.0
                if totals[earlier] + bonus > total:
                    total, previous[link] = totals[earlier] + bonus, earlier
        totals[link] = total + rewards[link]
        if totals[link] > (totals[best] if best >= 0 else 0.0):
            best = link
    path = []
    while best >= 0:
        path.append(best)
        best = previous[best]
    return path[::-1]


@hlbench.hookimpl
def register_aligners(register: hlbench.Register) -> None:
    register("lexical", Lexical)
