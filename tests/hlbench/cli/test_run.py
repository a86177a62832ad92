import csv
import io
import json
import subprocess
import sys

import pytest


@pytest.mark.slow
def test_the_default_run_needs_no_arguments_and_no_torch(tmp_path):
    script = (
        "import sys; from hlbench.cli import main; main(['run'], standalone_mode=False);"
        "assert 'torch' not in sys.modules"
    )
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert all(name in result.stdout for name in ("salience", "lead", "(oracle)", "hlbench:"))


def test_json_has_the_documented_shape(run_json):
    report = run_json(
        "random", "L=lead", "oracle-sentence", "--against", "abstract", "--against", "spans"
    )
    assert [(each["name"], each["oracle"]) for each in report["systems"]] == [
        ("random", False),
        ("L", False),
        ("oracle-sentence", True),
    ]
    scores = report["systems"][1]["scores"]
    assert list(scores["abstract"]) == ["rouge1", "rouge2", "rougeL", "rougeLsum"]
    assert list(scores["spans"]["overlap"]) == ["precision", "recall", "f1"]
    assert len(report["comparisons"]) == 6
    first = report["comparisons"][0]
    assert (first["a"], first["b"], first["metric"]) == ("random", "L", "rouge2")
    random_f1, lead_f1 = (
        each["scores"]["abstract"]["rouge2"]["f1"] for each in report["systems"][:2]
    )
    assert first["difference"] == pytest.approx(random_f1 - lead_f1)
    assert first["wins"] + first["ties"] + first["losses"] == report["documents"]


def test_the_table_ranks_oracles_apart_and_shows_who_beats_whom(cli, towns):
    systems = [
        "O=oracle-segment",
        "One=lead:sentences=1",
        "Two=lead:sentences=2",
        "Too=lead:sentences=2",
    ]
    rows = cli("run", *systems, "--dataset", towns(12)).stdout.splitlines()[4:8]
    assert [row.split()[:2] for row in rows] == [
        ["1", "Two"],
        ["2", "Too"],
        ["3", "One"],
        ["O1", "O"],
    ]
    assert [row.split()[-1] for row in rows] == ["3", "3", "0", "1-3"]


def test_a_system_can_be_the_reference(run_json):
    report = run_json("lead", "random", "lexrank", "--against", "Gold=lead", "--primary", "overlap")
    assert report["systems"][0]["scores"]["Gold"]["overlap"]["f1"] == 100
    (test,) = report["comparisons"]  # lead isn't ranked against itself
    assert (test["a"], test["b"], test["metric"]) == ("random", "lexrank", "overlap")


def test_the_rouge_score_package_gives_the_same_table(cli):
    ours = cli("run", "lead", "random", "--rouge", "rouge-score").stdout.splitlines()
    theirs = cli("run", "lead", "random", "--metric", "rouge-package").stdout.splitlines()
    assert ours[:-1] == theirs[:-1]
    assert "rouge:rouge-package" in theirs[-1]


def test_empty_documents_references_and_predictions_are_counted(run_json, cli, write_jsonl):
    records = [
        {"id": "a", "article": "Dams burst.", "abstract": "Dams burst."},
        {"id": "b", "article": None, "abstract": "Lost."},
        {"id": "c", "article": "Rain.", "abstract": ""},
    ]
    options = ["lead", "--dataset", write_jsonl("d.jsonl", records)]
    report = run_json(*options)
    assert (report["documents"], report["empty_articles"], report["empty_references"]) == (3, 1, 1)
    assert report["systems"][0]["empty"] == 1
    assert report["systems"][0]["scores"]["abstract"]["rouge1"]["f1"] == 50
    assert "an empty article: 1" in cli("run", *options).stdout


def test_a_suite_is_the_same_as_its_options_and_finds_its_files(cli, towns, tmp_path):
    data = towns(9, "study/towns.jsonl")
    suite = 'dataset = "towns.jsonl"\r\nMax-Words = 20\r\nsystems = ["lead", "random"]\r\n'
    (tmp_path / "study/suite.toml").write_text(suite, encoding="utf-8-sig")
    options = ["--dataset", data, "--max-words", 20, "--seed", 2]
    expected = cli("run", "lead", "random", *options).stdout
    assert cli("run", "--suite", "study/suite.toml", "--seed", 2).stdout == expected


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        ("system = []", "Did you mean 'systems'"),
        ("plugins = ['x.py']", "no setting"),
        ("= 1", "TOML"),
        ("version = 2", "Upgrade"),
    ],
)
def test_a_wrong_suite_is_named(cli, tmp_path, suite, message):
    (tmp_path / "s.toml").write_text(suite)
    error = cli("run", "--suite", "s.toml", code=1).stderr
    assert "s.toml" in error
    assert message in error


@pytest.mark.parametrize(
    "arguments",
    [
        ["lead", "lead"],
        ["spans=lead"],
        ["nope"],
        ["lead", "--primary", "rouge3"],
        ["--sample", "0"],
    ],
)
def test_usage_errors_exit_with_2(cli, arguments):
    assert cli("run", *arguments, code=2).stdout == ""


def test_the_budget_reaches_every_system_that_takes_one(run_json):
    lead, own = run_json("lead", "lead:budget=5", "--budget", 20)["systems"]
    assert (lead["words"], own["words"]) == (20, 5)


def test_out_saves_scores_whose_mean_is_the_tables(cli, tmp_path):
    (row,) = csv.DictReader(
        io.StringIO(cli("run", "lead", "--out", "out", "--format", "csv").stdout)
    )
    scores = [json.loads(line)["rouge2_f1"] for line in (tmp_path / "out/scores.jsonl").open()]
    assert float(row["rouge2_f1"]) == pytest.approx(sum(scores) / len(scores), abs=1e-4)
    cli("run", "lead", "--out", "out")


@pytest.mark.parametrize(
    "name", ["report.json", "scores.jsonl", "predictions/lead.jsonl", "page.html"]
)
def test_a_users_file_is_never_overwritten(cli, tmp_path, name):
    (path := tmp_path / "out" / name).parent.mkdir(parents=True)
    path.write_text('{"id": 1, "summary": "mine"}')
    assert name in cli("run", "lead", "--out", "out", "--html", "out/page.html", code=1).stderr
    assert path.read_text() == '{"id": 1, "summary": "mine"}'


def test_a_reference_without_the_primary_score_is_ranked_by_rouge_2(run_json):
    report = run_json(
        "random", "lead", "--against", "abstract", "--against", "spans", "--primary", "overlap"
    )
    assert [each["metric"] for each in report["comparisons"]] == ["rouge2", "overlap"]


def test_labels_of_cut_documents_are_no_gold_for_whole_ones(cli):
    cli("label", "--max-words", 60, "--out", "cut.jsonl")
    cli("label", "file:cut.jsonl", "--out", "copy.jsonl")
    assert "made with --max-words 60" in cli("run", "file:copy.jsonl").stdout
    assert "--max-words 60" in cli("run", "lead", "--against", "file:copy.jsonl", code=1).stderr
    assert (
        "--max-words 60"
        in cli("leaderboard", "b", "--new", "--add", "file:copy.jsonl", code=1).stderr
    )


@pytest.mark.parametrize("columns", [["bart_summary"], ["article", "bart"]])
def test_a_summary_that_may_be_the_reference_is_not_scored(cli, towns, write_jsonl, columns):
    write_jsonl("p.jsonl", [{"id": "t0", **dict.fromkeys(["summary", *columns], "Some words.")}])
    assert "column=" in cli("run", "file:p.jsonl", "--dataset", towns(1), code=1).stderr


def test_lines_are_not_joined_when_ids_are_listed_in_another_order(cli, towns, tmp_path):
    (tmp_path / "ids.txt").write_text("t1\nt0\n")
    (tmp_path / "lines.txt").write_text("Town 1.\nTown 0.\n")
    result = cli("run", "file:lines.txt", "--dataset", towns(2), "--ids", "ids.txt", code=1)
    assert "another order" in result.stderr


def test_paths_on_the_command_line_do_not_start_at_the_suite(cli, tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/suite.toml").write_text('systems = ["lead"]')
    cli("label", "lead", "--out", "gold.jsonl")
    assert (
        "100.00" in cli("run", "--suite", "study/suite.toml", "--against", "file:gold.jsonl").stdout
    )


@pytest.mark.parametrize(
    ("given", "advised"),
    [("out.jsonl", "file:out.jsonl"), ("Mine=runs/out.jsonl", "Mine=file:runs/out.jsonl")],
)
def test_a_bare_path_gets_the_spec_that_scores_it(cli, write_jsonl, given, advised):
    write_jsonl(given.removeprefix("Mine="), [])
    assert cli("run", given, code=2).stderr.endswith(f"write {advised}\n")


def test_a_row_without_the_primary_score_has_no_rank(cli, towns):
    options = ["--dataset", towns(3), "--metric", "overlap", "--primary", "overlap"]
    rows = cli("run", "lead", "random", *options).stdout.splitlines()[4:6]
    assert [row.split()[:2] for row in rows] == [["–", "lead"], ["–", "random"]]
