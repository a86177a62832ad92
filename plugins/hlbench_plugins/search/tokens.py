"""Text as ROUGE sees it: runs of letters and digits, whatever the case and the tokenizer."""

import struct
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex
import xxhash
from numpy.typing import NDArray

from hlbench.compiled import compiled
from hlbench.text import plain, stem

Integers = NDArray[np.int64]

MARKS = (",，、،", "-‐‑", "–—―;；|", ":：", '"«»「」', "'", "([{（", ")]}）", "?!？！", "$£€¥%")
"""The kinds of punctuation that tokens remember, one bit each."""
_MARK_BITS = {mark: 1 << bit for bit, kind in enumerate(MARKS) for mark in kind}
_MARK_BITS |= {"--": _MARK_BITS["–"], "'": 0}

_ENDINGS = ("", "s", "ed", "ing", "ly", "er", "ion")
_LONGEST_SHAPE = 8
SHAPES = (len(_ENDINGS) + 1) * _LONGEST_SHAPE

_ATOM = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*?(?=n't$|[^\p{L}\p{N}\p{M}]|$)|--|\S")
_RECORD = struct.Struct("3i")
_PUNCTUATION = -1


class Tokens(NamedTuple):
    """One value a token, of each kind."""

    stems: Integers
    """A 31-bit hash of the stem."""
    shapes: Integers
    """The token's length and ending, as a number below `SHAPES`."""
    marks: Integers
    """The bits of the punctuation before the token. One more value has that after the last."""
    words: Integers
    """The index of the word that it is part of."""


def find_tokens(words: Sequence[str]) -> Tokens:
    """The tokens of the words."""
    records = np.frombuffer(b"".join(map(_records, words)), np.int32).reshape(-1, 3)
    return Tokens(*_drop_punctuation(records))


@lru_cache(maxsize=1 << 16)
def atoms(word: str) -> tuple[str, ...]:
    """A word's tokens and marks, so that "didn't" and "did n't" give the same four."""
    return tuple(_ATOM.findall(unicodedata.normalize("NFKC", plain(word)).casefold())) or (word,)


def is_token(atom: str) -> bool:
    """Whether one of the `atoms` is a token, and not a mark."""
    return atom[0].isalnum()


@lru_cache(maxsize=1 << 18)
def _records(word: str) -> bytes:
    """Each atom as (stem or mark, shape, whether it starts the word), to be joined and viewed."""
    parts = atoms(word)
    if parts == ("'",):  # only a free-standing one is a quote
        return _RECORD.pack(1 << MARKS.index("'"), _PUNCTUATION, True)
    return b"".join(_RECORD.pack(*_describe(atom), not index) for index, atom in enumerate(parts))


def _describe(atom: str) -> tuple[int, int]:
    if not is_token(atom):
        return _MARK_BITS.get(atom, 0), _PUNCTUATION
    ending = max(kind for kind, letters in enumerate(_ENDINGS) if atom.endswith(letters))
    kind = len(_ENDINGS) if atom[0].isdigit() else ending
    shape = kind * _LONGEST_SHAPE + min(len(atom), _LONGEST_SHAPE) - 1
    return xxhash.xxh3_64_intdigest(stem(atom).encode()) >> 33, shape


@compiled
def _drop_punctuation(records: NDArray[np.int32]) -> tuple[Integers, Integers, Integers, Integers]:
    table = np.zeros((4, len(records) + 1), np.int64)
    stems, shapes, marks, words = table[0], table[1], table[2], table[3]
    count, word = 0, -1
    for index in range(len(records)):
        word += records[index, 2]
        if records[index, 1] == _PUNCTUATION:
            marks[count] |= records[index, 0]
        else:
            stems[count], shapes[count], words[count] = records[index, 0], records[index, 1], word
            count += 1
    return stems[:count], shapes[:count], marks[: count + 1], words[:count]
