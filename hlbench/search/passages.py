"""A stretch of a document, with its tokens grouped into n-grams."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hlbench.compiled import compiled
from hlbench.documents import Document, Span

from .tokens import Integers, Tokens, find_tokens
from .word_kinds import IDEOGRAPH
from .word_table import HASH_MULTIPLIER

Runs: TypeAlias = NDArray[np.int64]
"""Rows of (first word, word after the last), counted from a passage's start, in ascending order."""

SECTION_WORDS = 1500
_FURTHEST_BREAK = SECTION_WORDS // 3


class Ngrams(NamedTuple):
    """The n-gram that starts at each token. Equal ones share a kind."""

    keys: Integers
    """A hash, which compares across texts."""
    kinds: Integers
    """Numbered from 0 as they first appear."""
    ranks: Integers
    """How many of the same kind come earlier."""
    counts: Integers
    """For each kind, how many there are."""


@dataclass(frozen=True)
class Passage:
    """Some consecutive words of a document."""

    document: Document
    words: range

    @cached_property
    def written(self) -> list[str]:
        """Each word as it is written."""
        return self.document.words[self.words.start : self.words.stop]

    @cached_property
    def sentence_bounds(self) -> Integers:
        """Each sentence's first word and last the number of words, counted from the start."""
        bounds, start = self.document.sentence_bounds, self.words.start
        first, stop = bounds.searchsorted([start + 1, self.words.stop])
        return np.concatenate([[0], bounds[first:stop] - start, [len(self.words)]])

    @cached_property
    def sentence_runs(self) -> Runs:
        """Each sentence as a run of words."""
        bounds = self.sentence_bounds if self.words else self.sentence_bounds[:1]
        return np.column_stack([bounds[:-1], bounds[1:]])

    @cached_property
    def tokens(self) -> Tokens:
        """The tokens, whose `words` count from the passage's first."""
        return find_tokens(self.document.text, self._offsets)

    @cached_property
    def sentences(self) -> Integers:
        """The sentence of each token, counted from the passage's first."""
        sizes = np.diff(self.tokens.words.searchsorted(self.sentence_bounds))
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def safe_gaps(self) -> NDArray[np.bool_]:
        """For the gap before each word and after the last, whether it surely lies between words.

        Two Chinese or Japanese characters with no space between them may belong to one word.
        """
        offsets = self._offsets
        ideographs = self.tokens.word_kinds == IDEOGRAPH
        safe = np.ones(len(offsets) + 1, np.bool_)
        safe[1:-1] = ~(ideographs[:-1] & ideographs[1:]) | (offsets[:-1, 1] < offsets[1:, 0])
        safe[self.sentence_bounds] = True
        return safe

    @cached_property
    def unigrams(self) -> Ngrams:
        """The tokens, grouped by stem."""
        return self.ngrams(1)

    @cached_property
    def bigrams(self) -> Ngrams:
        """Each token with the next."""
        return self.ngrams(2)

    def ngrams(self, size: int) -> Ngrams:
        """The n-grams of that size. Those that the passage's end cuts short match no others."""
        return Ngrams(*_group(self.tokens.stems, size))

    def spans(self, runs: Runs) -> list[Span]:
        """The document's spans for rows of (first word, word after the last) of the passage."""
        return [self.document.span(*run) for run in (runs + self.words.start).tolist()]

    @property
    def _offsets(self) -> NDArray[np.int32]:
        return self.document.word_offsets[self.words.start : self.words.stop]


@lru_cache(maxsize=2)  # so that scoring words and selecting them share one reading
def whole(document: Document) -> Passage:
    """All of the document."""
    return Passage(document, range(len(document.word_offsets)))


def sections(document: Document) -> list[Passage]:
    """The document in passages no longer than a long news story, leaving out any without tokens.

    They meet between sentences, except in text that runs on for hundreds of words.
    """
    length, bounds = len(document.word_offsets), document.sentence_bounds
    count = round(length / SECTION_WORDS)
    if count <= 1:
        return [whole(document)] if len(whole(document).tokens.stems) else []
    cuts = [0]
    for index in range(1, count):
        even = index * length // count
        following = int(bounds[bounds.searchsorted(even)])
        cuts.append(following if following - even <= _FURTHEST_BREAK else even)
    passages = (Passage(document, range(*ends)) for ends in pairwise([*cuts, length]))
    return [passage for passage in passages if len(passage.tokens.stems)]


def copies_in(reference: Ngrams, ngrams: Ngrams) -> Integers:
    """How often the reference has each of the n-grams."""
    keys = np.sort(reference.keys)
    return np.asarray(keys.searchsorted(ngrams.keys, "right") - keys.searchsorted(ngrams.keys))


@compiled(small=lambda stems, _: len(stems) < 30_000)
def _group(stems: Integers, size: int) -> tuple[Integers, Integers, Integers, Integers]:
    table = np.zeros((4, len(stems)), np.int64)
    keys, kinds, ranks, counts = table[0], table[1], table[2], table[3]
    mask = 1
    while mask < 2 * len(stems):
        mask = 2 * mask + 1
    first_seen = np.full(mask + 1, -1)  # a hash table with linear probing
    found = 0
    for index in range(len(stems)):
        key = 0
        for place in range(index, index + size):
            key = (key + (stems[place] if place < len(stems) else -index - 1)) * HASH_MULTIPLIER
        slot = (key >> 32) & mask
        while first_seen[slot] >= 0 and keys[first_seen[slot]] != key:
            slot = (slot + 1) & mask
        if first_seen[slot] < 0:
            first_seen[slot], kinds[index] = index, found
            found += 1
        kind = kinds[first_seen[slot]]
        keys[index], kinds[index], ranks[index] = key, kind, counts[kind]
        counts[kind] += 1
    return keys, kinds, ranks, counts[:found]
