from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hlbench import Document
from hlbench.compiled import forced
from hlbench.search import word_table
from hlbench.search.tokens import find
from hlbench.search.word_table import WordTable

MODES = [False, pytest.param(True, marks=pytest.mark.slow)]


def spelling(word):
    return [(ord(letter), len(word)) for letter in word]


def is_spelt_right(table, text, skipped=0):
    document = Document("", text)
    found = table.records_of(text, document.word_offsets[skipped:])
    expected = [record for word in document.words[skipped:] for record in spelling(word)]
    return list(map(tuple, found.tolist())) == expected


@pytest.mark.parametrize("compile", MODES)
@given(texts=st.lists(st.text("ab, é桥😀\ud800", max_size=30)), skipped=st.integers(0, 2))
def test_a_table_that_keeps_filling_up_gives_each_word_its_records(compile, texts, skipped):
    with pytest.MonkeyPatch.context() as patch, forced(compile=compile):
        patch.setattr(word_table, "_LEAST_SLOTS", 16)
        table = WordTable(spelling, 2)
        assert all(is_spelt_right(table, text, skipped) for text in texts)


def test_each_word_is_described_once():
    described = []
    table = WordTable(lambda word: described.append(word) or spelling(word), 2)
    assert is_spelt_right(table, "to be or not to be") and is_spelt_right(table, "not yet")
    assert described == ["to", "be", "or", "not", "yet"]


def test_an_interruption_leaves_the_table_usable():
    interruptions = [KeyboardInterrupt]

    def describe(word):
        if word == "two" and interruptions:
            raise interruptions.pop()
        return spelling(word)

    table = WordTable(describe, 2)
    with pytest.raises(KeyboardInterrupt):
        is_spelt_right(table, "one two three")
    assert is_spelt_right(table, "three two one")


def test_threads_share_a_table():
    table = WordTable(spelling, 2)
    texts = [" ".join(f"w{start + step}" for step in range(50)) for start in range(0, 800, 20)]
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda text: is_spelt_right(table, text), texts))


@pytest.mark.parametrize("compile", MODES)
@given(wanted=st.lists(st.integers(-1, 20)), among=st.sets(st.integers(0, 19)).map(sorted))
def test_find_gives_the_place_that_a_list_does(compile, wanted, among):
    with forced(compile=compile):
        found = find(np.array(wanted, np.int64), np.array(among, np.int64))
    assert found.tolist() == [among.index(each) if each in among else -1 for each in wanted]
