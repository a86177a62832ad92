"""The steps of Porter's suffix-stripping algorithm (Program 14(3), 1980).

Implementations in use differ in details, so a stemmer composes these steps with its own.
Each step takes and returns a lower-case word.
"""

import re
from collections.abc import Mapping

# "y" is a consonant at the start of a word and after a vowel, and a vowel elsewhere.
_CONSONANTS = "[^aeiou][^aeiouy]*+"
_VOWELS = "[aeiouy][aeiou]*+"
_ONSET = f"(?:{_CONSONANTS})?+"

has_vowel = re.compile(f"{_ONSET}[aeiouy]").match
# Porter's measure of a stem counts its runs of vowels that a consonant follows.
measure_above_0 = re.compile(f"{_ONSET}{_VOWELS}{_CONSONANTS}").match
measure_above_1 = re.compile(f"{_ONSET}{_VOWELS}{_CONSONANTS}{_VOWELS}{_CONSONANTS}").match
ends_in_consonant = re.compile(f"{_ONSET}(?:{_VOWELS}{_CONSONANTS})*+").fullmatch

SHORT_SYLLABLE = f"{_CONSONANTS}[aeiouy][^aeiouwxy]"


class Rules:
    """Suffixes with their replacements, of which only the longest that fits a word is tried."""

    def __init__(self, replacements: Mapping[str, str], *, measure_above: int) -> None:
        self._replacements = replacements
        self._allows = (measure_above_0, measure_above_1)[measure_above]
        self._by_ending: dict[str, list[str]] = {}
        for suffix in sorted(replacements, key=len, reverse=True):
            self._by_ending.setdefault(suffix[-2:], []).append(suffix)

    def apply(self, word: str) -> str:
        """Replace the word's suffix if what comes before it is long enough."""
        for suffix in self._by_ending.get(word[-2:], ()):
            if word.endswith(suffix):
                base = word[: -len(suffix)]
                return base + self._replacements[suffix] if self._allows(base) else word
        return word


STEP_2 = {
    "ational": "ate", "tional": "tion", "enci": "ence", "anci": "ance", "izer": "ize",
    "bli": "ble", "alli": "al", "entli": "ent", "eli": "e", "ousli": "ous", "ization": "ize",
    "ation": "ate", "ator": "ate", "alism": "al", "iveness": "ive", "fulness": "ful",
    "ousness": "ous", "aliti": "al", "iviti": "ive", "biliti": "ble",
}  # fmt: skip
STEP_3 = {
    "icate": "ic", "ative": "", "alize": "al", "iciti": "ic", "ical": "ic", "ful": "", "ness": "",
}  # fmt: skip
# Without "ment", "ent" and "ion", which implementations treat differently.
STEP_4 = dict.fromkeys(
    (
        "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ou", "ism", "ate",
        "iti", "ous", "ive", "ize",
    ),
    "",
)  # fmt: skip


def strip_plural(word: str) -> str:
    """Step 1a: caresses to caress, ponies to poni, cats to cat."""
    if word[-1] != "s" or word.endswith("ss"):
        return word
    return word[:-2] if word.endswith(("sses", "ies")) else word[:-1]


def strip_participle(word: str, short: re.Pattern[str], *, undouble_y: bool) -> str:
    """Step 1b: agreed to agree, hopping to hop, and hoping to hope, whose base is `short`."""
    if not word.endswith(("ed", "ing")):
        return word
    if word.endswith("eed"):
        return word[:-1] if measure_above_0(word[:-3]) else word
    base = word[:-2] if word[-1] == "d" else word[:-3]
    if not has_vowel(base):
        return word
    if base.endswith(("at", "bl", "iz")) or short.fullmatch(base):
        return base + "e"
    last = base[-1]
    if base[-2:-1] != last or last in "aeioulsz":
        return base
    return base[:-1] if last != "y" or (undouble_y and ends_in_consonant(base)) else base


def strip_ion(word: str) -> str:
    """The rule of step 4 that takes adoption to adopt."""
    return word[:-3] if word.endswith(("sion", "tion")) and measure_above_1(word[:-3]) else word


def tidy(word: str, short: re.Pattern[str]) -> str:
    """Step 5: probate to probat and controll to control, but rate, with a `short` base, stays."""
    if word[-1] == "e":
        base = word[:-1]
        if measure_above_0(base) and not short.fullmatch(base):
            word = base
    return word[:-1] if word.endswith("ll") and measure_above_1(word) else word
