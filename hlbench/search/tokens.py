"""Text as ROUGE sees it: runs of letters and digits, whatever the case and the tokenizer."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex
import xxhash
from numpy.typing import NDArray

from hlbench.compiled import at_once, compiled
from hlbench.text import plain, stem

from .word_kinds import kind_of
from .word_table import Records, WordTable

Integers = NDArray[np.int64]

MARKS = (",，、،", "-‐‑", "–—―;；|", ":：", '"«»「」', "'", "([{（", ")]}）", "?!？！", "$£€¥%")
"""The kinds of punctuation that tokens remember, one bit each."""
_MARK_BITS = {mark: 1 << bit for bit, kind in enumerate(MARKS) for mark in kind}
_MARK_BITS |= {"--": _MARK_BITS["–"], "'": 0}

_ENDINGS = {ending: kind for kind, ending in enumerate(["", "s", "ed", "ing", "ly", "er", "ion"])}
LENGTHS = 8
SHAPES = (len(_ENDINGS) + 1) * LENGTHS

_ATOM = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*?(?=n't$|[^\p{L}\p{N}\p{M}]|$)|--|\S")
_SAME_WORD = -1
_PUNCTUATION = -1
_PREFIX, _LAST_LATIN_LETTER = 5, "\u024f"


class Tokens(NamedTuple):
    """One value a token, of each kind."""

    stems: Integers
    """A 31-bit hash of the stem."""
    shapes: Integers
    """The token's English ending times `LENGTHS`, plus its length: a number below `SHAPES`."""
    marks: Integers
    """The bits of the punctuation before the token. One more value has that after the last."""
    words: Integers
    """The index of the word that it is part of."""
    word_kinds: Integers
    """The `kind_of` each word, rather than token. It rides along, to look each word up once."""


def find_tokens(text: str, offsets: NDArray[np.int32]) -> Tokens:
    """The tokens of the text's words at these offsets."""
    return Tokens(*_join_atoms(_KNOWN.records_of(text, offsets)))


@compiled(small=lambda hashes, _: len(hashes) < 1_000_000)
def find(hashes: Integers, among: Integers) -> Integers:
    """Each hash's place among some sorted ones, or -1."""
    places, size = np.zeros(len(hashes), np.int64), len(among)
    if not size:
        return places - 1
    # Without branches to mispredict, this is four times as fast as `searchsorted`.
    while size > 1:
        half = size // 2
        for index in at_once(len(hashes)):
            places[index] += half * (among[places[index] + half] <= hashes[index])
        size -= half
    for index in at_once(len(hashes)):
        places[index] = (places[index] + 1) * (among[places[index]] == hashes[index]) - 1
    return places


@lru_cache(maxsize=1 << 16)
def atoms(word: str) -> tuple[str, ...]:
    """A word's tokens and marks, so that "didn't" and "did n't" give the same four."""
    if word.isascii() and word.isalnum():
        return (word.lower(),)
    return tuple(_ATOM.findall(unicodedata.normalize("NFKC", plain(word)).casefold())) or (word,)


def is_token(atom: str) -> bool:
    """Whether one of the `atoms` is a token, and not a mark."""
    return atom[0].isalnum()


@compiled(small=lambda records: len(records) < 100_000)
def _join_atoms(records: Records) -> tuple[Integers, Integers, Integers, Integers, Integers]:
    table = np.zeros((5, len(records) + 1), np.int64)
    stems, shapes, marks, words, kinds = table[0], table[1], table[2], table[3], table[4]
    count = word_count = 0
    for atom in range(len(records)):
        if records[atom, 2] != _SAME_WORD:
            kinds[word_count] = records[atom, 2]
            word_count += 1
        if records[atom, 1] == _PUNCTUATION:
            marks[count] |= records[atom, 0]
        else:
            stems[count], shapes[count] = records[atom, 0], records[atom, 1]
            words[count] = word_count - 1
            count += 1
    return stems[:count], shapes[:count], marks[: count + 1], words[:count], kinds[:word_count]


def _records(word: str) -> list[tuple[int, ...]]:
    """For each atom its stem or its mark's bit, its shape, and for the first the word's kind."""
    first, *rest = parts = atoms(word)
    is_quote = parts == ("'",)  # within a word it is an apostrophe
    opening = (1 << MARKS.index("'"), _PUNCTUATION) if is_quote else _describe(first)
    return [(*opening, kind_of(word)), *[(*_describe(atom), _SAME_WORD) for atom in rest]]


_KNOWN = WordTable(_records, width=3)


def _describe(atom: str) -> tuple[int, int]:
    if not is_token(atom):
        return _MARK_BITS.get(atom, 0), _PUNCTUATION
    ending = _ENDINGS.get(atom[-1]) or _ENDINGS.get(atom[-2:]) or _ENDINGS.get(atom[-3:], 0)
    kind = len(_ENDINGS) if atom[0].isdigit() else ending
    shape = kind * LENGTHS + min(len(atom), LENGTHS) - 1
    # With no stemmer for other alphabets, a word's opening stands for all its forms.
    stemmed = atom[:_PREFIX] if atom[0] > _LAST_LATIN_LETTER else stem(atom)
    return xxhash.xxh3_64_intdigest(stemmed.encode()) >> 33, shape
