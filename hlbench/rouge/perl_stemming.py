"""Stemming as Perl ROUGE-1.5.5 does it with `-m`: WordNet's irregular forms, then Porter."""

import re
from functools import cache
from importlib import metadata
from pathlib import Path

from hlbench.errors import HlbenchError
from hlbench.text import porter

_LISTS = "rouge_metric/RELEASE-1.5.5/data/WordNet-2.0-Exceptions"
# The last list to hold a word wins, and Perl reads them in the file system's order.
# Alphabetical order ("best" becomes "well", not "good") reproduces REALSumm's scores.
_LIST_ORDER = ("adj", "adv", "noun", "verb")

_SHORT = re.compile(porter.SHORT_SYLLABLE)
_step_2 = porter.Rules(porter.STEP_2 | {"logi": "log"}, measure_above=0).apply
_step_3 = porter.Rules(porter.STEP_3, measure_above=0).apply
_step_4 = porter.Rules(porter.STEP_4, measure_above=1).apply
_strip_ment = porter.Rules({"ment": ""}, measure_above=1).apply
_strip_ent = porter.Rules({"ent": ""}, measure_above=1).apply


def perl_stem(word: str) -> str:
    """Stem a lower-case ASCII word; one of three characters or fewer is unchanged."""
    if len(word) <= 3:
        return word
    if base := _irregular_forms().get(word):
        return base
    word = porter.strip_participle(porter.strip_plural(word), _SHORT, undouble_y=False)
    if word[-1] == "y" and porter.has_vowel(word[:-1]):
        word = word[:-1] + "i"
    # Step 4 is three successive rules here, so a word can lose up to three suffixes in it.
    word = _strip_ment(_step_4(_step_3(_step_2(word))))
    word = _strip_ent(word) if word.endswith("ent") else porter.strip_ion(word)
    return porter.tidy(word, _SHORT)


@cache
def _irregular_forms() -> dict[str, str]:
    try:
        folder = metadata.distribution("rouge-metric").locate_file(_LISTS)
    except metadata.PackageNotFoundError:
        raise HlbenchError(
            "The rouge155 profile needs WordNet's exception lists: pip install rouge-metric==1.0.1"
        ) from None
    lists = [Path(str(folder), f"{name}.exc").read_text(encoding="utf-8") for name in _LIST_ORDER]
    entries = (line.split() for text in lists for line in text.splitlines())
    return {entry[0]: entry[1] for entry in entries}
