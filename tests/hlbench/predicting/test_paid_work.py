"""A plugin that costs time or money is never asked twice, and never served stale results."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

import hlbench
from hlbench.support import reads, sources

PAID = """
from pathlib import Path
class Mine:
    def highlight(self, documents):
        return {open}self.answer(document) for document in documents{close}
    def answer(self, document):
        with open("calls.log", "a") as log:
            print(document.id, file=log)
        if document.id == "t60" and Path("calls.log").read_text().split().count("t60") <= {errors}:
            raise ConnectionError("try later")
        return document.sentences[:1]
"""
LAZY = PAID.format(open="(", close=")", errors="{errors}")
LISTED = PAID.format(open="[", close="]", errors="{errors}")
RELIABLE = LAZY.format(errors=0)


@pytest.fixture
def calls(tmp_path):
    """The ids that the plugin was asked for since the last look."""
    seen = 0

    def new():
        nonlocal seen
        path = tmp_path / "calls.log"
        ids = path.read_text().split()[seen:] if path.exists() else []
        seen += len(ids)
        return ids

    return new


@pytest.fixture
def run(cli, towns):
    towns(120)
    return lambda *more, code=0: cli(
        "run", *more, "--plugin", "mine.py", "--dataset", "towns.jsonl", code=code
    )


@pytest.mark.parametrize(("source", "most"), [(LAZY, 121), (LISTED, 124)], ids=["lazy", "listed"])
def test_a_passing_error_costs_a_few_calls_and_not_the_row(run, plugin_file, calls, source, most):
    plugin_file(source.format(errors=1))
    assert "try later" in run("mine").stderr
    assert 121 <= len(calls()) <= most


def test_a_lasting_error_keeps_what_came_before_it(run, plugin_file, calls):
    plugin_file(LAZY.format(errors=3))
    assert "failed on document 't60'" in run("mine", code=1).stderr
    assert calls() == [f"t{n}" for n in range(60)] + ["t60"] * 3
    run("mine")
    assert calls() == [f"t{n}" for n in range(60, 120)]


def test_results_serve_any_subset_and_any_system_that_nests_the_plugin(run, plugin_file, calls):
    plugin_file(RELIABLE)
    run("mine", "--sample", 100)
    assert len(calls()) == 100
    run("mine", "--sample", 101)
    assert len(calls()) == 1
    run("project:system=mine", "--sample", 50)
    assert calls() == []


def test_results_that_came_with_one_missing_are_not_kept(run, plugin_file):
    source = """
    class Mine:
        documents_per_call = 120
        def highlight(self, documents):
            return ([(0, 1 + int(each.id[1:]) % 9)] for each in documents if each.id != "t5")
    """
    plugin_file(source)
    for _ in range(2):
        assert "failed on document 't5'" in run("mine", code=1).stderr


@pytest.mark.parametrize(
    "reading",
    [
        "COUNT = read()\nclass Mine:\n    def count(self): return COUNT",
        "class Mine:\n    def __init__(self): self.n = read()\n    def count(self): return self.n",
        "class Mine:\n    def count(self): return read()",
    ],
    ids=["on import", "when built", "when called"],
)
def test_a_file_that_the_plugin_reads_is_noticed(run, plugin_file, tmp_path, reading):
    plugin_file(
        f"import json\ndef read(): return json.load(open('config.json'))['count']\n{reading}\n"
        "    def highlight(self, documents):\n        print('computing')\n"
        "        return [each.sentences[: self.count()] for each in documents]"
    )
    results = []
    for count in (1, 2, 1):
        (tmp_path / "config.json").write_text(json.dumps({"count": count}))
        results.append(run("mine"))
    assert results[0].stdout == results[2].stdout != results[1].stdout
    assert "computing" not in results[2].stderr


def test_an_unrelated_script_beside_the_plugin_discards_nothing(run, plugin_file, calls, tmp_path):
    plugin_file(RELIABLE)
    run("mine")
    calls()
    (tmp_path / "plot.py").write_text("import json")
    run("mine")
    assert calls() == []


@pytest.mark.slow
def test_upgrading_a_library_that_it_imports_is_noticed(plugin_file, towns, calls, tmp_path):
    plugin_file(RELIABLE.replace("return document.", "import tiny_lib\n        return document."))
    packages = tmp_path / "site-packages"
    (packages / "tiny_lib.dist-info").mkdir(parents=True)
    (packages / "tiny_lib.py").touch()
    counts = []
    for version in ("1.0", "1.0", "2.0"):
        (packages / "tiny_lib.dist-info/METADATA").write_text(f"Name: tiny-lib\nVersion: {version}")
        command = ["run", "mine", "--plugin", "mine.py", "--dataset", towns(3)]
        environment = os.environ | {"PYTHONPATH": str(packages)}
        subprocess.run(
            [sys.executable, "-m", "hlbench", *command], cwd=tmp_path, env=environment, check=True
        )
        counts.append(len(calls()))
    assert counts == [3, 0, 3]


@pytest.mark.parametrize(("declaration", "again"), [("", 120), ("    version = '1'\n", 0)])
def test_a_declared_version_keeps_results_across_upgrades_of_hlbench(
    run, plugin_file, calls, monkeypatch, declaration, again
):
    plugin_file(RELIABLE.replace("class Mine:\n", f"class Mine:\n{declaration}"))
    run("mine")
    calls()
    monkeypatch.setattr(sources, "_whole_package", lambda name: "a later release")
    run("mine")
    assert len(calls()) == again


def test_a_helper_named_like_a_hook_is_left_alone(run, plugin_file):
    helpers = "    def prepare(self, text): return text.lower()\n    def fingerprint(self, x): 1\n"
    plugin_file(RELIABLE.replace("class Mine:\n", f"class Mine:\n{helpers}"))
    assert "mine" in run("mine").stdout


@pytest.mark.parametrize("spec", ["mine:api_key=sk-h1dd3n", "mine:sk-h1dd3n", "mine:url=//x,oops"])
@pytest.mark.slow
def test_a_secret_is_never_stored_or_printed(cli, plugin_file, tmp_path, spec):
    source = """
    class Mine:
        def __init__(self, api_key: str = "sk-h1dd3n", url: str = "http://me:h1dd3n@localhost"):
            self.key = api_key
        def provenance(self):
            return hlbench.Provenance(facts={"model": f"by {self.key}"})
        def highlight(self, documents):
            hlbench.log.warning(f"using {self.key}")
            return [each.sentences[:1] for each in documents]
    """
    plugin = ["--plugin", plugin_file(source)]
    spec, code = (spec.replace("url", "api_key=sk-h1dd3n,url"), 2) if "oops" in spec else (spec, 0)
    printed = [
        cli("run", spec, *plugin, "--out", "out", "--html", "out/page.html", code=code).output,
        cli("leaderboard", "out/board", "--new", "--add", spec, *plugin, code=code).output,
        cli("plugins", "mine", *plugin).output,
    ]
    files = [path for path in tmp_path.glob("out/**/*") if path.is_file()]
    assert "h1dd3n" not in "".join([*printed, *map(str, files), *(x.read_text() for x in files)])


def test_a_new_key_keeps_the_results(run, plugin_file, calls):
    init = "    def __init__(self, api_key: str = '', max_tokens: int = 1): pass\n"
    plugin_file(RELIABLE.replace("class Mine:\n", f"class Mine:\n{init}"))
    assert "max_tokens=9" in run("mine:api_key=first-key,max_tokens=9").stdout
    run("mine:api_key=second-key,max_tokens=9")
    assert len(calls()) == 120


def test_arrays_that_print_alike_have_different_fingerprints():
    first = np.zeros(5000)
    second = first.copy()
    second[2500] = 1
    assert repr(first) == repr(second)
    assert hlbench.fingerprint(first) == hlbench.fingerprint(first.copy())
    others = [second, first.reshape(2, -1), first.astype(np.int64)]
    assert len(set(map(hlbench.fingerprint, [first, *others]))) == 4


def test_a_speed_is_given_only_for_work_that_was_done(plugin_file, towns):
    source = """
    import time
    class Mine:
        started = False
        def align(self, documents, abstracts):
            time.sleep(0.001 * len(documents) + (0 if self.started else 0.05))
            self.started = True
            return [[] for _ in documents]
    """
    report = hlbench.compare(
        "oracle-segment:aligner=mine,smoother={none|gap-fill}",
        plugins=plugin_file(source, "aligner"),
        dataset=towns(20),
    )
    aligned, reused = (row.evaluation.outputs.speed for row in report.rows)
    assert aligned.documents_per_second < 1000
    assert reused is None


@pytest.mark.parametrize(
    ("reading", "edited"),
    [
        ("len(list(Path('prompts').glob('*')))", "prompts/b.txt"),
        ("own_default()", "settings.txt"),
        ("remembering_helper.count()", "count.txt"),
    ],
    ids=["a folder's names", "settings that it wrote itself", "a helper that remembers"],
)
@pytest.mark.slow
def test_other_inputs_are_noticed(run, plugin_file, tmp_path, monkeypatch, reading, edited):
    source = f"""
    from pathlib import Path
    import remembering_helper
    def own_default():
        if not Path("settings.txt").exists():
            Path("settings.txt").write_text("1")
        return int(Path("settings.txt").read_text())
    class Mine:
        def highlight(self, documents):
            print("computing")
            return [each.sentences[: {reading}] for each in documents]
    """
    plugin_file(source)
    (tmp_path / "prompts").mkdir()
    for name in ("prompts/a.txt", "count.txt"):
        (tmp_path / name).write_text("1")
    (tmp_path / "remembering_helper.py").write_text(
        "from functools import cache\n@cache\ndef count(): return int(open('count.txt').read())"
    )
    monkeypatch.setattr(sys, "path", [*sys.path])
    before = run("mine")
    assert "computing" not in run("mine").stderr
    (tmp_path / edited).write_text("2")
    run("mine")  # the helper still has the old count, as it would in a notebook
    del sys.modules["remembering_helper"]
    assert run("mine").stdout != before.stdout
    del sys.modules["remembering_helper"]
    reads.by_module.clear()


@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK), reason="needs Linux's RAM disk")
def test_a_file_on_the_ram_disk_is_an_input():
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as file, reads.watching(noted := {}):
        Path(file.name).read_bytes()
        assert noted[file.name] == reads.digest_now(file.name)
    reads.by_module.clear()


def test_temporary_files_are_no_inputs(run, plugin_file, calls):
    temporary = (
        "with __import__('tempfile').TemporaryDirectory() as folder:\n"
        "            Path(folder, 'x').write_text(document.id), Path(folder, 'x').read_text()\n"
        "        return document."
    )
    plugin_file(RELIABLE.replace("return document.", temporary))
    run("mine", "--sample", 5)
    run("mine", "--sample", 6)
    assert len(calls()) == 6


def test_one_bad_span_keeps_the_results_before_it(run, plugin_file, calls):
    source = RELIABLE.replace("class Mine:\n", "class Mine:\n    documents_per_call = 120\n")
    plugin_file(
        source.replace("return document.", "return [(5, 2)] if document.id == 't9' else document.")
    )
    for expected in (10, 1):
        run("mine", code=1)
        assert len(calls()) == expected


def test_a_switch_named_like_a_secret_is_still_in_the_key(run, plugin_file, calls):
    init = "    def __init__(self, auth: bool = False): pass\n"
    plugin_file(RELIABLE.replace("class Mine:\n", f"class Mine:\n{init}"))
    run("mine", "mine:auth=true", "--sample", 3)
    assert len(calls()) == 6
