import pytest

import hlbench

ARTICLE = (
    "The council met on Monday. It voted to close the old\nstone bridge for two years. "
    "Drivers didn’t like the plan at all. The ferry company will add six new boats in May."
)


@pytest.fixture
def project(write_jsonl):
    def project(summary):
        dataset = write_jsonl("d.jsonl", [{"id": 1, "article": ARTICLE, "abstract": "A bridge."}])
        path = write_jsonl("p.jsonl", [{"id": 1, "summary": summary}])
        found = hlbench.compare(f"project:path={path}", dataset=dataset).rows[0].evaluation
        (prediction,) = found.outputs
        return [ARTICLE[start:end] for start, end in prediction.spans], found.shares

    return project


@pytest.mark.parametrize(
    ("summary", "spans"),
    [
        (["council met", "in May."], ["council met", "in May."]),
        (['- "Close the old stone bridge."'], ["close the old\nstone bridge"]),
        (["drivers did n't like the plan"], ["Drivers didn’t like the plan"]),
        (["The council met on ... add six new boats"], ["The council met on", "add six new boats"]),
    ],
)
def test_quotations_become_exactly_their_spans(project, summary, spans):
    assert project(summary) == (spans, {"text quoted": 1, "text aligned": 0})


def test_part_of_a_word_is_no_quotation(project):
    assert project(["ouncil me"]) == ([], {"text quoted": 0, "text aligned": 1})


def test_the_rest_is_aligned_and_its_share_reported(project):
    spans, shares = project(
        ['He said "close the old stone bridge"', "Ferry company adds six new boats"]
    )
    assert spans[0] == "close the old\nstone bridge"
    assert "ferry company will add six new boats" in spans[1]
    assert shares["text quoted"] == pytest.approx(22 / 55)
