"""Porter's suffix-stripping algorithm (Program 14(3), 1980), as tables of rules.

Implementations in use differ in details, so a stemmer composes these steps with its own.
"""

import inspect
from array import array
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from hlbench.compiled import compiled

# What can be true of a base, which is a word without its suffix. Porter's measure of it counts its
# runs of vowels that a consonant follows.
ALWAYS = 1
ONE_LETTER = 2
HAS_VOWEL = 4
ENDS_IN_CONSONANT = 8
MEASURE_ABOVE_0 = 16
MEASURE_ABOVE_1 = 32
SHORT_SYLLABLE = 64  # consonants, one vowel, and one consonant that is not w, x or y
VOWEL_AND_CONSONANT = 128  # and nothing else

_BYTES = 256
_LAST_ASCII, _Y = 127, ord("y")
_VOWELS, _WXY = tuple(b"aeiou"), tuple(b"wxy")
_FINAL = b"\xff"  # neither ASCII nor UTF-8, so a word that ends in it is kept
_FEW_WORDS = 20_000


class Rule(NamedTuple):
    """Replaces a suffix if the base meets any condition in `when`, and none in `unless`."""

    suffix: str
    replacement: str
    when: int = ALWAYS
    unless: int = 0
    after: str = ""
    """What the base must end in."""


Step: TypeAlias = Sequence[Rule]
"""Of a step's rules, only the one with the longest ending that fits a word is tried."""


def rules(replacements: Mapping[str, str], when: int = ALWAYS) -> list[Rule]:
    """Rules that share a condition."""
    return [Rule(suffix, replacement, when) for suffix, replacement in replacements.items()]


GAP = "\N{MIDDLE DOT}"
"""Stands where "ed" or "ing" was, until the word's end has been mended."""

STEP_1A = rules({"sses": "ss", "ies": "i", "ss": "ss", "s": ""})
STEP_1B = [Rule("eed", "ee", MEASURE_ABOVE_0), *rules({"ed": GAP, "ing": GAP}, HAS_VOWEL)]
MEND_GAP = [
    *(Rule(GAP, "e", after=end) for end in ("at", "bl", "iz")),
    *(Rule(end + GAP, "", after=end) for end in map(chr, range(128)) if end not in "aeiouylsz"),
]
CLOSE_GAP = [Rule(GAP, "")]
STEP_2 = rules(
    {
        "ational": "ate", "tional": "tion", "enci": "ence", "anci": "ance", "izer": "ize",
        "bli": "ble", "alli": "al", "entli": "ent", "eli": "e", "ousli": "ous", "ization": "ize",
        "ation": "ate", "ator": "ate", "alism": "al", "iveness": "ive", "fulness": "ful",
        "ousness": "ous", "aliti": "al", "iviti": "ive", "biliti": "ble",
    },
    MEASURE_ABOVE_0,
)  # fmt: skip
STEP_3 = rules(
    {"icate": "ic", "ative": "", "alize": "al", "iciti": "ic", "ical": "ic", "ful": "", "ness": ""},
    MEASURE_ABOVE_0,
)
# Without "ment", "ent" and "ion", which implementations take in different orders.
STEP_4 = [
    Rule(suffix, "", MEASURE_ABOVE_1)
    for suffix in (
        "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ou", "ism", "ate",
        "iti", "ous", "ive", "ize",
    )
]  # fmt: skip
MENT, ENT = Rule("ment", "", MEASURE_ABOVE_1), Rule("ent", "", MEASURE_ABOVE_1)
ION = [Rule("ion", "", MEASURE_ABOVE_1, after=end) for end in "st"]
STEP_5B = [Rule("l", "", MEASURE_ABOVE_1, after="l")]


class _Tables(NamedTuple):
    """A tree for each step, followed from a word's last letter. Step n starts at node n."""

    steps: int
    children: Sequence[int]
    """By node and byte, the next node or 0."""
    rule_at: Sequence[int]
    """By node, where in `rules` the longest rule on the way to it starts, or -1."""
    rules: bytes
    """For each: `when`, `unless`, the lengths of the suffix and the replacement, and the latter."""


class Stemmer:
    """Applies steps to lower-case ASCII words of over three characters, and keeps other words."""

    def __init__(self, steps: Sequence[Step], irregular: Callable[[], Mapping[str, str]]) -> None:
        self._steps, self._irregular = steps, irregular
        self.stem = lru_cache(maxsize=1 << 17)(self._stem)
        """One word's stem. This never loads numba."""

    def _stem(self, word: str) -> str:
        text = bytearray(word, "utf-8", "surrogatepass")
        end = _strip_uncompiled(text, 0, len(text), *self._tables)
        return self._irregular().get(word) or text[:end].decode("utf-8", "surrogatepass")

    def stem_all(self, words: Sequence[bytes]) -> bytes:
        """The stems of many words in UTF-8, each followed by one or more zero bytes."""
        text = bytearray(b"\0").join([*map(self._final_forms.get, words, words), b""])
        _strip_all(text, np.flatnonzero(np.frombuffer(text, np.uint8) == 0).data, *self._tables)
        return bytes(text).replace(_FINAL, b"\0")

    @cached_property
    def _final_forms(self) -> dict[bytes, bytes]:
        return {word.encode(): stem.encode() + _FINAL for word, stem in self._irregular().items()}

    @cached_property
    def _tables(self) -> _Tables:
        children, leaf = array("h"), array("h", [0]) * _BYTES
        rule_at, packed = array("h", [-1] * len(self._steps)), bytearray()
        children += leaf * len(self._steps)
        for root, step in enumerate(self._steps):
            for rule in sorted(step, key=lambda rule: len(rule.after + rule.suffix)):
                node = root
                for byte in reversed((rule.after + rule.suffix).encode("latin-1")):
                    if not children[node * _BYTES + byte]:
                        children[node * _BYTES + byte] = len(rule_at)
                        children += leaf
                        rule_at.append(rule_at[node])
                    node = children[node * _BYTES + byte]
                rule_at[node] = len(packed)
                packed.extend([rule.when, rule.unless, len(rule.suffix), len(rule.replacement)])
                packed.extend(rule.replacement.encode("latin-1"))
        return _Tables(len(self._steps), children, rule_at, bytes(packed))


@compiled
def _strip(
    text: bytearray,
    start: int,
    end: int,
    steps: int,
    children: Sequence[int],
    rule_at: Sequence[int],
    rules: bytes,
) -> int:
    """Stem the word from `start` to `end` where it stands, and return its new end.

    It calls no other compiled function, so that it can run without numba.
    """
    if end - start <= 3:
        return end
    for at in range(start, end):
        if text[at] > _LAST_ASCII:
            return end
    for step in range(steps):
        node, letter = step, end - 1
        while letter >= start and children[node * _BYTES + text[letter]]:
            node = children[node * _BYTES + text[letter]]
            letter -= 1
        rule = rule_at[node]
        if rule < 0:
            continue

        base_end = end - rules[rule + 2]
        measure = vowels = 0
        vowel = after_vowel = False
        for at in range(start, base_end):
            # "y" is a consonant at the start of a word and after a vowel, and a vowel elsewhere.
            after_vowel = vowel
            vowel = text[at] in _VOWELS or (text[at] == _Y and at > start and not after_vowel)
            vowels += vowel
            measure += after_vowel and not vowel
        facts = ALWAYS | ONE_LETTER * (base_end - start == 1) | ENDS_IN_CONSONANT * (not vowel)
        facts |= HAS_VOWEL * (vowels > 0)
        facts |= MEASURE_ABOVE_0 * (measure > 0) | MEASURE_ABOVE_1 * (measure > 1)
        if vowels == 1 and after_vowel:
            if base_end - start == 2:
                facts |= VOWEL_AND_CONSONANT
            elif text[base_end - 1] not in _WXY:
                facts |= SHORT_SYLLABLE

        if facts & rules[rule] and not facts & rules[rule + 1]:
            end = base_end + rules[rule + 3]
            for at in range(base_end, end):
                text[at] = rules[rule + 4 + at - base_end]
    return end


_strip_uncompiled = inspect.unwrap(_strip)


@compiled(small=lambda _, ends, *__: len(ends) < _FEW_WORDS)
def _strip_all(
    text: bytearray,
    ends: Sequence[int],
    steps: int,
    children: Sequence[int],
    rule_at: Sequence[int],
    rules: bytes,
) -> None:
    """Stem words that each have a zero byte after them, and zero what they lose."""
    start = 0
    for end in ends:
        for at in range(_strip(text, start, end, steps, children, rule_at, rules), end):
            text[at] = 0
        start = end + 1
