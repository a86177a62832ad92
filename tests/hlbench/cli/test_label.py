import json

import pytest

LEARNER = """
import json
class Mine:
    labels = "lead:sentences=1"
    def highlight(self, documents): ...
    def train(self, job):
        parts = {"train": job.train, "validation": job.validation}
        seen = {name: {e.document.id: e.spans for e in part} for name, part in parts.items()}
        job.out.mkdir(exist_ok=True)
        (job.out / "seen.json").write_text(json.dumps(seen))
"""


def test_statistics_of_a_worked_example(cli, towns):
    # Three sentences; the second has 13 words, of which the abstract's first nine are selected.
    statistics = json.loads(cli("label", "--dataset", towns(2), "--format", "json").stdout)
    assert statistics == pytest.approx(
        {
            "split": "all",
            "documents": 2,
            "sentences": 6,
            "positive_percent": 100 / 3,
            "positive_sentences": 1,
            "highlighted_words": 9,
            "compression": 9 / 13,
            "abstract_sentences": 1,
            "abstract_words": 10,
        }
    )


@pytest.fixture
def train(cli, plugin_file, towns, tmp_path):
    options = ["--plugin", plugin_file(LEARNER), "--dataset", towns(40), "--out", "model"]

    def train(*more, code=0):
        result = cli("train", "mine", *options, *more, code=code)
        return result.stderr if code else json.loads((tmp_path / "model/seen.json").read_text())

    return train


def test_training_gets_labels_and_separate_validation_documents(train):
    seen = train("--holdout", 0.5, "--validation-share", 0.1)
    assert (len(seen["train"]), len(seen["validation"])) == (18, 2)
    assert not set(seen["train"]) & set(seen["validation"])
    assert all(spans[0][0] == 0 for spans in seen["train"].values())


def test_training_reads_a_label_file_only_as_far_as_it_was_labelled(train, cli):
    cli("label", "--dataset", "towns.jsonl", "--max-words", 19, "--out", "labels.jsonl")
    assert "--max-words 19" in train("--labels", "labels.jsonl", code=1)
    seen = train("--labels", "labels.jsonl", "--max-words", 19)
    assert {**seen["train"], **seen["validation"]}["t1"] == [[19, 60]]


def test_a_plugin_that_learns_nothing_says_which_do(cli):
    assert "salience" in cli("train", "lead", "--out", "model", code=2).stderr
