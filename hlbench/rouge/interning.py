"""Compiled cutting of text into pieces, and numbering of the distinct ones.

A piece is a run of UTF-8 bytes between ASCII spaces and punctuation, with ASCII in lower case.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hlbench.compiled import compiled
from hlbench.rouge.arrays import FEW_TOKENS, HALF_WORD, SPREAD, Integers, Words

_WORD = 8  # bytes that are hashed and compared at once
_FIRST_WORDS = 1 << 17  # room for about 65,000 English words; a power of two, as is the growth
_GROWTH = 4
_NEWLINE = ord("\n")
_FOLD = bytes(byte if byte > 127 or chr(byte).isalnum() else 0 for byte in range(256)).lower()
# Masks that keep the first 0 to 16 bytes of two words.
_KEEP = (255 * np.tri(2 * _WORD + 1, 2 * _WORD, -1, dtype=np.uint8)).view(np.uint64)


class Pieces(NamedTuple):
    """The runs of bytes between zeros."""

    windows: Words
    """The eight bytes from each position."""
    edges: Integers
    """The start and the end of each piece in turn."""

    @classmethod
    def of(cls, data: bytes) -> Self:
        """Find the pieces."""
        padded = np.frombuffer(b"".join([b"\0", data, bytes(2 * _WORD)]), np.uint8)
        inside = padded != 0
        windows = np.ndarray(len(data) + _WORD, np.uint64, padded, offset=1, strides=1)
        return cls(windows, np.flatnonzero(inside[1:] != inside[:-1]))


def cut(text: str) -> tuple[Pieces, Integers]:
    """A text's pieces, and how many of them come before each newline."""
    raw = text.encode(errors="replace")
    pieces = Pieces.of(raw.translate(_FOLD))
    newlines = np.flatnonzero(np.frombuffer(raw, np.uint8) == _NEWLINE)
    return pieces, np.searchsorted(pieces.edges, newlines, side="right") // 2


class PieceTable:
    """Numbers distinct pieces in order of first sight. Exact: it compares every byte."""

    def __init__(self) -> None:
        self._empty(_FIRST_WORDS)

    @property
    def size(self) -> int:
        """The bytes that the pieces take. It also marks a point for `since`."""
        return _WORD * int(self._filled[1])

    def number(self, pieces: Pieces) -> Integers:
        """The number of each piece."""
        numbers = np.empty(len(pieces.edges) // 2, np.int64)
        while not _number(*pieces, _KEEP, self._slots, self._store, self._filled, numbers):
            known = Pieces.of(self._stored(0))
            self._empty(_GROWTH * len(self._store))
            self.number(known)
        return numbers

    def since(self, size: int) -> list[bytes]:
        """The pieces that have been added since the table had this size, in order."""
        return self._stored(size).replace(b"\0", b" ").split()

    def _stored(self, start: int) -> bytes:
        return self._store.view(np.uint8)[start : self.size].tobytes()

    def _empty(self, words: int) -> None:
        self._store = np.empty(words, np.uint64)
        self._slots = np.zeros((words, 2), np.int32)
        self._filled = np.zeros(2, np.int64)


@compiled(small=lambda _, edges, *__: len(edges) < 2 * FEW_TOKENS)
def _number(
    windows: Words,
    edges: Integers,
    keep: Words,
    slots: NDArray[np.int32],
    store: Words,
    filled: Integers,
    numbers: Integers,
) -> bool:
    """Fill `numbers`, and say whether there was room.

    `store` holds the distinct pieces, each ended by a zero byte and padded to two words or more.
    `slots` is a hash table of their numbers plus one, and their places in the store. `filled`
    counts the pieces and the words stored.
    """
    count, free = filled[0], filled[1]
    for piece in range(len(numbers)):
        start = edges[2 * piece]
        length = edges[2 * piece + 1] - start
        # Nearly every piece fits two words. Testing for that is quicker than an empty loop.
        is_long = length >= 2 * _WORD
        size = length // _WORD + 1 if is_long else 2
        if free + size > len(store):
            return False
        kept = min(length, 2 * _WORD)
        first, second = windows[start] & keep[kept, 0], windows[start + _WORD] & keep[kept, 1]
        key = first * SPREAD + second
        if is_long:
            for word in range(2, size):
                kept = min(length - word * _WORD, _WORD)
                store[free + word] = windows[start + word * _WORD] & keep[kept, 0]
                key = (key ^ key >> HALF_WORD) * SPREAD + store[free + word]
        slot, same = np.int64((key ^ key >> HALF_WORD) * SPREAD >> HALF_WORD), False
        while not same:
            slot = (slot + 1) & (len(slots) - 1)
            if slots[slot, 0] == 0:
                store[free], store[free + 1] = first, second
                slots[slot, 0], slots[slot, 1] = count + 1, free
                count, free = count + 1, free + size
                break
            stored = slots[slot, 1]
            same = (store[stored] == first) & (store[stored + 1] == second)
            if is_long:
                for word in range(2, size):
                    same = same and store[stored + word] == store[free + word]
        numbers[piece] = slots[slot, 0] - 1
    filled[0], filled[1] = count, free
    return True
