"""Many sentences to integer tokens at once, with no Python work for each word.

Compiled code cuts the UTF-8 bytes into pieces at ASCII spaces and punctuation, and finds the
distinct ones. Only those go through the profile. An ASCII piece is one token; another can be
none (a dash) or many (a Chinese clause).
"""

from collections.abc import Callable, Iterable, Sized
from functools import cache
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from hlbench.compiled import compiled
from hlbench.rouge.profiles import Profile

Integers = NDArray[np.int64]
Bytes = NDArray[np.uint8]

# The upper half of a key times 2**64 over the golden ratio is spread evenly over a hash table.
SPREAD, HALF_WORD = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)
# A piece's key is its bytes as digits in this base, which tells all short pieces apart.
_BASE, _LONGEST_PACKED = np.uint64(257), 7

_SPACE, _NEWLINE = b" \n"
_FOLD = bytes(
    byte if byte > 127 or byte == _NEWLINE or chr(byte).isalnum() else _SPACE for byte in range(256)
).lower()
_LONGEST_REMEMBERED = 32
_MOST_REMEMBERED = 1 << 18


class _PieceTokens(dict[str, tuple[str, ...]]):
    """The tokens of each piece, worked out on first sight and remembered within bounds."""

    def __init__(self, profile: Profile, stem: bool) -> None:
        self._words = profile.words
        self._stem: Callable[[str], str] = profile.stem if stem else str

    def __missing__(self, piece: str) -> tuple[str, ...]:
        if piece.isascii():
            tokens: tuple[str, ...] = (self._stem(piece),)
        else:
            tokens = tuple(map(self._stem, self._words(piece)))
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(piece) <= _LONGEST_REMEMBERED:
            self[piece] = tokens
        return tokens


_piece_tokens = cache(_PieceTokens)


def encode(sentences: Iterable[str], profile: Profile, stem: bool) -> tuple[Integers, Integers]:
    """All the sentences' tokens as small integers, and the bounds of the sentences among them."""
    lines = "\n".join(["", *(sentence.replace("\n", " ") for sentence in sentences), ""])
    folded = profile.prepare(lines).encode(errors="replace").translate(_FOLD)
    text = np.frombuffer(folded, np.uint8)
    in_piece = text > _SPACE
    edges = np.flatnonzero(in_piece[1:] != in_piece[:-1]) + 1
    pieces, distinct = _find_distinct(text, edges)

    spelled = list(map(_piece_tokens(profile, stem).__getitem__, distinct))
    spelling_bounds = bounds_of(spelled)
    first_seen: dict[str, int] = {}
    numbered = map(first_seen.setdefault, chain.from_iterable(spelled), count())
    spellings = np.fromiter(numbered, np.int64, spelling_bounds[-1])

    piece_bounds = np.zeros(len(pieces) + 1, np.int64)
    np.cumsum(np.diff(spelling_bounds)[pieces], out=piece_bounds[1:])
    tokens = np.empty(piece_bounds[-1], np.int64)
    _spell_out(pieces, spellings, spelling_bounds, tokens)
    pieces_before_line = np.searchsorted(edges, np.flatnonzero(text == _NEWLINE), "right") // 2
    return tokens, piece_bounds[pieces_before_line]


def bounds_of(groups: Iterable[Sized]) -> Integers:
    """Where each group starts when all are laid end to end, and where the last one ends."""
    return np.fromiter(chain([0], map(len, groups)), np.int64).cumsum()


def _find_distinct(text: Bytes, edges: Integers) -> tuple[Integers, list[str]]:
    """Each piece's index among the distinct pieces, and those as strings."""
    pieces = np.empty(len(edges) // 2, np.int64)
    slots = np.zeros(1 << len(edges).bit_length(), np.int32)
    entries = np.empty((len(pieces) + 1, 3), np.int64)
    listing = np.empty_like(text)
    size = _intern(text, edges, slots, entries, pieces, listing)
    return pieces, listing[:size].tobytes().decode().split(" ")[:-1]


@compiled
def _intern(
    text: Bytes,
    edges: Integers,
    slots: NDArray[np.int32],
    entries: Integers,
    pieces: Integers,
    listing: Bytes,
) -> int:
    """Fill `pieces`, and `listing` with the distinct ones and spaces; return the listing's size.

    `slots` is a hash table of rows of `entries`: a key, a length and a start in the listing.
    """
    distinct = size = 0
    for piece in range(len(pieces)):
        start = edges[2 * piece]
        length = edges[2 * piece + 1] - start
        packed = np.uint64(0)
        for offset in range(length):
            packed = packed * _BASE + text[start + offset]
        key, slot = np.int64(packed), np.int64(packed * SPREAD >> HALF_WORD)
        found = False
        while not found:
            slot = (slot + 1) & (len(slots) - 1)
            if slots[slot] == 0:
                distinct += 1
                slots[slot] = distinct
                entries[distinct, 0], entries[distinct, 1], entries[distinct, 2] = key, length, size
                for offset in range(length):
                    listing[size + offset] = text[start + offset]
                listing[size + length] = _SPACE
                size += length + 1
            entry = slots[slot]
            found = entries[entry, 0] == key and entries[entry, 1] == length
            if found and length > _LONGEST_PACKED:
                for offset in range(length):
                    found &= listing[entries[entry, 2] + offset] == text[start + offset]
        pieces[piece] = slots[slot] - 1
    return size


@compiled
def _spell_out(pieces: Integers, spellings: Integers, bounds: Integers, tokens: Integers) -> None:
    """Fill `tokens` with the spelling of each piece in turn."""
    filled = 0
    for piece in pieces:
        for position in range(bounds[piece], bounds[piece + 1]):
            tokens[filled] = spellings[position]
            filled += 1
