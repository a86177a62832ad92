from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hlbench.rouge import encoding, interning, tokenize
from hlbench.rouge.profiles import find_profile
from hlbench.support.choices import PROFILES

FRAGMENTS = ["-lrb-", "Running", "runs", "a" * 7, "a" * 8, "a", "e\u0301", "\u0338", "<", "İ", "K"]
FRAGMENTS += [" ", " ", "\n", "\0", "\u00a0", "\u00ad", "\ud800", "今天", "ﷺ", "Σ", "½", "."]
sentences = st.lists(st.sampled_from(FRAGMENTS), max_size=10).map("".join) | st.text()


def assert_encodes_as_tokenize(encoder, texts, profile, stem=True):
    tokens, bounds = encoder.encode(texts)
    expected = [tokenize(text, profile, stem) for text in texts]
    assert [end - start for start, end in pairwise(bounds)] == list(map(len, expected))
    words = [word for sentence in expected for word in sentence]
    assert len(set(zip(words, tokens, strict=True))) == len(set(words)) == len(set(tokens))


@pytest.mark.parametrize("profile", PROFILES)
@given(st.lists(sentences, max_size=6))
def test_integers_are_equal_exactly_where_tokens_are(profile, texts):
    stem = profile != "rouge155"  # whose stemmer needs a download
    encoder = encoding.encoder_for(find_profile(profile), stem)
    assert_encodes_as_tokenize(encoder, texts, profile, stem)


@pytest.mark.usefixtures("either_way")
def test_long_words_that_differ_in_one_byte_stay_apart():
    words = ["x" * at + "z" + "x" * after for at in range(40) for after in range(40)]
    encoder = encoding.Encoder(find_profile("unicode"), True)
    assert_encodes_as_tokenize(encoder, [" ".join(words)] * 2, "unicode")


@pytest.mark.parametrize("most_bytes", [100, 1 << 20])
def test_a_full_table_grows_or_starts_afresh(monkeypatch, most_bytes):
    monkeypatch.setattr(interning, "_FIRST_WORDS", 16)
    monkeypatch.setattr(encoding, "_MOST_BYTES", most_bytes)
    encoder = encoding.Encoder(find_profile("unicode"), True)
    for count in (3, 8, 9, 200, 5, 400):
        texts = [f"{count}x{number} shared 今天{chr(0x4E00 + number)}" for number in range(count)]
        assert_encodes_as_tokenize(encoder, texts, "unicode")


def test_an_irregular_form_of_two_words_is_one_token(shared):
    encoder = encoding.Encoder(find_profile("rouge155"), True)
    assert_encodes_as_tokenize(encoder, ["comics comic strip", "geese goose gooses"], "rouge155")
