"""The stemmer used throughout hlbench: Porter's, with the amendments of NLTK's default mode."""

from hlbench.text import porter
from hlbench.text.porter import ENDS_IN_CONSONANT, GAP, MEASURE_ABOVE_0, ONE_LETTER, Rule

_IRREGULAR = {
    "skies": "sky", "dying": "die", "lying": "lie", "tying": "tie", "news": "news",
    "inning": "inning", "innings": "inning", "outing": "outing", "outings": "outing",
    "canning": "canning", "cannings": "canning", "howe": "howe", "proceed": "proceed",
    "exceed": "exceed", "succeed": "succeed",
}  # fmt: skip
_SHORT = porter.SHORT_SYLLABLE | porter.VOWEL_AND_CONSONANT
_STEPS = (
    [Rule("ies", "ie", ONE_LETTER)],
    porter.STEP_1A,
    [Rule("ied", "ie", ONE_LETTER)],
    [*porter.STEP_1B, Rule("ied", "i")],
    [
        *porter.MEND_GAP,
        Rule("y" + GAP, "", unless=ENDS_IN_CONSONANT, after="y"),
        Rule(GAP, "e", _SHORT),
    ],
    porter.CLOSE_GAP,
    [Rule("y", "i", ENDS_IN_CONSONANT, unless=ONE_LETTER)],
    [Rule("alli", "al", MEASURE_ABOVE_0)],
    [
        *porter.STEP_2,
        Rule("fulli", "ful", MEASURE_ABOVE_0),
        Rule("ogi", "og", MEASURE_ABOVE_0, after="l"),
    ],
    porter.STEP_3,
    [*porter.STEP_4, porter.MENT, porter.ENT, *porter.ION],
    [Rule("e", "", MEASURE_ABOVE_0, unless=_SHORT)],
    porter.STEP_5B,
)
STEMMER = porter.Stemmer(_STEPS, lambda: _IRREGULAR)


def stem(word: str) -> str:
    """Stem a lower-case word as the rouge-score package does.

    Words of three characters or fewer, and words that are not ASCII, come back unchanged.
    """
    return STEMMER.stem(word)
