"""Forms of words and texts that don't depend on case, tokenizer or typography."""

import re
import unicodedata
from functools import lru_cache

from hlbench.text.lexicon import TREEBANK_BRACKETS
from hlbench.text.stemming import stem

_PLAIN = {**TREEBANK_BRACKETS, "``": '"', "''": '"', "`": "'"}
_STRAIGHT_QUOTES = str.maketrans("“”„‘’", '"""\'\'')
_ESCAPES = re.compile("|".join(TREEBANK_BRACKETS))
_OTHER_SYMBOLS = re.compile(r"[^\x00-\x7f](?<!\w)")
_ASCII_SYMBOLS = bytes(code for code in range(128) if not chr(code).isalnum())


def plain(word: str) -> str:
    """The word with treebank escapes undone and its quotes straight."""
    return _PLAIN.get(word.lower(), word).translate(_STRAIGHT_QUOTES)


@lru_cache(maxsize=1 << 19)
def term(word: str) -> str:
    """What a word is matched by: its lower-case stem, or "" for punctuation."""
    folded = unicodedata.normalize("NFKC", plain(word)).casefold()
    if not any(map(str.isalnum, folded)):
        return ""
    return stem(folded.removesuffix("'s") or folded)


def letters_and_digits(text: str) -> bytes:
    """What is left of a text that is the same in its raw and its tokenized edition."""
    folded = _ESCAPES.sub("", unicodedata.normalize("NFKD", text).lower())
    if not folded.isascii():
        folded = _OTHER_SYMBOLS.sub("", folded)
    return folded.encode().translate(None, _ASCII_SYMBOLS)
