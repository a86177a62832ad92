from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from hlbench import Document, Example
from hlbench_plugins.highlighters.oracle_best import OracleBest

TEXT = (
    "It rained for most of the morning. Officials said that the old stone bridge was closed to "
    "all lorries after engineers found a crack. Nobody on the council would comment on it."
)


def highlights(text, abstract, **options):
    document = Document("", text)
    (spans,) = OracleBest(**options).highlight([Example(document, ((abstract,),))])
    return list(map(document.text_of, spans))


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("span", "stone bridge was closed to all"),
        ("clause", "the old stone bridge was closed to all lorries"),
        ("sentence", TEXT[TEXT.index("Officials") : TEXT.index(" Nobody")]),
    ],
)
def test_finer_units_come_closer_to_the_abstract(unit, expected):
    assert highlights(TEXT, "Stone bridges closed to all.", unit=unit) == [expected]


def test_a_repeated_sentence_is_taken_once():
    sentence = "The bridge was closed to all lorries."
    assert highlights(f"{sentence} {sentence}", sentence, unit="sentence") == [sentence]


@pytest.mark.parametrize(("text", "abstract"), [("", "A bridge."), (TEXT, ""), (TEXT, "Zebras")])
def test_nothing_is_highlighted_when_nothing_matches(text, abstract):
    assert highlights(text, abstract) == []


def test_the_budget_is_a_limit():
    assert len(" ".join(highlights(TEXT, TEXT, budget=9)).split()) in (8, 9)


words = st.sampled_from(["ab", "cd", "ef", "gh"])


@given(st.lists(words, min_size=6, max_size=12), st.lists(words, min_size=2, max_size=8))
def test_one_sentence_gets_the_best_of_all_its_spans(sentence, abstract):
    scorer = RougeScorer(["rouge1", "rouge2"])

    def matches_by_length(span):
        one, two = scorer.score(" ".join(abstract), " ".join(span)).values()
        matches = one.recall * len(abstract) + two.recall * (len(abstract) - 1)
        return matches / (len(span) + len(abstract))

    ends = product(range(len(sentence) + 1), repeat=2)
    best = max(matches_by_length(sentence[first:stop]) for first, stop in ends if stop - first > 5)
    found = " ".join(highlights(" ".join(sentence), " ".join(abstract)))
    assert matches_by_length(found.split()) == pytest.approx(best)
