"""Find the parts of a summary that repeat the document word for word."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

from hlbench import Document, Span
from hlbench.text import count_words, plain

_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
_IN_QUOTES = re.compile(r'"([^"]+)"|“([^“”]+)”|«([^«»]+)»|``([^`]+?)\'\'')
_ELLIPSIS = re.compile(r"\.\.\.|…")
_MIN_EMBEDDED_WORDS = 4  # a shorter quotation inside a paraphrase is a term, not a passage


class Quotations(NamedTuple):
    """A summary divided into what it quotes and what it says in other words."""

    spans: list[Span]
    rest: list[str]
    quoted_share: float | None
    """Of the summary's letters and digits. None if it has none."""


def find_quotations(document: Document, sentences: Sequence[str]) -> Quotations:
    """Look for each sentence whole, and failing that for its parts in quotes or between dots."""
    finder = _Finder(document)
    spans, rest = [], []
    for sentence in sentences:
        unmarked = _LIST_MARK.sub("", sentence)
        if span := finder.find(sentence) or finder.find(unmarked):
            spans.append(span)
            continue
        passages = [match[match.lastindex or 0] for match in _IN_QUOTES.finditer(unmarked)]
        for part in chain.from_iterable(map(_ELLIPSIS.split, passages or [unmarked])):
            if count_words([part])[0] >= _MIN_EMBEDDED_WORDS and (span := finder.find(part)):
                spans.append(span)
                unmarked = unmarked.replace(part, " ", 1)
        rest.append(unmarked)
    total, unquoted = (len(_skeleton_of(" ".join(texts))) for texts in (sentences, rest))
    return Quotations(spans, rest, 1 - unquoted / total if total else None)


class _Finder:
    """Finds passages in one document, each after the one before if it occurs there too."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._after = 0

    def find(self, passage: str) -> Span | None:
        """The exact passage, or else the same words in another case, spacing or punctuation."""
        passage = passage.strip()
        skeleton = _skeleton_of(passage)
        span = (self._exact(passage) or self._loose(skeleton)) if skeleton else None
        self._after = span.end if span else self._after
        return span

    def _exact(self, passage: str) -> Span | None:
        document = self._document
        for start in _occurrences(document.text, passage, self._after):
            span = Span(start, start + len(passage))
            words = document.words_in(span)
            if words and document.span(words.start, words.stop) == span:
                return span
        return None

    def _loose(self, skeleton: str) -> Span | None:
        text, firsts, stops = self._index
        for start in _occurrences(text, skeleton, 0):
            if start in firsts and start + len(skeleton) in stops:
                return self._document.span(firsts[start], stops[start + len(skeleton)])
        return None

    @cached_property
    def _index(self) -> tuple[str, dict[int, int], dict[int, int]]:
        """The document's skeleton, and which words start and end at its offsets."""
        parts = list(map(_skeleton, self._document.words))
        ends = [(end, word) for word, end in enumerate(accumulate(map(len, parts))) if parts[word]]
        firsts = {end - len(parts[word]): word for end, word in ends}
        return "".join(parts), firsts, {end: word + 1 for end, word in ends}


def _occurrences(text: str, part: str, preferred: int) -> Iterator[int]:
    for begin in dict.fromkeys((preferred, 0)):
        start = text.find(part, begin)
        while start >= 0:
            yield start
            start = text.find(part, start + 1)


@lru_cache(maxsize=1 << 17)
def _skeleton(word: str) -> str:
    return "".join(filter(str.isalnum, plain(word).casefold()))


def _skeleton_of(text: str) -> str:
    return "".join(map(_skeleton, text.split()))
