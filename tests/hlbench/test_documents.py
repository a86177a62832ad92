import pytest
from hypothesis import given
from hypothesis import strategies as st

from hlbench import Document, merge_spans

TEXT = "One two three. Four five. Six seven eight nine."


@pytest.mark.parametrize(
    ("max_words", "kept"),
    [(1, "One two three."), (6, "One two three."), (7, "One two three. Four five."), (12, TEXT)],
)
def test_truncation_keeps_whole_sentences_and_always_the_first(max_words, kept):
    whole = Document("a", TEXT)
    cut = whole.truncated(max_words)
    assert cut.text == kept
    assert (cut.text_hash, cut.content_hash) == (whole.text_hash, whole.content_hash)
    assert cut.full_length == len(TEXT)


def test_given_sentences_are_not_split_again():
    document = Document.from_sentences("a", ["One. Two", "", "Three"])
    assert [document.text_of(span) for span in document.sentences] == ["One. Two", "Three"]


def test_coverage_counts_the_words_that_spans_touch():
    assert Document("a", TEXT).coverage([(1, 5), (26, 47)]).tolist() == [0.5, 0, 1]


def test_editions_share_a_content_hash_but_not_a_text_hash():
    raw, tokenized = (
        Document("a", "(CNN) It didn’t “work”."),
        Document("b", "-lrb- cnn -rrb- it did n't `` work '' ."),
    )
    assert raw.content_hash == tokenized.content_hash != Document("c", "It worked.").content_hash
    assert raw.text_hash != tokenized.text_hash


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30))))
def test_merging_keeps_each_character_once_and_in_order(spans):
    merged = [at for span in merge_spans(spans) for at in range(*span)]
    assert merged == sorted({at for span in spans for at in range(*span)})
