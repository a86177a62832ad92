"""The terms of a query, and how much each says."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from hlbench import Document
from hlbench.search import whole
from hlbench.search.tokens import Integers, find
from hlbench.text import STOP_WORDS

from ..salience.network import Array

_REQUEST_WORDS = """
    summarize summarise summary overview gist discuss discussion talk say said think thought mention
    opinion explain describe tell highlight main mainly key important point concerning regarding
    towards whole please many much okay ok
"""
"""Words that say how to answer, rather than what about."""
_SETTING_WORDS = "group team meeting document text article passage"
"""Words that mostly name the text or its speakers. They count only if the query has no others."""
_FUNCTION_WORDS = " ".join(STOP_WORDS)
_MOST_TERMS = 48
_KINDS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?:when (?:is|was|were|did|does|do|will)|how (?:many|much|long|old|far|often)|year)\b",
        r"^\W*(?:why|how)\b",
        r"\bsummar",
    )
]
KINDS = len(_KINDS)


class Query(NamedTuple):
    """A query that is about something."""

    text: str
    stems: Integers
    """Those of all its tokens, in order."""
    terms: Integers
    """The distinct stems that say what it is about, sorted."""
    rarities: Array
    """Of each term, from 0 if all documents have it to 1 if none that was trained on does."""
    kinds: list[bool]
    """Whether it asks for a number, for an explanation, and for a summary."""


class Rarities(NamedTuple):
    """The inverse document frequency of the stems that several training documents have."""

    stems: Integers
    values: Array

    @classmethod
    def among(cls, documents: Iterable[Document]) -> "Rarities":
        """The rarities in these documents, with each distinct text counted once."""
        texts: set[str] = set()
        counts: Counter[int] = Counter()
        for document in documents:
            if document.text_hash not in texts:
                texts.add(document.text_hash)
                counts.update(set(whole(document).tokens.stems.tolist()))
        stems = sorted(stem for stem, count in counts.items() if count > 2)
        values = 1 - np.log([counts[stem] for stem in stems]) / np.log(len(texts) + 1)
        return cls(np.array(stems, np.int64), values.astype(np.float16).astype(np.float32))

    def of(self, stems: Integers) -> Array:
        """The rarity of each stem."""
        return np.append(self.values, 1)[find(stems, self.stems)]


def parse(text: str | None, rarities: Rarities) -> Query | None:
    """None if there is no query, or if it only asks for the main points."""
    if not text:
        return None
    stems = _stems(text)
    content = set(stems.tolist()) - _stem_set(_FUNCTION_WORDS)
    about = content - _stem_set(_REQUEST_WORDS) - _stem_set(_SETTING_WORDS)
    if not about and (content & _stem_set(_REQUEST_WORDS) or not content):
        return None
    terms = np.array(sorted(about or content), np.int64)
    values = rarities.of(terms)
    kept = np.sort(np.argsort(-values, kind="stable")[:_MOST_TERMS])
    kinds = [bool(kind.search(text)) for kind in _KINDS]
    return Query(text, stems, terms[kept], values[kept], kinds)


@cache
def function_stems() -> Integers:
    """The sorted stems of English function words."""
    return np.sort(_stems(_FUNCTION_WORDS))


def _stems(text: str) -> Integers:
    return whole(Document("", text)).tokens.stems


@cache
def _stem_set(text: str) -> frozenset[int]:
    return frozenset(_stems(text).tolist())
