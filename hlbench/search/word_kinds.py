"""The few kinds of words and marks that the search must tell apart, whatever the model says."""

import unicodedata

from hlbench.text import DANGLING_WORDS, STOP_WORDS, is_unspaced, plain
from hlbench.text.scripts import is_ideographic

(
    CONTENT,
    FUNCTION,
    DANGLING,  # a function word that calls for another
    NEGATION,
    CONDITION,
    RANKING,  # true only with what follows, as in "the first to win in Paris"
    IDEOGRAPH,  # may be only part of a word
    PHRASE,  # letters of a script such as Thai, which may be many words
    MARK,  # any punctuation but the kinds that follow
    PAUSE,
    STOP,
    SIGN,  # belongs to a word, as "$" and "%" do
    QUOTE,
    APOSTROPHE,
    OPENING,
    CLOSING,
) = range(16)

_LISTS = {
    FUNCTION: " ".join(STOP_WORDS),
    DANGLING: " ".join(DANGLING_WORDS),
    NEGATION: "not never no nobody none nothing nowhere neither nor cannot",
    CONDITION: "if unless except",
    RANKING: """first only most least best worst biggest largest highest lowest greatest youngest
        oldest longest fastest""",
    PAUSE: ", ， ، : ： ; ； -- --- – — ― | •",
    STOP: ". ! ? 。 ！ ？ ... …",
    SIGN: "% # @ ° +",
    QUOTE: '" « » 「 」',
    APOSTROPHE: "'",
    OPENING: "( [ { （ 【 《",
    CLOSING: ") ] } ） 】 》",
}
_LISTED = {word: kind for kind, words in _LISTS.items() for word in words.split()}


def kind_of(word: str) -> int:
    """The kind of a word or a mark, out of context and in any case."""
    if word.isascii() and word.isalnum():  # as most are
        return _LISTED.get(word.lower(), CONTENT)
    word = plain(word).lower()
    if word.endswith("n't"):
        return NEGATION
    if word in _LISTED:
        return _LISTED[word]
    if is_unspaced(word):
        return IDEOGRAPH if is_ideographic(word) else PHRASE
    if any(map(str.isalnum, word)):
        return FUNCTION if word.partition("'")[0] in STOP_WORDS else CONTENT
    return SIGN if unicodedata.category(word[0]) == "Sc" else MARK
