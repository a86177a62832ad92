import numpy as np
import pytest

from hlbench import Document
from hlbench.search import select

STORY = Document(
    "story",
    "The council met on Monday in the old town hall. It voted to close the bridge for two years, "
    "although many of the shops had asked it to wait. Buses will take the northern road instead. "
    "Nobody was pleased. The work is expected to cost four million pounds, according to the mayor.",
)
UNITS = ["word", "span", "sentence"]


def scores_for(phrase, document=STORY):
    start = document.text.index(phrase)
    return document.marked([(start, start + len(phrase))]).astype(float)


def texts(spans, document=STORY):
    return [document.text_of(span) for span in spans]


def test_each_unit_takes_the_words_that_score():
    scores = scores_for("close the bridge for two years")
    assert texts(select(STORY, scores, budget=6, unit="word")) == ["close the bridge for two years"]
    assert texts(select(STORY, scores_for("cost four million pounds"), budget=11)) == [
        "The work is expected to cost four million pounds"
    ]
    assert select(STORY, scores, budget=22, unit="sentence") == [STORY.sentences[1]]


@pytest.mark.parametrize("unit", UNITS)
def test_the_scale_of_the_scores_does_not_matter(unit):
    scores = np.random.default_rng(0).random(len(STORY.words))
    expected = select(STORY, scores, share=0.4, unit=unit)
    assert select(STORY, 1e300 * scores - 2e300, share=0.4, unit=unit) == expected
    assert select(STORY, list(scores + 50), share=0.4, unit=unit) == expected


@pytest.mark.parametrize("unit", UNITS)
def test_spans_keep_to_the_budget_and_come_near_the_share(unit):
    document, random = Document("long", " ".join([STORY.text] * 20)), np.random.default_rng(1)
    count = len(document.words)
    for budget in [0, 1, 3, 8, 20, 50, 150, 700]:
        spans = select(document, random.normal(size=count), budget=budget, share=0.9, unit=unit)
        assert budget * 2 / 3 - 8 <= document.marked(spans).sum() <= budget
        assert spans == sorted(spans)
    for share in [0.05, 0.3, 0.8]:
        spans = select(document, random.normal(size=count), share=share, unit=unit)
        assert document.marked(spans).mean() == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize("unit", UNITS)
def test_a_word_that_scores_minus_infinity_is_never_taken(unit):
    barred = scores_for("northern road") > 0
    spans = select(STORY, np.where(barred, -np.inf, 1.0), share=1, unit=unit)
    assert spans
    assert not STORY.marked(spans)[barred].any()
    assert select(STORY, np.full(len(barred), -np.inf), unit=unit) == []


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ([1.0], {}, "one number for each"),
        ([np.nan] * len(STORY.words), {}, "NaN"),
        (scores_for("bridge"), {"share": 30}, "between 0 and 1"),
        (scores_for("bridge"), {"unit": "clause"}, "word, span or sentence"),
    ],
)
def test_bad_input_is_explained(scores, options, message):
    with pytest.raises(ValueError, match=message):
        select(STORY, scores, **options)


def test_the_last_of_a_share_is_not_spent_on_a_short_sentence_that_scores_nothing():
    scores = scores_for("The work is expected to cost") + 0.5 * scores_for("It voted to close")
    assert select(STORY, scores, share=0.33, unit="sentence") == [STORY.sentences[4]]


@pytest.mark.parametrize("unit", UNITS)
def test_chinese_characters_are_never_parted(unit):
    document = Document("", "市议会批准了新桥，工程将于明年开始。居民表示欢迎。")
    (found,) = texts(select(document, scores_for("明年", document), share=0.3, unit=unit), document)
    assert "工程将于明年开始" in found


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("text", ["", "?!", "Hello.", "Hello. Bye now. Fine."])
def test_a_tiny_text_gets_a_highlight_if_it_has_a_word(text, unit):
    document = Document("", text)
    assert bool(select(document, np.ones(len(document.words)), unit=unit)) == ("H" in text)


def test_a_good_clause_of_a_poor_sentence_is_found_in_a_long_text():
    filler = "The clerks sorted the old letters into boxes all week. " * 40
    long = "After the last of the many long and dull speeches at the harbour on Friday, "
    document = Document("", f"{filler}{long}the mayor closed the only bridge. {filler}")
    wanted = document.text.index("the mayor"), document.text.index("bridge.") + len("bridge.")
    scores = np.where(document.marked([wanted]), 1.0, 0.3)
    scores[document.words_in((wanted[0] - len(long), wanted[0]))] = 0
    assert select(document, scores, budget=8) == [wanted]


@pytest.mark.parametrize("origin", [-10, 10])
def test_barred_sentences_do_not_crowd_out_the_others(origin):
    document = Document("", "The clerks sorted the old letters into boxes. " * 100)
    scores = origin + np.arange(900) / 900
    scores[:450] = -np.inf
    assert select(document, scores, budget=36) == document.sentences[-4:]


def test_a_budget_is_filled_although_the_best_sentences_are_too_long_for_it():
    long, short = "Мост " + "очень " * 28 + "старый. ", "Совет решил закрыть старый мост весной. "
    document = Document("", short + long * 10 + short * 5)
    scores = np.ones(len(document.words))
    scores[-35:] = 0
    assert document.marked(select(document, scores, budget=21)).sum() == 21
