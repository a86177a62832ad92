"""Many sentences to integer tokens at once, with no Python work for each word.

The text is cut into pieces, which are numbered, and only a piece that was never seen before goes
through the profile. An ASCII piece is one token; another can be none (a dash) or many (a Chinese
clause).
"""

import os
from collections.abc import Iterable
from functools import cache
from threading import Lock

import numpy as np

from hlbench.compiled import compiled
from hlbench.rouge.arrays import Integers, has_few_tokens
from hlbench.rouge.interning import Pieces, PieceTable, cut
from hlbench.rouge.profiles import Profile

_MOST_BYTES = 3 << 20  # about 200,000 distinct English words


class Encoder:
    """Remembers the tokens of the pieces that it has seen, and starts afresh when it is full."""

    def __init__(self, profile: Profile, stem: bool) -> None:
        self._profile, self._stem = profile, stem
        self._lock = Lock()
        self._forget()

    def encode(self, sentences: Iterable[str]) -> tuple[Integers, Integers]:
        """The sentences' tokens as small integers, and the bounds of the sentences among them.

        Integers from different calls can't be compared.
        """
        lines = ["", *sentences, ""]
        pieces, line_bounds = cut(self._profile.prepare("\n".join(lines)))
        if len(line_bounds) >= len(lines):  # rare: a sentence has a newline of its own
            return self.encode(line.replace("\n", " ") for line in lines[1:-1])
        with self._lock:
            if self._pieces.size > _MOST_BYTES:
                self._forget()
            numbers = self._pieces.number(pieces)
            self._spell_new_pieces()
            spellings, bounds = self._spellings, self._bounds
        starts = np.empty(len(numbers) + 1, np.int64)
        tokens = np.empty(_place(numbers, bounds, starts), np.int64)
        _spell_out(numbers, spellings, bounds, tokens)
        return tokens, starts[line_bounds]

    def _forget(self) -> None:
        self._pieces, self._tokens = PieceTable(), PieceTable()
        self._spelled_size = 0
        # The tokens of piece n are spellings[bounds[n] : bounds[n + 1]].
        self._spellings: Integers = np.zeros(0, np.int64)
        self._bounds: Integers = np.zeros(1, np.int64)

    def _spell_new_pieces(self) -> None:
        if not (new := self._pieces.since(self._spelled_size)):
            return
        words: list[bytes] = []
        sizes = np.ones(len(new), np.int64)
        done = 0
        for at in [at for at, piece in enumerate(new) if not piece.isascii()]:
            within = self._profile.words(new[at].decode())
            words += [*new[done:at], *map(str.encode, within)]
            sizes[at], done = len(within), at + 1
        words += new[done:]
        tokens = self._profile.stemmer.stem_all(words) if self._stem else b"\0".join(words)
        spellings = np.concatenate([self._spellings, self._tokens.number(Pieces.of(tokens))])
        bounds = np.concatenate([self._bounds, self._bounds[-1] + sizes.cumsum()])
        self._spellings, self._bounds, self._spelled_size = spellings, bounds, self._pieces.size


encoder_for = cache(Encoder)
if hasattr(os, "register_at_fork"):  # a child must not inherit a lock that another thread holds
    os.register_at_fork(after_in_child=encoder_for.cache_clear)


@compiled(small=has_few_tokens)
def _place(numbers: Integers, bounds: Integers, starts: Integers) -> int:
    """Fill `starts` with how many tokens come before each piece, and return the total."""
    total = starts[0] = 0
    for piece in range(len(numbers)):
        total += bounds[numbers[piece] + 1] - bounds[numbers[piece]]
        starts[piece + 1] = total
    return total


@compiled(small=has_few_tokens)
def _spell_out(numbers: Integers, spellings: Integers, bounds: Integers, tokens: Integers) -> None:
    """Fill `tokens` with the spelling of each piece in turn."""
    filled = 0
    for number in numbers:
        position = bounds[number]
        while position < bounds[number + 1]:  # a range would be vectorised, for one token
            tokens[filled] = spellings[position]
            filled, position = filled + 1, position + 1
