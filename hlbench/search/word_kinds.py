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
    DOUBT,  # says that what follows may be untrue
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
) = range(17)

_LISTS = {
    FUNCTION: " ".join(STOP_WORDS),
    DANGLING: " ".join(DANGLING_WORDS),
    NEGATION: "not never no nobody none nothing nowhere neither nor cannot",
    CONDITION: "if unless except",
    RANKING: """first only most least best worst biggest largest highest lowest greatest youngest
        oldest longest fastest""",
    DOUBT: """deny denies denied denying denial doubt doubts doubted doubtful dispute disputes
        disputed reject rejects rejected dismiss dismisses dismissed pretend pretends pretended
        pretending imagine imagines imagined suppose assume assuming hope hopes hoped hoping wish
        wishes wished ask asks asked asking wonder wonders wondered wondering questioned fail fails
        failed wrongly falsely mistakenly false untrue myth rumor rumors rumour rumours unlikely
        unclear impossible hard difficult hardly few""",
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
