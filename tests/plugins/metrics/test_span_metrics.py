import numpy as np
import pytest

from hlbench import Document, Summary
from hlbench_plugins.metrics.overlap import Overlap
from hlbench_plugins.metrics.shape import Shape

DOCUMENT = Document("", "One two of four. Five six seven.")


def words(*runs):
    return Summary.from_spans(DOCUMENT, [DOCUMENT.span(*run) for run in runs])


def test_overlap_counts_words_and_takes_the_best_reference():
    references = [[words((5, 7)), words((1, 7))], [words((0, 1))], [words((0, 1))]]
    predictions = [words((0, 3)), words(), Summary(("One",))]
    scores = Overlap().score([DOCUMENT] * 3, predictions, references)["overlap"]
    assert [scores[part][0] for part in scores] == pytest.approx([200 / 3, 100 / 3, 400 / 9])
    assert scores["f1"][1] == 0
    assert np.isnan(scores["f1"][2])


def test_shape_of_a_worked_example():
    shape = Shape().score([DOCUMENT] * 2, [words((0, 3), (5, 9)), words()], [[], []])["shape"]
    assert [values[0] for values in shape.values()] == pytest.approx([3.5, 80, 50])
    assert all(np.isnan(values[1]) for values in shape.values())
