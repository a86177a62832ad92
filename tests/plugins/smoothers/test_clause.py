from hypothesis import given
from hypothesis import strategies as st

from hlbench import Document
from hlbench_plugins.smoothers.clause import Clause

DOCUMENT = Document(
    "",
    "Officials said that the old stone bridge was closed to all lorries after engineers found a "
    "crack. Nobody on the council would comment on the repairs.",
)


def smoothed(phrase):
    start = DOCUMENT.text.index(phrase)
    selected = DOCUMENT.words_in((start, start + len(phrase)))
    return list(map(DOCUMENT.text_of, Clause().smooth(DOCUMENT, selected)))


def test_a_fragment_grows_to_its_clause():
    assert smoothed("stone bridge was closed to all") == [
        "the old stone bridge was closed to all lorries"
    ]


def test_loose_ends_are_trimmed():
    assert smoothed("the old stone bridge was closed to all lorries after") == [
        "the old stone bridge was closed to all lorries"
    ]


def test_a_stray_word_makes_no_span():
    assert smoothed("council") == []


@given(st.sets(st.integers(0, len(DOCUMENT.words) - 1)))
def test_a_sentence_has_at_most_one_span_and_it_holds_selected_words(selected):
    spans = list(map(DOCUMENT.words_in, Clause().smooth(DOCUMENT, sorted(selected))))
    assert all(selected.intersection(words) and len(words) > 5 for words in spans)
    for sentence in DOCUMENT.sentence_words:
        assert sum(words.start in sentence for words in spans) <= 1
