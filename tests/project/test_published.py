"""Published figures, and our own boards, on the real data."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_published_rouge_on_the_whole_test_split(shared, run_json):
    released = f"file:path={shared}/data/cnndm-outputs/pointer-generator-coverage.jsonl.gz"
    report = run_json("lead", released, "--dataset", shared / "data/cnndm", "--rouge", "rouge155")
    lead, pointer = (
        [
            system["scores"]["abstract"][measure]["f1"]
            for measure in ("rouge1", "rouge2", "rougeLsum")
        ]
        for system in report["systems"]
    )
    assert report["documents"] == 11_490
    assert pointer == pytest.approx([39.53, 17.28, 36.38], abs=0.01)
    assert lead == pytest.approx([40.34, 17.70, 36.57], abs=0.2)


@pytest.mark.parametrize(
    ("board", "data"), [("scitldr", "scitldr"), ("human-spans", "human-spans/spark.jsonl.gz")]
)
def test_the_small_boards_verify(shared, cli, board, data):
    folder = ROOT / "leaderboards" / board
    result = cli("leaderboard", folder, "--verify", "--dataset", shared / "data" / data)
    assert result.stderr.count("verified: ") == len(list(folder.glob("entries/*.json"))) > 0
