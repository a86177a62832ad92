import subprocess
import sys

HEADER = "from hlbench.compiled import compiled\n"


def test_an_edit_to_a_called_function_is_compiled_anew(tmp_path):
    caller = "from inner import inner\n@compiled\ndef outer(): return inner()\nprint(outer())"
    (tmp_path / "outer.py").write_text(HEADER + caller)
    for value in (1, 2):
        (tmp_path / "inner.py").write_text(f"{HEADER}@compiled\ndef inner(): return {value}")
        assert int(subprocess.check_output([sys.executable, "-B", tmp_path / "outer.py"])) == value
