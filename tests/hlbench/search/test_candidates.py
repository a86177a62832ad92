import pytest
from hypothesis import given
from hypothesis import strategies as st

from hlbench import Document
from hlbench.compiled import forced
from hlbench.search import fallback_candidates, find_candidates, whole
from hlbench.text import DANGLING_WORDS
from hlbench.text.forms import letters_and_digits


def clauses(text, min_words=3):
    passage = whole(Document("", text))
    runs = find_candidates(passage, "clause", min_words)
    return [passage.document.text_of(span) for span in passage.spans(runs)]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "Police said the driver fled the scene after he hit a wall.",
            [
                "Police said the driver fled the scene",
                "Police said the driver fled the scene after he hit a wall.",
                "the driver fled the scene",
                "the driver fled the scene after he hit a wall.",
            ],
        ),
        (
            "After the vote, the mayor thanked her staff, aides said.",
            [
                "After the vote, the mayor thanked her staff",
                "After the vote, the mayor thanked her staff, aides said.",
                "the mayor thanked her staff",
                "the mayor thanked her staff, aides said.",
            ],
        ),
        ("Oslo, Norway (Reuters) -- The ferry sank slowly.", ["The ferry sank slowly."]),
        ("oslo , norway ( cnn ) the ferry sank slowly .", ["the ferry sank slowly ."]),
    ],
)
def test_a_sentence_is_cut_at_its_clauses(sentence, expected):
    assert clauses(sentence) == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "It is one of the most loved and argued-about songs of the decade.",
        "The shop sold apples, pears and plums.",
        "The pilot, who was born at sea, has retired.",
        "If the dam breaks, the town will flood.",
        "They dug neat, tight rows of beans.",
        "She was the first woman to win gold in Paris.",
        "They held the largest rally of any party since the war.",
        "Nobody knows what happened to Pfc. Kelly Smith.",
        "He did not leave the party because of money.",
        "It is hard to argue that the plan worked.",
        "The minister denied that the army had crossed the border.",
        "Few experts believe that the vaccine causes the disease.",
        "Many people wrongly think that bats are completely blind.",
        "He asked whether the council had approved the new bridge.",
        "The study failed to show that the drug lowers blood pressure.",
        "The tenant must pay for the repairs, unless the landlord caused the damage.",
        "The summit will be held in Paris, not in Rome.",
        "Der Rat hat beschlossen, dass die alte Brücke im Mai gesperrt wird, wenn es so bleibt.",
        "El consejo dijo que no cerrará el puente, a menos que llueva en mayo.",
        "The law freed not only the farmers, but all workers.",
        "Совет решил, что новый мост, который строили пять лет, откроют весной.",
    ],
)
def test_a_cut_that_would_break_or_change_the_sense_is_not_made(sentence):
    assert clauses(sentence) == [sentence]


def test_a_doubt_reaches_past_commas():
    found = clauses("Officials hoped, however, that the army had left the city during the night.")
    assert all("hoped" in text for text in found)


def test_the_number_of_a_list_item_is_left_out():
    assert clauses("2. The hero had another name entirely") == [
        "The hero had another name entirely"
    ]


def test_quotes_and_brackets_stay_in_pairs():
    found = clauses('She said "the bridge was closed, and it is unsafe" (a view of hers).')
    found += clauses('After the vote, the mayor called the plan "a disgrace", aides said.')
    assert 'She said "the bridge was closed, and it is unsafe"' in found
    assert all(text.count('"') % 2 == 0 and text.count("(") == text.count(")") for text in found)


def test_chinese_is_cut_at_commas():
    assert clauses("市议会批准了新桥，工程将于明年开始。") == [
        "市议会批准了新桥",
        "市议会批准了新桥，工程将于明年开始。",
        "工程将于明年开始。",
    ]


def test_text_without_punctuation_has_a_bounded_number_of_short_candidates():
    runs = find_candidates(whole(Document("", "word " * 3000)), "clause")
    assert 100 <= len(runs) < 3000
    assert (runs[:, 1] - runs[:, 0]).max() <= 30


VOCABULARY = 'the a he said that was closed bridge town in after and , . " ( ) -- $ 5 桥'


@given(
    st.lists(st.sampled_from(VOCABULARY.split()), max_size=120),
    st.sampled_from(["sentence", "clause", "span"]),
)
def test_candidates_are_sorted_long_enough_and_within_a_sentence(words, unit):
    document = Document("", " ".join(words))
    runs = find_candidates(whole(document), unit).tolist()
    assert runs == sorted(runs)
    for first, stop in runs:
        assert stop - first > 5
        assert any(first in words and stop - 1 in words for words in document.sentence_words)
        if unit == "clause" and len(words) <= 50 and stop not in document.sentence_bounds:
            assert document.words[stop - 1] not in DANGLING_WORDS


@given(st.lists(st.sampled_from([*VOCABULARY.split(), "unless", "not"]), max_size=50))
def test_no_run_drops_an_unless_or_the_negation_beside_it(words):
    document = Document("", " ".join(words))
    passage = whole(document)
    for runs in (find_candidates(passage, "clause"), *fallback_candidates(passage)):
        for first, stop in runs.tolist():
            (sentence,) = (each for each in document.sentence_words if first in each)
            outside = [index for index in sentence if not first <= index < stop]
            assert all(document.words[index] != "unless" for index in outside)
            beside = {first - 1, stop}.intersection(outside)
            assert all(document.words[index] != "not" for index in beside)


def test_raw_and_tokenized_text_are_cut_alike():
    raw = "After the vote, Li's 21-year-old son (a student) paid $3,000 for the car, police said."
    tokenized = (
        "after the vote , li 's 21 - year - old son -lrb- a student -rrb- paid $ 3,000 for the "
        "car , police said ."
    )
    found = [
        [letters_and_digits(text) for text in clauses(edition, 1)] for edition in (raw, tokenized)
    ]
    assert len(found[0]) > 1
    assert found[0] == found[1]


@pytest.mark.slow
def test_compiled_and_plain_code_find_the_same_clauses():
    text = 'After the vote, the mayor called it "a disgrace" (twice), aides said. It rained. ' * 3
    with forced(compile=False):
        plain = clauses(text)
    with forced(compile=True):
        assert clauses(text) == plain


def test_no_run_ends_between_two_chinese_characters():
    passage = whole(Document("", "市议会批准了新桥，工程将于明年开始，预计需要三年。"))
    for runs in (find_candidates(passage, "span"), *fallback_candidates(passage)):
        assert len(runs)
        assert set(runs.flat) <= {0, 8, 9, 17, 18, 24, 25}
