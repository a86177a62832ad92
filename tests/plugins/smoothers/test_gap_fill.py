import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hlbench import Document
from hlbench_plugins.smoothers.gap_fill import GapFill
from hlbench_plugins.smoothers.none import NoSmoothing


def smoothed(smoother, pattern):
    """In a pattern, x is a selected word, o another, and | ends a sentence."""
    document = Document.from_sentences("", map(" ".join, pattern.split("|")))
    selected = [index for index, word in enumerate(document.words) if word == "x"]
    return [(span.start // 2, (span.end + 1) // 2) for span in smoother.smooth(document, selected)]


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("xoooox", [(0, 6)]),
        ("xooooox", []),
        ("xxxxx", []),
        ("xxxxxxoooooxxxxxx", [(0, 6)]),
        ("xxxxxxoooooxxxxxxx", [(11, 18)]),
        ("xxx|xxx", []),
        ("xxxxxxo|oxxoxxx", [(0, 6), (8, 14)]),
    ],
)
def test_the_papers_rule(pattern, words):
    assert smoothed(GapFill(), pattern) == words


@given(st.text("xo", min_size=1, max_size=40), st.integers(0, 5), st.integers(1, 8))
def test_equals_the_rule_as_a_regular_expression(pattern, max_gap, min_words):
    runs = re.finditer(f"x(?:o{{0,{max_gap}}}x)*", pattern)
    longest = max(runs, key=lambda run: len(run[0]), default=None)
    expected = [longest.span()] if longest and len(longest[0]) >= min_words else []
    assert smoothed(GapFill(max_gap, min_words), pattern) == expected


def test_no_smoothing_joins_only_neighbours_in_a_sentence():
    assert smoothed(NoSmoothing(), "xxox|xo") == [(0, 2), (3, 4), (4, 5)]
