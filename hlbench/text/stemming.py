"""The stemmer used throughout hlbench: Porter's, with the amendments of NLTK's default mode."""

import re
from functools import lru_cache

from hlbench.text import porter

_IRREGULAR = {
    "skies": "sky", "dying": "die", "lying": "lie", "tying": "tie", "news": "news",
    "inning": "inning", "innings": "inning", "outing": "outing", "outings": "outing",
    "canning": "canning", "cannings": "canning", "howe": "howe", "proceed": "proceed",
    "exceed": "exceed", "succeed": "succeed",
}  # fmt: skip
_SHORT = re.compile(f"{porter.SHORT_SYLLABLE}|[aeiou][^aeiou]")
_step_2 = porter.Rules(porter.STEP_2 | {"fulli": "ful"}, measure_above=0).apply
_step_3 = porter.Rules(porter.STEP_3, measure_above=0).apply
_step_4 = porter.Rules(porter.STEP_4 | {"ment": "", "ent": ""}, measure_above=1).apply
_ENDINGS = frozenset(
    suffix[-3:] for suffix in (*porter.STEP_2, *porter.STEP_3, *porter.STEP_4, "ent", "logi")
)


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """Stem a lower-case word as the rouge-score package does.

    Words of three characters or fewer, and words that are not ASCII, come back unchanged.
    """
    if len(word) <= 3 or not word.isascii():
        return word
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word[-1] in "sdgy":
        word = _strip_inflection(word)
    if word[-3:] in _ENDINGS or word[-2:] in _ENDINGS:  # most words skip three steps
        word = _step_3(_shorten_double_suffix(word))
        word = porter.strip_ion(word) if word.endswith("ion") else _step_4(word)
    return porter.tidy(word, _SHORT) if word[-1] in "el" else word


def _strip_inflection(word: str) -> str:
    """Step 1, which here keeps the "ie" of dies and died."""
    word = word[:-1] if len(word) == 4 and word.endswith("ies") else porter.strip_plural(word)
    if word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    word = porter.strip_participle(word, _SHORT, undouble_y=True)
    if word[-1] == "y" and len(word) > 2 and porter.ends_in_consonant(word[:-1]):
        return word[:-1] + "i"
    return word


def _shorten_double_suffix(word: str) -> str:
    """Step 2, which here runs again after "alli" and measures the "l" of "logi" with the base."""
    if word.endswith("logi"):
        return word[:-1] if porter.measure_above_0(word[:-3]) else word
    return _step_2(_step_2(word)) if word.endswith("alli") else _step_2(word)
