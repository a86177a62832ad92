"""Find where sentences start, in raw, tokenized, hard-wrapped and non-Latin text."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from hlbench.text.lexicon import (
    LEADING_ABBREVIATIONS,
    NUMBERING_WORDS,
    SENTENCE_OPENERS,
    TRAILING_ABBREVIATIONS,
)

# These end a sentence whatever follows: no script that uses them abbreviates with them.
_PLAIN_STOPS = "。！？｡؟۔।॥።։။។"
_CLOSERS = (
    r"[\"'”’»)\]」』）】]*"
    r"(?:\[\d[\d,– -]{0,20}\]|[¹²³⁰⁴-⁹])*"  # citations
    r"(?: (?:''|[”’)\]]|-[rR][rRsS][bB]-)(?!\S))*"  # tokenized closers
)
_STOPS = f".!?…{_PLAIN_STOPS}"
# One opening class for both lets the search skip quickly to the next of them.
_STOP_OR_QUOTE = re.compile(rf"[{_STOPS}'\"](?:(?<!['\"])[{_STOPS}]*({_CLOSERS}))?")
_LONE_QUOTE = re.compile(r" (['\"])(?!\S)")
_LAST_WORD = re.compile(r"(?:[\w.]|['’](?=\w))*")  # matched on reversed text
_NEXT_WORD = re.compile(r"[\s\"'`“‘„«(\[¿¡]{0,80}(\w{1,40}\.?|\S|)")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)*[^\W\d]")
_LIST_NUMBER = re.compile(r"(?:^|[\r\n])[ \t]{0,8}\d{1,2}(?:\.\d{1,2})?\Z")
_BULLET = re.compile(r"\s*(?:[-*•]|#+|\d{1,2}[.)]) +[^\sa-z]")
_LETTER_OR_DIGIT = re.compile(r"\w")

_WRAP_WIDTHS = range(25, 161)
_FULL_LINE = 0.7  # a wrapped line, with the next word added, fills at least this share of the width
_LOOK_BACK = 16


def find_sentence_breaks(text: str) -> list[int]:
    """The offsets that divide the text into sentences, without 0 and the text's end."""
    splitter = _Splitter(text)
    ends = sorted({*splitter.after_stops(), *splitter.after_lines(), len(text)})
    # Stray punctuation stays with the sentence before it.
    starts = [
        start for start, end in pairwise([0, *ends]) if _LETTER_OR_DIGIT.search(text, start, end)
    ]
    return starts[1:]


def split_sentences(text: str) -> list[str]:
    """The sentences of running text, without the white space around them."""
    bounds = [0, *find_sentence_breaks(text), len(text)]
    return [piece for start, end in pairwise(bounds) if (piece := text[start:end].strip())]


class _Splitter:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def cased(self) -> bool:
        return self.text != self.text.lower()

    @cached_property
    def tokenized(self) -> bool:
        """Whether this is lower-cased text whose full stops stand free: "mr. li left ."."""
        free = self.text.count(" . ") + self.text.endswith(" .")
        return not self.cased and 2 * free > self.text.count(". ")

    def after_stops(self) -> Iterator[int]:
        text, end = self.text, 0
        open_quotes: set[str] = set()
        for match in _STOP_OR_QUOTE.finditer(text):
            start, closers = match.start(), match.start(1)
            if start < end:
                continue
            if closers < 0:
                self._track_quote(start, open_quotes)
                continue
            stop, end = text[start:closers], match.end()
            while open_quotes and (quote := _LONE_QUOTE.match(text, end)):
                if quote[1] not in open_quotes:
                    break
                open_quotes.remove(quote[1])
                end = quote.end()
            if stop[-1] in _PLAIN_STOPS or self._ends_sentence(start, stop, end):
                yield end

    def _track_quote(self, position: int, open_quotes: set[str]) -> None:
        """Tokenized text opens and closes with the same mark, so only its history tells which."""
        if position and not _LONE_QUOTE.match(self.text, position - 1):
            return
        mark, before = self.text[position], self.text[max(position - 2, 0) : position].strip()
        possessive = mark == "'" and before == "s"
        if before == ":" or not (mark in open_quotes or possessive):
            open_quotes.add(mark)
        else:
            open_quotes.discard(mark)

    def _ends_sentence(self, start: int, stop: str, end: int) -> bool:
        text = self.text
        if not text[end : end + 1].isspace():
            return False
        if stop == "." and text[start - 1 : start].isspace():
            return True
        following = _matched(_NEXT_WORD, text, end)[1]
        if following in (",", ";", ":") or (
            following.islower() and following[0].isalpha() and self.cased
        ):
            return False
        if stop.endswith(("..", "…")):
            return following[:1].isupper()
        return stop != "." or not (self.tokenized or self._abbreviates(start, following))

    def _abbreviates(self, position: int, following: str) -> bool:
        before = self.text[max(position - _LOOK_BACK, 0) : position]
        word = _matched(_LAST_WORD, before[::-1], 0)[0][::-1].lower()
        if word in LEADING_ABBREVIATIONS or _LIST_NUMBER.search(before):
            return True
        if word in TRAILING_ABBREVIATIONS or _INITIALS.fullmatch(word):
            return not (following[:1].isupper() and following.lower() in SENTENCE_OPENERS)
        return word in NUMBERING_WORDS and (following[:1].isdigit() or following == "§")

    def after_lines(self) -> Iterator[int]:
        """Line ends that close a paragraph, heading or list item, and not those that only wrap."""
        lines = self.text.replace("\r\n", " \n").replace("\r", "\n").split("\n")
        if len(lines) == 1:
            return
        lengths = sorted(length for line in lines if (length := len(line.rstrip())))
        width = lengths[len(lengths) * 9 // 10] if lengths else 0
        end = -1
        for line, following in pairwise(lines):
            end += len(line) + 1
            first_word = following.split(maxsplit=1)[:1]
            if not first_word or _BULLET.match(following):
                yield end
            elif not (first_word[0][0].islower() and self.cased):
                filled = len(line.rstrip()) + 1 + len(first_word[0])
                if width not in _WRAP_WIDTHS or filled < _FULL_LINE * width:
                    yield end


def _matched(pattern: re.Pattern[str], text: str, position: int) -> re.Match[str]:
    """Match a pattern that accepts the empty string, and so always matches."""
    return next(pattern.finditer(text, position))
