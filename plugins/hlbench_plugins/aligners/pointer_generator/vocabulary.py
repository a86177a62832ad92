"""The words that the network knows, and numbers for those that it can only copy."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Self

import numpy as np

from hlbench import Document, Example, neural

from ..links import Pair

UNKNOWN, START, STOP = range(3)
_SPECIAL = 3


class Vocabulary:
    """Lower-case tokens by number. Numbers from `size` on belong to one document alone."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens, self.size = tokens, len(tokens) + _SPECIAL
        self._numbers = {token: number for number, token in enumerate(tokens, _SPECIAL)}

    @classmethod
    def learn(cls, examples: Iterable[Example], size: int) -> Self:
        """The commonest tokens."""
        words: Counter[str] = Counter()
        for example in examples:
            words.update(example.document.words + example.abstract.words)
        counts: Counter[str] = Counter()
        for word, count in words.items():
            for token in _tokens(word):
                counts[token] += count
        return cls([token for token, _ in counts.most_common(size)])

    def split(self, document: Document, abstract: Document) -> Pair:
        """Both texts as numbers. An unknown token has the same number wherever it occurs."""
        known, copied = self._numbers, dict[str, int]()

        def pieces(text: Document) -> neural.Pieces:
            tokens = list(map(_tokens, text.words))
            ids = [
                known.get(token) or copied.setdefault(token, self.size + len(copied))
                for token in chain.from_iterable(tokens)
            ]
            return neural.Pieces(np.array(ids, np.int32), np.cumsum([0, *map(len, tokens)]))

        return Pair(pieces(document), pieces(abstract))


@lru_cache(maxsize=1 << 19)
def _tokens(word: str) -> list[str]:
    return neural.canonical(word).lower().split() or [word]
