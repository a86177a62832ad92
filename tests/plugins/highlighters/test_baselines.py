from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hlbench import Document
from hlbench_plugins.highlighters.lead import Lead
from hlbench_plugins.highlighters.lexrank import LexRank, centrality
from hlbench_plugins.highlighters.random import Random

WORDS = ["dam", "flood", "town", "rain", "mayor"]


def texts(highlighter, document):
    (spans,) = highlighter.highlight([document])
    return list(map(document.text_of, spans))


def test_lead_takes_sentences_or_words():
    document = Document("", "One two. Three four. Five.")
    assert texts(Lead(2), document) == ["One two.", "Three four."]
    assert texts(Lead(budget=4), document) == ["One two.", "Three"]


def test_random_is_seeded_and_meets_its_budget():
    document = Document.from_sentences("", [f"Sentence number {n} here ." for n in range(40)])
    drawn = texts(Random(budget=21), document)
    assert len(drawn) == 4
    assert drawn == texts(Random(budget=21), document) != texts(Random(21, seed=1), document)


def test_lexrank_takes_the_sentence_that_the_others_resemble():
    document = Document("", "Dams burst. Cats sleep. Dams flood towns. Towns grow. Floods hurt.")
    assert texts(LexRank(1), document) == ["Dams flood towns."]


@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=6), min_size=1, max_size=8))
def test_lexrank_solves_the_dense_equation(sentences):
    counts = np.array([[Counter(words)[word] for word in WORDS] for words in sentences])
    vectors = counts * np.log1p(len(sentences) / np.maximum((counts > 0).sum(0), 1))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    similarities, size = vectors @ vectors.T, len(sentences)
    system = np.eye(size) - 0.85 * similarities / similarities.sum(0)
    expected = np.linalg.solve(system, np.full(size, 0.15 / size))
    document = Document.from_sentences("", map(" ".join, sentences))
    assert centrality(document, 0.85) == pytest.approx(expected, abs=1e-6)
