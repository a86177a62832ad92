"""What `marker` knows of a document before any query, so that many queries can share it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hlbench import Document
from hlbench.search import Passage, sections
from hlbench.search.tokens import LENGTHS, SHAPES, Integers, find

from ...repeated_texts import once_per_text
from ..salience import network
from ..salience.network import Array
from .queries import Rarities, function_stems

_LEAST_ENGLISH = 0.75
_BENEFIT_OF_DOUBT = 3
"""In tokens, so that a few names or rare words don't make a short text foreign."""


@dataclass(frozen=True)
class Description:
    """A document's tokens, with all its sections end to end."""

    document: Document
    vocabulary: Integers
    rarities: Rarities

    @cached_property
    def sections(self) -> list[Passage]:
        """The passages that the network reads. A document without tokens has none."""
        return sections(self.document)

    @cached_property
    def parts(self) -> list[slice]:
        """The tokens of each section."""
        stops = np.cumsum([len(section.sentences) for section in self.sections]).tolist()
        return list(map(slice, [0, *stops], stops))

    @cached_property
    def stems(self) -> Integers:
        """The hash of each token's stem."""
        return np.concatenate([section.tokens.stems for section in self.sections])

    @cached_property
    def shapes(self) -> Integers:
        """Each token's ending and length."""
        return np.concatenate([section.tokens.shapes for section in self.sections])

    @cached_property
    def is_number(self) -> Array:
        """Whether each token starts with a digit."""
        return self.shapes >= SHAPES - LENGTHS

    @cached_property
    def words(self) -> Integers:
        """The document's word that each token is part of."""
        return np.concatenate([each.tokens.words + each.words.start for each in self.sections])

    @cached_property
    def sentences(self) -> Integers:
        """The sentence of each token, counting only those that have tokens."""
        sentences = self.document.sentence_bounds.searchsorted(self.words, "right")
        return np.concatenate([[0], np.cumsum(sentences[1:] != sentences[:-1])])

    @cached_property
    def sentence_bounds(self) -> Integers:
        """Each sentence's first token, and last the number of tokens."""
        return self.sentences.searchsorted(np.arange(self.sentences[-1] + 2))

    @cached_property
    def is_foreign(self) -> bool:
        """Whether the text is in a language that the vocabulary doesn't know."""
        if not self.sections:
            return False
        # Jargon has few known words, and notes have few function words. Other languages lack both.
        letters = self.shapes % LENGTHS + 1
        known = np.concatenate([inputs.terms for inputs in self._inputs]) != network.UNKNOWN
        function_words = np.sum(find(self.stems, function_stems()) >= 0) + _BENEFIT_OF_DOUBT / 2
        return bool(
            letters @ known / letters.sum() + 2 * function_words / len(known) < _LEAST_ENGLISH
        )

    @cached_property
    def inputs(self) -> list[network.Inputs]:
        """What the network takes of each section. Of another language it sees no words."""
        if not self.is_foreign:
            return self._inputs
        return [
            each._replace(terms=each.terms * network.UNKNOWN, shapes=each.shapes % LENGTHS)
            for each in self._inputs
        ]

    @cached_property
    def token_rarities(self) -> Array:
        """How rare each token is. In another language its length tells, as in any."""
        if self.is_foreign:
            return self.shapes % LENGTHS / (LENGTHS + 3)
        return self.rarities.of(self.stems)

    def by_word(self, values: Array) -> Array:
        """For each word the value of its last token, or of the token before if it has none."""
        words = np.arange(len(self.document.word_offsets))
        return values[np.maximum(self.words.searchsorted(words, "right") - 1, 0)]

    @cached_property
    def _inputs(self) -> list[network.Inputs]:
        return [network.inputs_of(section, self.vocabulary) for section in self.sections]


def describer(vocabulary: Integers, rarities: Rarities) -> Callable[[Document], Description]:
    """A function that describes documents, and a text with many queries only once."""
    return once_per_text(lambda document: Description(document, vocabulary, rarities))
