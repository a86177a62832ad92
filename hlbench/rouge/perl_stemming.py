"""Stemming as Perl ROUGE-1.5.5 does it with `-m`: WordNet's irregular forms, then Porter."""

from functools import cache

from hlbench.support.downloads import download
from hlbench.text import porter
from hlbench.text.porter import GAP, HAS_VOWEL, MEASURE_ABOVE_0, SHORT_SYLLABLE, Rule

_REPOSITORY, _COMMIT = "andersjo/pyrouge", "3b6c415204dbc2c8360a01d92533441f4aae95eb"
_FOLDER = "tools/ROUGE-1.5.5/data/WordNet-2.0-Exceptions"
# The last list to hold a word wins, and Perl reads them in the file system's order.
# Alphabetical order ("best" becomes "well", not "good") reproduces REALSumm's scores.
_LISTS = {
    "adj.exc": "8824cc24bbedd797b9702316b27f07cd4c2b76b629539f0a1276f03926758016",
    "adv.exc": "e7291461b629abfe63301bbe1998cee09fd575ed7107abd7ea9763adb05bf0a8",
    "noun.exc": "d265534245c0f0e04d9ab0e637c0441cbb648594528acb5be95400f5b565e654",
    "verb.exc": "144dd8d21fab0b68839d1516ca4dbd1720f0d6ca58d04e7c35a5a6b8f8969991",
}

_STEPS = (
    porter.STEP_1A,
    porter.STEP_1B,
    [*porter.MEND_GAP, Rule(GAP, "e", SHORT_SYLLABLE)],
    porter.CLOSE_GAP,
    [Rule("y", "i", HAS_VOWEL)],
    [*porter.STEP_2, Rule("logi", "log", MEASURE_ABOVE_0)],
    porter.STEP_3,
    # Step 4 is three successive rules here, so a word can lose up to three suffixes in it.
    porter.STEP_4,
    [porter.MENT],
    [porter.ENT, *porter.ION],
    [Rule("e", "", MEASURE_ABOVE_0, unless=SHORT_SYLLABLE)],
    porter.STEP_5B,
)


@cache
def _irregular_forms() -> dict[str, str]:
    lists = [
        download(_REPOSITORY, _COMMIT, f"{_FOLDER}/{name}", sha256).read_text(encoding="utf-8")
        for name, sha256 in _LISTS.items()
    ]
    entries = (line.split() for text in lists for line in text.splitlines())
    return {entry[0]: entry[1] for entry in entries if entry and len(entry[0]) > 3}


PERL_STEMMER = porter.Stemmer(_STEPS, _irregular_forms)
