import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and cases, which is not part of the repository."""
    folder = os.environ.get("HLBENCH_SHARED", "")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs real data: set HLBENCH_SHARED to its folder")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HLBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
