"""Remember a few numbers about each distinct word, and look a text's words up all at once.

A dictionary would need a string for each word of the text, which takes several times as long.
"""

import threading
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from hlbench.compiled import at_once, compiled

Records = NDArray[np.int32]
_Integers = NDArray[np.int64]

HASH_MULTIPLIER = 0x5851F42D4C957F2D
_LEAST_SLOTS = 1 << 19
_HASH, _PLACE = range(2)
_COUNT_BITS = 32  # a place is a word's first record, and in its low bits how many it has


class WordTable:
    """Calls `describe` once for each word. It returns one or more records of `width` numbers."""

    def __init__(self, describe: Callable[[str], list[tuple[int, ...]]], width: int) -> None:
        self._describe, self._width, self._lock = describe, width, threading.Lock()
        self._clear(0)

    def records_of(self, text: str, offsets: NDArray[np.int32]) -> Records:
        """The records of the text's words at these offsets, end to end."""
        if not len(offsets):
            return np.empty((0, self._width), np.int32)
        read = text[offsets[0, 0] : offsets[-1, 1]].encode("utf-32-le", "surrogatepass")
        with self._lock:
            if self._words + len(offsets) > len(self._table) // 2:
                self._clear(len(offsets))
            slots, new = _find_slots(np.frombuffer(read, np.uint32), offsets, self._table)
            self._words += len(new)
            for word in new.tolist():
                self._learn(slots[word], text[offsets[word, 0] : offsets[word, 1]])
            return _gather(self._table, slots, self._records)

    def _clear(self, words: int) -> None:
        self._table = np.zeros((max(_LEAST_SLOTS, 1 << (2 * words).bit_length()), 2), np.int64)
        self._records = np.empty((0, self._width), np.int32)
        self._words = self._used = 0

    def _learn(self, slot: int, word: str) -> None:
        if self._table[slot, _PLACE]:  # the text has had it before
            return
        records = self._describe(word)
        first, self._used = self._used, self._used + len(records)
        if self._used > len(self._records):
            self._records = np.resize(self._records, (2 * self._used, self._width))
        self._records[first : self._used] = records
        self._table[slot, _PLACE] = first << _COUNT_BITS | len(records)


@compiled(small=lambda codes, *_: len(codes) < 200_000)
def _find_slots(
    codes: NDArray[np.uint32], offsets: NDArray[np.int32], table: _Integers
) -> tuple[_Integers, _Integers]:
    """Each word's slot, by linear probing, and the words whose slots have no records yet."""
    slots, new = np.empty(len(offsets), np.int64), np.empty(len(offsets), np.int64)
    count, mask, origin = 0, len(table) - 1, int(offsets[0, 0])
    for word in range(len(offsets)):
        key = np.int64(1)
        for code in codes[int(offsets[word, 0]) - origin : int(offsets[word, 1]) - origin]:
            key = (key ^ key >> 32 ^ code) * HASH_MULTIPLIER
        slots[word] = key
    # A loop of its own lets the processor wait for many slots of the table at a time.
    for word, key in enumerate(slots):
        slot = key >> 32 & mask
        while table[slot, _HASH] != key and table[slot, _HASH]:
            slot = (slot + 1) & mask
        slots[word] = slot
        if not table[slot, _PLACE]:
            table[slot, _HASH], new[count] = key, word
            count += 1
    return slots, new[:count]


@compiled(small=lambda table, slots, _: len(slots) < 100_000)
def _gather(table: _Integers, slots: _Integers, records: Records) -> Records:
    places, low = table[:, _PLACE][slots], (1 << _COUNT_BITS) - 1
    found = np.empty(((places & low).sum(), records.shape[1]), np.int32)
    count = 0
    for place in places:
        for row in range(place >> _COUNT_BITS, (place >> _COUNT_BITS) + (place & low)):
            for column in at_once(records.shape[1]):
                found[count, column] = records[row, column]
            count += 1
    return found
