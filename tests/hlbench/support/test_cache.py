"""Kept work is reused, and never stale."""

import os
import subprocess
import sys

import pytest

from hlbench.support.cache import Cache

COUNTING = """
from pathlib import Path
class Mine:
    def __init__(self, count: int = 1, table: Path | None = None, note: str = ""):
        self.count = int(Path(table or note).read_text()) if table or note else count
    def highlight(self, documents):
        print("computing")
        return [document.sentences[: self.count] for document in documents]
"""
ALIGNER = """
class Mine:
    def align(self, documents, abstracts):
        print("aligning\\n" * len(documents))
        return [[(0, 0)] for _ in documents]
"""


@pytest.fixture
def run(cli, plugin_file, towns):
    plugin_file(COUNTING)
    towns(10)
    return lambda *arguments: cli(
        "run", *arguments, "--plugin", "mine.py", "--dataset", "towns.jsonl"
    )


def test_a_second_run_computes_nothing_and_prints_the_same(run):
    first, second = run("mine"), run("mine")
    assert ("computing" in first.stderr, "computing" in second.stderr) == (True, False)
    assert first.stdout == second.stdout
    assert "computing" not in run("mine", "--no-stem").stderr
    assert "computing" in run("mine", "--no-cache").stderr


def test_options_documents_and_source_are_in_the_key(run, plugin_file, towns):
    before = run("M=mine").stdout
    assert run("M=mine:count=2").stdout != before
    plugin_file(COUNTING.replace("[: self.count]", "[1:2]"))
    assert run("M=mine").stdout != before
    path = towns(10)
    path.write_text(path.read_text().replace("woke", "rose"))
    assert "computing" in run("M=mine").stderr


@pytest.mark.parametrize("option", ["table", "note"])
def test_a_named_files_contents_are_in_the_key(run, tmp_path, option):
    outputs = []
    for count in "12":
        (tmp_path / "count.txt").write_text(count)
        os.utime(tmp_path / "count.txt", (0, 0))
        outputs.append(run(f"mine:{option}=count.txt").stdout)
    assert outputs[0] != outputs[1]


@pytest.mark.slow
def test_a_neighbour_that_the_plugin_imports_late_is_in_the_key(plugin_file, tmp_path):
    source = COUNTING.replace('print("computing")', "from helpers.core import COUNT")
    plugin_file(source.replace("self.count]", "COUNT]"))
    (tmp_path / "helpers").mkdir()
    command = [sys.executable, "-B", "-m", "hlbench", "run", "mine", "--plugin", "mine.py"]
    outputs = []
    for count in (1, 2):
        (tmp_path / "helpers/core.py").write_text(f"COUNT = {count}")
        outputs.append(
            subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout
        )
    assert outputs[0] != outputs[1]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-1], lambda data: b"", lambda data: data[::-1]]
)
def test_a_damaged_entry_is_recomputed(run, damage):
    expected = run("mine").stdout
    for file in Cache().files():
        file.write_bytes(damage(file.read_bytes()))
    again = run("mine")
    assert (again.stdout, "computing" in again.stderr) == (expected, True)


def test_a_cache_that_cannot_be_written_costs_only_the_cache(run, monkeypatch, tmp_path):
    expected = run("mine").stdout
    (tmp_path / "a-file").touch()
    monkeypatch.setenv("HLBENCH_CACHE", str(tmp_path / "a-file/cache"))
    result = run("mine")
    assert (result.stdout, result.stderr.count("not being cached")) == (expected, 1)


@pytest.mark.parametrize("flag", ["--cache", "--no-cache"])
def test_a_sweep_aligns_once(cli, plugin_file, flag):
    sweep = "oracle-segment:aligner=mine,smoother={none|gap-fill}"
    result = cli("run", sweep, "--plugin", plugin_file(ALIGNER, "aligner"), flag)
    assert result.stderr.count("aligning") == 31


def test_clearing_removes_results_and_nothing_else(run, cli):
    run("mine")
    (keepsake := Cache().files()[0].with_name("notes.txt")).write_text("mine")
    assert ": 11 results" in cli("cache").stdout
    assert ": 0 results" in cli("cache", "clear").stdout
    assert keepsake.exists()
