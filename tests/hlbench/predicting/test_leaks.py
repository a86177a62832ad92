"""Abstracts reach declared oracles only, and their mark follows what they made."""

import gc
from types import FunctionType, ModuleType

import pytest

import hlbench

SECRET = "zanzibar"
WRAPPER = """
class Mine:
    def __init__(self, inner: hlbench.Highlighter):
        self.inner = inner
    def highlight(self, documents):
        return self.inner.highlight(documents)
"""


def reachable_text(root):
    seen, pending, found = set(), [root], []
    while pending:
        value = pending.pop()
        if id(value) not in seen and not isinstance(value, type | ModuleType | FunctionType):
            seen.add(id(value))
            found += [repr(value)] if isinstance(value, str | bytes) else []
            pending += gc.get_referents(value)
    return " ".join(found)


class Snoop:
    def __init__(self):
        self.handed = []

    def prepare(self, catalog):
        self.handed.append(catalog)

    def highlight(self, items):
        self.handed.append(items)
        return [[] for _ in items]


class OracleSnoop(Snoop):
    oracle = True


@pytest.mark.parametrize("max_words", [None, 3])
def test_only_an_oracle_can_reach_an_abstract(write_jsonl, max_words):
    record = {"id": 1, "article": "Plain text. More.", "abstract": SECRET, "spans": [[0, 5]]}
    plain, oracle = Snoop(), OracleSnoop()
    hlbench.compare([oracle, plain], dataset=write_jsonl("d.jsonl", [record]), max_words=max_words)
    assert "Plain text" in reachable_text(plain.handed)
    assert SECRET not in reachable_text(plain.handed)
    assert SECRET in reachable_text(oracle.handed)
    assert oracle.handed[-1][0].spans is None


def test_the_mark_travels_through_files_and_into_systems_built_on_them(cli, run_json, plugin_file):
    cli("label", "--out", "labels.parquet")
    cli("run", "oracle-segment", "--out", "out")
    systems = [
        "file:path=labels.parquet",
        "file:path=out/predictions/oracle-segment.jsonl",
        "project:path=labels.parquet",
        "mine:inner=file,inner.path=labels.parquet",
    ]
    report = run_json("oracle-segment", *systems, "--plugin", plugin_file(WRAPPER))
    assert [system["oracle"] for system in report["systems"]] == [True] * 5
    assert all(system["scores"] == report["systems"][0]["scores"] for system in report["systems"])


def test_an_oracle_cannot_hide_inside_a_highlighter(cli, plugin_file):
    result = cli("run", "mine:inner=oracle-segment", "--plugin", plugin_file(WRAPPER), code=2)
    assert "is an oracle" in result.stderr


def test_training_documents_are_found_by_their_text(cli, run_json, plugin_file, towns):
    source = """
    class Mine:
        def provenance(self):
            text = "town 1 woke early . the council of town 1 built 1 new bridges over the river ."
            seen = hlbench.Document("other", text + " nobody had asked for them at all .")
            return hlbench.Provenance(trained_on=frozenset([seen.content_hash]))
        def highlight(self, documents):
            return [document.sentences[:1] for document in documents]
    """
    data = ["--dataset", towns(4)]
    table = cli(
        "run", "mine", "lead", "--plugin", plugin_file(source), *data, "--out", "out"
    ).stdout
    assert "T1  mine (trained on these documents)" in table
    assert run_json("file:path=out/predictions/mine.jsonl", *data)["systems"][0]["trained_on"] == 1
    refusal = cli(
        "leaderboard", "b", "--new", *data, "--add", "mine", "--plugin", "mine.py", code=1
    )
    assert "trained on 1 of the documents" in refusal.stderr


def test_a_model_is_freed_before_the_next_row_starts(plugin_file, towns):
    source = """
    import weakref
    alive = weakref.WeakSet()
    class Mine:
        def __init__(self, size: int = 1):
            alive.add(self)
        def highlight(self, documents):
            return [hlbench.Prediction((), counts={"models": len(alive)}) for _ in documents]
    """
    report = hlbench.compare("mine:size={1|2|3}", plugins=[plugin_file(source)], dataset=towns(1))
    assert [row.evaluation.counts["models"] for row in report.rows] == [1, 1, 1]
