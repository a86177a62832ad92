"""Find where sentences start, in raw, tokenized, hard-wrapped and non-Latin text."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import cast

from hlbench.text.lexicon import (
    FOREIGN_LEADING_ABBREVIATIONS,
    FOREIGN_TRAILING_ABBREVIATIONS,
    LEADING_ABBREVIATIONS,
    NUMBERING_WORDS,
    ORDINAL_LEADS,
    ORDINAL_NOUNS,
    SENTENCE_OPENERS,
    SPEECH_VERBS,
    THAI_CONNECTIVES,
    TRAILING_ABBREVIATIONS,
)
from hlbench.text.lines import find_line_breaks
from hlbench.text.scripts import is_ideographic

# These end a sentence whatever follows: no script that uses them abbreviates with them.
_PLAIN_STOPS = "。！？｡؟۔।॥።։။។།"
_CLOSERS = (
    r"[\"'”’»)\]」』）】]*"
    r"(?:\[\d[\d,– -]{0,20}\]|[¹²³⁰⁴-⁹])*"  # citations
    r"(?: (?:''|[”’)\]]|-[rR][rRsS][bB]-)(?!\S))*"  # tokenized closers
)
_STOPS = f".!?…．{_PLAIN_STOPS}"
# One opening class for both lets the search skip quickly to the next of them.
_STOP_OR_QUOTE = re.compile(
    rf"[{_STOPS}'\"](?:(?<!['\"])[{_STOPS}]*({_CLOSERS})"
    r"|(?<=\A.)|(?<= .)(?!\S))"  # a quote that opens the text, or that stands alone
)
_NOTE = r"\[(?:\^[\w-]{1,30}|\d[\d,– -]{0,20}|[a-z]|note \d+|[a-z ]{1,30} needed)\]"
# What else belongs to the sentence before it, in text that no tokenizer has taken apart.
_TRAILERS = re.compile(
    r"(?:[\"'”’»›)\]」』）】〉》〕〗†‡¹²³⁰⁴-⁹]"
    r"|(?:[“‘«‹]|[*_`~]{1,3})(?![\w*`~])"  # marks that open, too
    r"|[ \xa0\u202f][»›](?!\w)"  # French spacing
    r"|(?<=\]):\s?\d[\d–-]{0,9}|\(\d[\d,–-]{0,9}\)(?=\s)"  # a cited page, a note in brackets
    r"|(?<=\])\([^\s()]{1,300}\)"  # the address of a Markdown link
    rf"|[\[^]?{_NOTE}| {_NOTE}(?! [a-z])|<sup>[^<]{{1,20}}|</\w{{1,10}}>"
    r"|(?:(?<=[^\W\d]{3}\.)|(?<=[)”%]\.)|(?<=\.[”\"]))"  # a footnote's number, no longer raised
    r"\d{1,3}(?:[,–-]\d{1,3}){0,9}(?=\s+[A-Z]|\s*\Z)"
    r"| ?[☀-➿\U0001f300-\U0001faff][\ufe0f\u200d]*"
    r")*"
)
_LONE_QUOTE = re.compile(r" (['\"])(?!\S)")
_LAST_WORDS = re.compile(r"((?:[\w.]|['’](?=\w))*)\s*([\w.]*)")  # matched on reversed text
_NEXT_WORD = re.compile(r"[\s\"'`“‘„«»(\[¿¡*_]{0,80}(\w{1,40}\.?|\S|)")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)*[^\W\d]")
_LIST_NUMBER = re.compile(r"(?:^|[\r\n])[ \t]{0,8}(?:#+ |\*\*)?\d{1,2}(?:\.\d{1,2})?\Z")
_SPEECH_TAG = re.compile(
    rf"\s+(?:[A-Z][\w.]{{0,20}}\s+){{1,2}}(?:{'|'.join(sorted(SPEECH_VERBS))})"
    r"(?:\.|,(?! ?[\"“])| \w+ly\b)"
)
# Without a space, a stop may be part of an address or of a name in a program.
_GLUED_WORD = re.compile(r"(?:[“‘„«¿¡]|\*\*)?(\w+)(?![\w(/@`=]|\.[a-z])")
_GLUED_KOREAN = re.compile(r"[가-힣][다요까죠][.!?]+[가-힣]")
_ADDRESS = re.compile(r"(?:[/@`=_\\]|\bwww\.|[a-z]\.[a-z])[^\s\"”)\]]*\Z")
_NAME_ENDINGS = ("Com", "Net", "Org", "Js")
_THAI_OR_LAO = "\u0e01-\u0e2e\u0e30-\u0e3a\u0e40-\u0e45\u0e47-\u0e4e\u0e81-\u0ec4\u0ec8-\u0ecd"
_THAI_LETTER = re.compile(f"[{_THAI_OR_LAO}]")
_THAI_SPACE = re.compile(
    rf" (?<=[{_THAI_OR_LAO}] ) *(?!{'|'.join(sorted(THAI_CONNECTIVES))})(?=[{_THAI_OR_LAO}]{{6}})"
)
_LETTER_OR_DIGIT = re.compile(r"\w")

_LEADING = LEADING_ABBREVIATIONS | FOREIGN_LEADING_ABBREVIATIONS
_TRAILING = TRAILING_ABBREVIATIONS | FOREIGN_TRAILING_ABBREVIATIONS
_LOOK_BACK = 16
_LONGEST_ADDRESS = 80
_SHORTEST_THAI_SENTENCE = 20  # characters


def find_sentence_breaks(text: str) -> list[int]:
    """The offsets that divide the text into sentences, without 0 and the text's end."""
    splitter = _Splitter(text)
    ends = {*splitter.after_stops(), len(text)}
    if "\n" in text or "\r" in text:
        ends.update(find_line_breaks(text, cased=splitter.cased))
    if not text.isascii() and _THAI_LETTER.search(text):
        ends.update(_at_thai_spaces(text))
    # Stray punctuation stays with the sentence before it.
    starts = [
        start
        for start, end in pairwise([0, *sorted(ends)])
        if _LETTER_OR_DIGIT.search(text, start, end)
    ]
    return starts[1:]


def split_sentences(text: str) -> list[str]:
    """The sentences of running text, without the white space around them."""
    bounds = [0, *find_sentence_breaks(text), len(text)]
    return [piece for start, end in pairwise(bounds) if (piece := text[start:end].strip())]


def _at_thai_spaces(text: str) -> Iterator[int]:
    """Thai and Lao end a sentence with a space, which they also put around names and numbers."""
    start = 0
    for space in _THAI_SPACE.finditer(text):
        if space.start() - start >= _SHORTEST_THAI_SENTENCE:
            start = space.start()
            yield start


class _Splitter:
    def __init__(self, text: str) -> None:
        self.text = text
        self.cased = text != text.lower()
        # Lower-cased text whose full stops stand free: "mr. li left ."
        self.tokenized = not self.cased and (
            2 * (text.count(" . ") + text.endswith(" .")) > text.count(". ")
        )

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
            if not self.tokenized:
                end = _matched(_TRAILERS, text, end).end()
            if stop[-1] in _PLAIN_STOPS or self._ends_sentence(start, stop, end):
                yield end

    def _track_quote(self, position: int, open_quotes: set[str]) -> None:
        """Tokenized text opens and closes with the same mark, so only its history tells which."""
        mark, before = self.text[position], self.text[max(position - 2, 0) : position].strip()
        possessive = mark == "'" and before == "s"
        if before == ":" or not (mark in open_quotes or possessive):
            open_quotes.add(mark)
        else:
            open_quotes.discard(mark)

    def _ends_sentence(self, start: int, stop: str, end: int) -> bool:
        text = self.text
        spaced, before = text[end : end + 1].isspace(), text[start - 1 : start]
        if spaced and stop == "." and before.isspace():
            return True
        following = _matched(_NEXT_WORD, text, end)[1]
        if following in (",", ";", ":", "，", "、"):
            return False
        trails_off = stop.endswith(("..", "…"))
        if not (self.tokenized or trails_off):
            if is_ideographic(before):  # but for "百度.com"
                return spaced or not following[:1].islower()
            if is_ideographic(following):
                return stop not in ".．" or not self._is_short_label(start)
        if not (spaced or self._lacks_its_space(start, end)):
            return False
        if following.islower() and following[0].isalpha() and self.cased:
            return False
        if trails_off:
            return spaced and following[:1].isupper()
        if stop != ".":
            return not (text[end - 1] in "\"”’'" and _SPEECH_TAG.match(text, end))
        return not (self.tokenized or self._abbreviates(start, following))

    def _last_words(self, position: int) -> tuple[str, str]:
        """The two words before a position, in lower case."""
        backwards = self.text[max(position - _LOOK_BACK, 0) : position][::-1].lower()
        last, previous = _matched(_LAST_WORDS, backwards, 0).groups()
        return previous[::-1], last[::-1]

    def _is_short_label(self, position: int) -> bool:
        """Whether an initial or the number of an item ends here, as in "1.结果" and "J.K.罗琳"."""
        last, other = self.text[position - 1 : position], self.text[max(position - 3, 0) : position]
        if last.isdigit():
            return not (other.isdigit() or "." in other)
        return last.isupper() and not other[-2:-1].encode().isalpha()

    def _lacks_its_space(self, start: int, end: int) -> bool:
        """Whether the stop is between two ordinary words, as in "years.Engineers"."""
        text = self.text
        if start >= 2 and _GLUED_KOREAN.match(text, start - 2):  # which has no capitals to go by
            return True
        glued = _GLUED_WORD.match(text, end)
        if not glued or not (glued[1] in ("A", "I") or _is_capitalized(glued[1])):
            return False
        before = text[max(start - _LONGEST_ADDRESS, 0) : start]
        ends_word = before[-2:].isalnum() or before.endswith(tuple(")]%\"”’'"))
        return ends_word and glued[1] not in _NAME_ENDINGS and not _ADDRESS.search(before)

    def _abbreviates(self, position: int, following: str) -> bool:
        previous, word = self._last_words(position)
        if word in _LEADING:
            return True
        is_number = word[-1:].isdigit()
        if is_number and _LIST_NUMBER.search(self.text[max(position - _LOOK_BACK, 0) : position]):
            return True
        ordinal = (is_number and len(word) <= 3) and (
            previous in ORDINAL_LEADS
            or following.rstrip(".").lower() in ORDINAL_NOUNS
            or (previous.endswith(".") and previous[:-1].isdigit() and following[:1].isdigit())
        )
        if ordinal or word in _TRAILING or _INITIALS.fullmatch(word):
            return not (following[:1].isupper() and following.lower() in SENTENCE_OPENERS)
        numbering = word in NUMBERING_WORDS or word.endswith("str")  # "Hauptstr. 5"
        return numbering and (following[:1].isdigit() or following == "§")


def _is_capitalized(word: str) -> bool:
    return word[0].isupper() and word[1:].isalpha() and word[1:].islower()


def _matched(pattern: re.Pattern[str], text: str, position: int) -> re.Match[str]:
    """Match a pattern that accepts the empty string, and so always matches."""
    return cast(re.Match[str], pattern.match(text, position))
