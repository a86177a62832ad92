import os
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest


@pytest.fixture
def shell(tmp_path):
    """Runs bash in an empty folder, in an environment that sees our packages but has its own."""
    if os.name == "nt":
        pytest.skip("needs bash")
    home, work = tmp_path / "environment", tmp_path / "work"
    venv.create(home, symlinks=True)
    work.mkdir()
    own = Path(sysconfig.get_path("purelib", vars={"base": str(home)}))
    (own / "outer.pth").write_text(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")
    for name in ("hlbench", "pip", "pytest"):
        (script := home / "bin" / name).write_text(
            f'#!/bin/sh\nexec {home}/bin/python -m {name} "$@"'
        )
        script.chmod(0o755)
    environment = {
        "PATH": os.pathsep.join(
            [str(home / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
        ),
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this as "isolation: no"
        "HF_HUB_OFFLINE": "1",
    }

    def run(script):
        command = ["bash", "-euo", "pipefail", "-c", script]
        result = subprocess.run(
            command, cwd=work, env=os.environ | environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    run.folder = work
    return run
