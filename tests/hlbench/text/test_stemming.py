import re
from itertools import product

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer

from hlbench.compiled import forced
from hlbench.text import porter
from hlbench.text.stemming import STEMMER, stem

NLTK = PorterStemmer()
SUFFIXES = [rule.suffix for rule in (*porter.STEP_2, *porter.STEP_3, *porter.STEP_4)]
SUFFIXES += ["s", "ies", "ied", "ed", "eed", "ing", "y", "e", "ll", "logi", "fulli", "sion", "ment"]


def expected(word):
    return NLTK.stem(word) if len(word) > 3 else word


@settings(max_examples=1000)
@given(st.text("aeoyybltswz2", max_size=6), st.lists(st.sampled_from(SUFFIXES), max_size=3))
def test_equals_nltk_on_made_up_words(base, suffixes):
    word = base + "".join(suffixes)
    assert stem(word) == expected(word)


def test_equals_nltk_on_the_vocabulary_of_news(shared):
    abstracts = pq.read_table(shared / "data/cnndm/test.parquet", columns=["highlights"])
    words = set(re.findall("[a-z0-9]+", " ".join(abstracts["highlights"].to_pylist())))
    assert len(words) > 20_000
    assert [word for word in words if stem(word) != expected(word)] == []


@pytest.mark.parametrize("word", ["", "was", "cafés", "мосты"])
def test_short_and_non_ascii_words_are_unchanged(word):
    assert stem(word) == word


def test_a_very_long_word_is_stemmed():
    assert stem("by" * 200_000 + "ization") == "by" * 200_000


@pytest.mark.parametrize("compile", [False, True])
def test_many_words_at_once_get_the_same_stems(compile):
    bases = ["", "a", "d", "hop", "hopp", "ayy", "syy", "gener", "na\u00efv", "x\u00b7"]
    words = ["dying", "proceed", *map("".join, product(bases, SUFFIXES, ["", "s", "ed", "li"]))]
    with forced(compile=compile):
        stems = STEMMER.stem_all([word.encode() for word in words]).replace(b"\0", b" ")
    assert stems.decode().split() == [expected(each) if each.isascii() else each for each in words]
