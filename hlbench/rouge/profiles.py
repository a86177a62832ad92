"""The three ways in which text becomes ROUGE's tokens."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from hlbench.errors import UsageError
from hlbench.rouge.perl_stemming import PERL_STEMMER
from hlbench.rouge.unicode_words import unicode_words
from hlbench.support.choices import PROFILES
from hlbench.text.porter import Stemmer
from hlbench.text.stemming import STEMMER

_ASCII_WORD = re.compile("[A-Za-z0-9]+")
_TREEBANK_BRACKET = re.compile("-[lrLR][rscRSC][bB]-")


@dataclass(frozen=True)
class Profile:
    """A tokenizer.

    `words` must break at every ASCII character that is not a letter or digit, and keep a run
    of ASCII letters and digits as one lower-case word: batches are encoded on that promise.
    """

    words: Callable[[str], list[str]]
    stemmer: Stemmer
    reads_treebank_brackets: bool = False
    ascii_only: bool = True

    def prepare(self, text: str) -> str:
        """Take out what looks like a word but is punctuation."""
        return _TREEBANK_BRACKET.sub(" ", text) if self.reads_treebank_brackets else text


def _rouge_score_words(text: str) -> list[str]:
    # Lower-casing first makes ASCII letters of a few others, such as the Kelvin sign.
    return _ASCII_WORD.findall(text.lower())


def _perl_words(text: str) -> list[str]:
    return [word.lower() for word in _ASCII_WORD.findall(text)]


_BY_NAME = {
    "unicode": Profile(unicode_words, STEMMER, reads_treebank_brackets=True, ascii_only=False),
    "rouge-score": Profile(_rouge_score_words, STEMMER),
    "rouge155": Profile(_perl_words, PERL_STEMMER),
}


def find_profile(name: str) -> Profile:
    """The profile of that name."""
    if name not in _BY_NAME:
        raise UsageError(f"Unknown ROUGE profile {name!r}. Choose from: {', '.join(PROFILES)}.")
    return _BY_NAME[name]


def check_profile(profile: str, texts: Iterable[str]) -> None:
    """Raise `UsageError` if the profile would drop most of the texts' letters and digits."""
    if not find_profile(profile).ascii_only:
        return
    shares = [0 if text.isascii() else _share_beyond_ascii(text) for text in texts if text]
    if 2 * sum(shares) > len(shares):
        raise UsageError(
            f"the ROUGE profile {profile} reads only ASCII letters and digits, so it would drop "
            f"{sum(shares) / len(shares):.0%} of the references' text. Use --rouge unicode, "
            "the default, which reads every script."
        )


def _share_beyond_ascii(text: str) -> float:
    letters = "".join(filter(str.isalnum, text))
    return 1 - len(letters.encode("ascii", "ignore")) / len(letters) if letters else 0


def tokenize(text: str, profile: str = "unicode", stem: bool = True) -> list[str]:
    """The tokens that ROUGE compares for this text."""
    rules = find_profile(profile)
    words = rules.words(rules.prepare(text))
    return list(map(rules.stemmer.stem, words)) if stem else words
