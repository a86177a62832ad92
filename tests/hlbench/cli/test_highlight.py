import json
import textwrap

import hlbench

TEXT = "🎉 One two.\r\n\r\nThree <b>four</b>."


def test_marks_standard_input_and_keeps_its_text(cli):
    result = cli("highlight", "-", "--system", "lead:sentences=1", input=TEXT.encode("utf-8-sig"))
    assert result.stdout_bytes.decode() == "[[🎉 One two.]]\r\n\r\nThree <b>four</b>.\n"


def test_json_is_a_line_a_file_with_offsets_in_code_points(cli, tmp_path):
    (tmp_path / "a.txt").write_bytes(TEXT.encode())
    (tmp_path / "b.txt").write_bytes(b"")
    lines = cli("highlight", "a.txt", "b.txt", "--system", "lead", "--format", "json").stdout
    assert list(map(json.loads, lines.splitlines())) == [
        {"id": "a.txt", "spans": [[0, 10], [14, 32]]},
        {"id": "b.txt", "spans": []},
    ]


def test_refuses_other_encodings_and_oracles(cli, tmp_path):
    (tmp_path / "old.txt").write_bytes("café".encode("latin-1"))
    assert "old.txt" in cli("highlight", "old.txt", code=1).stderr
    assert "oracle" in cli("highlight", "-", "--system", "oracle-segment", code=2).stderr


def test_the_default_finds_the_same_words_in_wrapped_text_and_from_python(cli):
    text = hlbench.testing.awkward_examples()[0].document.text
    wrapped = textwrap.fill(text, 50)
    spans = json.loads(cli("highlight", "-", "--format", "json", input=wrapped).stdout)["spans"]
    assert (
        [wrapped[start:end].replace("\n", " ") for start, end in spans]
        == hlbench.highlight(text).texts
        != []
    )
