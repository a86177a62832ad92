import pytest

from hlbench.testing import assert_conforms

HIGHLIGHTER = """
import random
class Mine:
    def highlight(self, documents):
        return [{} for index, d in enumerate(documents)]
"""


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ("[d.sentences[0]]", "handles the document 'empty'.*IndexError"),
        ("d.sentences[::-1]", "overlaps or precedes"),
        ("[(0, len(d.text.encode()))] if d.text else []", "'Chinese'.*out of range"),
        ("d.sentences[:index]", "in a batch.*own document only"),
        ("[s for s in d.sentences if random.random() < 0.5]", "second run.*Seed any randomness"),
    ],
)
def test_each_breach_says_what_to_change(plugin_file, answer, advice):
    with pytest.raises(AssertionError, match=advice):
        assert_conforms("mine", plugins=[plugin_file(HIGHLIGHTER.format(answer))])


def test_a_metric_that_looks_at_the_batch_is_caught(plugin_file):
    source = "class Mine:\n    def score(self, d, p, r): return {'m': {'f1': [len(d)] * len(d)}}"
    with pytest.raises(AssertionError, match="in a batch"):
        assert_conforms("mine", plugins=[plugin_file(source, "metric")])


def test_the_command_reports_each_check(cli, plugin_file):
    assert "FAIL" not in cli("plugins", "check", "lead:sentences=1").stdout
    broken = plugin_file(HIGHLIGHTER.format("[d.sentences[0]]"))
    assert (
        "FAIL  handles the document 'empty'"
        in cli("plugins", "check", "mine", "--plugin", broken, code=1).stdout
    )
