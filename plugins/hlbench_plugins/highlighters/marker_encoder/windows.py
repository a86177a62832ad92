"""What the encoder reads: runs of sentences, each with the query in front."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlbench import Document
from hlbench.neural import Pieces, WordPieces
from hlbench.search.tokens import Integers

from ..marker.clues import CLUES, Unit, find_clues
from ..marker.description import Description
from ..marker.queries import Query
from ..salience.features import FEATURES, ONE
from ..salience.network import Array, chances

SIGNS = CLUES + FEATURES
"""How many numbers describe a token, beside the encoder's state."""

_MAIN_POINT = "What is the main point?"
STAND_INS = {"word": "key words", "span": _MAIN_POINT, "sentence": _MAIN_POINT}
"""What takes the place of the query where there is none."""


class _Layout(NamedTuple):
    description: Description
    pieces: Pieces
    words: list[tuple[int, int]]
    """Each window's first word, and the word after its last."""
    parts: list[slice]
    """Each window's tokens."""


class Windows:
    """Divides documents into windows of at most `size` pieces, the query's included."""

    def __init__(
        self, tokenizer: WordPieces, size: int, stand_ins: Mapping[str, str] = STAND_INS
    ) -> None:
        self._tokenizer, self._stand_ins = tokenizer, stand_ins
        pair = tokenizer.tokenizer.encode("?", "?")
        self._ids, self._types = np.array(pair.ids, np.int32), np.array(pair.type_ids, np.int32)
        self._slots = [pair.sequence_ids.index(sequence) for sequence in (0, 1)]
        self._query_room = size // 8
        self._room = size - self._query_room - len(pair.ids) + 2
        self._last: _Layout | None = None

    def parts(self, description: Description) -> list[slice]:
        """The tokens of each window."""
        return self._layout(description).parts

    def promising(self, description: Description, logits: Array, count: int) -> list[int]:
        """The windows, in order, that `marker` with these logits rates best."""
        parts = self.parts(description)
        rates = [chances(logits[part]).mean() for part in parts]
        return sorted(np.argsort(np.negative(rates), kind="stable")[:count].tolist())

    def items(
        self, description: Description, query: Query | None, unit: Unit, windows: list[int]
    ) -> list[dict[str, NDArray[np.generic]]]:
        """What the network takes of each of those windows."""
        layout, clues = self._layout(description), find_clues(description, query, unit)
        words = Document("", query.text if query else self._stand_ins[unit]).words
        asked = self._tokenizer.split(words).ids[: self._query_room]
        features = np.concatenate([inputs.features for inputs in description.inputs])
        first_slot, second_slot = self._slots
        opening = np.concatenate(
            [self._ids[:first_slot], asked, self._ids[first_slot + 1 : second_slot]]
        )
        items = []
        for window in windows:
            part = layout.parts[window]
            first, stop = layout.pieces.bounds[list(layout.words[window])]
            text = layout.pieces.ids[first:stop][: self._room]
            lengths = np.ones(len(self._ids), np.int64)
            lengths[self._slots] = len(asked), len(text)
            signs = np.zeros((part.stop - part.start, SIGNS), np.float32)
            signs[:, : clues.shape[1]], signs[:, CLUES:] = clues[part], features[part] / ONE / 2
            items.append(
                {
                    "pieces": np.concatenate([opening, text, self._ids[second_slot + 1 :]]),
                    "types": self._types.repeat(lengths),
                    "places": layout.pieces.bounds[description.words[part]] - first + len(opening),
                    "sentences": description.sentences[part] - description.sentences[part.start],
                    "signs": signs,
                }
            )
        return items

    def _layout(self, description: Description) -> _Layout:
        if self._last is None or self._last.description is not description:
            pieces = self._tokenizer.split(description.document.words)
            cuts = _divide(pieces.bounds, description.document.sentence_bounds, self._room)
            tokens = description.words.searchsorted(cuts).tolist()
            runs = zip(pairwise(cuts), pairwise(tokens), strict=True)
            kept = [(words, slice(*part)) for words, part in runs if part[0] < part[1]]
            words, parts = map(list, zip(*kept, strict=True))
            self._last = _Layout(description, pieces, words, parts)
        return self._last


def _divide(pieces_before: Integers, sentence_bounds: Integers, room: int) -> list[int]:
    """The words at which windows of like length meet: between sentences, where those fit."""
    cuts, count = [0], len(pieces_before) - 1
    while (first := cuts[-1]) < count:
        left = pieces_before[-1] - pieces_before[first]
        size = min(room, left / -(-left // room) + room // 8)
        stop = int(pieces_before.searchsorted(pieces_before[first] + size, "right")) - 1
        bound = int(sentence_bounds[sentence_bounds.searchsorted(stop, "right") - 1])
        cuts.append(bound if bound > first else max(stop, first + 1))
    return cuts
