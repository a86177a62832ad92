"""Every bundled plugin keeps its contract."""

import pytest

from hlbench.testing import assert_conforms, awkward_examples

AS_THEY_ARE = [
    *(
        "lexical",
        "clause",
        "gap-fill",
        "none",
        "sample",
        "rouge",
        "rouge-package",
        "overlap",
        "shape",
    ),
    *("lead", "random", "lexrank", "salience", "oracle-sentence", "oracle-segment"),
    *(f"oracle-best:unit={unit}" for unit in ("sentence", "clause", "span")),
]
WITH_FILES = ["files:d.jsonl", "file:p.jsonl", "project:p.jsonl", "entry:board/lead"]


@pytest.mark.parametrize("system", AS_THEY_ARE)
def test_plugins_that_need_nothing(system):
    assert_conforms(system)


@pytest.mark.parametrize("system", WITH_FILES)
def test_plugins_that_read_files(system, cli, write_jsonl):
    examples = awkward_examples()
    write_jsonl(
        "d.jsonl",
        (
            {"id": e.document.id, "article": e.document.text, "abstract": e.abstract.text}
            for e in examples
        ),
    )
    write_jsonl("p.jsonl", ({"id": e.document.id, "summary": e.abstract.text} for e in examples))
    cli("leaderboard", "board", "--new", "--dataset", "d.jsonl", "--add", "lead")
    assert_conforms(system)
