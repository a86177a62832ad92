import os
import sys

import pytest

import hlbench

MORTAL = """
import os
from pathlib import Path
class Mine:
    documents_per_call = 10
    def highlight(self, documents):
        folder = Path(__file__).parent
        if os.getpid() == {parent}:
            print("computing here")
        elif documents[0].id == "t20" and not (folder / "died").exists():
            (folder / "died").touch()
            os.kill(os.getpid(), 9)
        if documents[-1].id == "t99":
            raise ValueError("too far")
        return [document.sentences[int(document.id[1:]) % 3 :] for document in documents]
"""


@pytest.fixture(scope="module")
def ray_cluster():
    """A real cluster on this machine's loopback."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Ray then binds to loopback only
        ray = pytest.importorskip("ray", reason="needs the ray extra")
        ray.init(
            address="local",
            _node_ip_address="127.0.0.1",
            num_cpus=2,
            num_gpus=1,
            include_dashboard=False,
            object_store_memory=100 << 20,
            log_to_driver=False,
        )
        yield
        ray.shutdown()


@pytest.fixture(params=["local", "ray"])
def workers(request):
    if request.param == "ray":
        request.getfixturevalue("ray_cluster")
    return ["--executor", request.param, "--jobs", 2]


@pytest.mark.skipif(sys.platform == "win32", reason="kills with a signal")
def test_workers_give_the_local_results_and_survive_a_death(
    cli, plugin_file, towns, tmp_path, workers
):
    plugin = plugin_file(MORTAL.format(parent=os.getpid()))
    command = ["run", "mine", "oracle-segment", "--plugin", plugin, "--dataset", towns(60)]
    spread = cli(*command, *workers)
    assert (tmp_path / "died").exists()
    assert "computing here" not in spread.stderr
    assert spread.stdout == cli(*command, "--no-cache").stdout
    assert "computing here" not in cli(*command, "--no-stem").stderr  # the same cache
    towns(100)
    assert "mine failed on document 't99'" in cli(*command, *workers, code=1).stderr


def test_ray_gives_a_gpu_to_a_system_with_a_device_and_builds_it_once(
    ray_cluster, plugin_file, towns
):
    source = """
    import os
    class Mine:
        documents_per_call = 5
        def __init__(self, device: str = "auto"):
            self.calls = 0
        def highlight(self, documents):
            self.calls += 1
            has_gpu = os.environ.get("CUDA_VISIBLE_DEVICES") == "0"
            counts = {"on a GPU": int(has_gpu), "on a loaded model": int(self.calls > 1)}
            return [hlbench.Prediction((), counts=counts) for _ in documents]
    """
    report = hlbench.compare(
        "mine", plugins=[plugin_file(source)], dataset=towns(50), executor="ray"
    )
    counts = report["mine"].evaluation.counts
    assert counts["on a GPU"] == 50
    assert counts["on a loaded model"] >= 40


MEETING = """
import os, time
from pathlib import Path

def meet(stage, document):
    '''Whether the other task's only document is being worked on at the same time.'''
    if os.getpid() == {parent}:
        return 0
    Path(__file__).with_name(f"{{stage}}-{{document.id}}").touch(exist_ok=False)  # only once
    deadline = time.monotonic() + 60
    while len(list(Path(__file__).parent.glob(f"{{stage}}-*"))) < 2:
        if time.monotonic() > deadline:
            return 0
        time.sleep(0.01)
    return 1

class Mine:
    def highlight(self, documents):
        counts = {{"met": meet("highlighting", documents[0])}}
        return [hlbench.Prediction(each.sentences[:1], counts=counts) for each in documents]

class Picky:
    def highlight(self, documents):
        return [[(0, 5 if each.id == "north" else 999)] for each in documents]

class Met:
    def score(self, documents, predictions, references):
        return {{"met": {{"score": [meet("scoring", each) for each in documents]}}}}

class Town:
    def __init__(self, name: str):
        self.name = name
    def splits(self):
        return ["test"]
    def examples(self, split):
        document = hlbench.Document(self.name, f"The {{self.name}} woke early. Nobody minded.")
        yield hlbench.Example(document, (("A town woke early.",),))

@hlbench.hookimpl(specname="register_highlighters")
def register_highlighters_too(register):
    register("picky", Picky)

@hlbench.hookimpl
def register_metrics(register):
    register("met", Met)

@hlbench.hookimpl
def register_datasets(register):
    register("town", Town)

@hlbench.hookimpl
def register_tasks(register):
    facts = dict(group="abstracts", description="", documents=1, source="", terms="", citation="")
    for name in ("north", "south"):
        register(name, hlbench.Task(dataset=f"town:{{name}}", **facts))
"""


def test_tasks_and_their_metrics_run_at_the_same_time(cli, plugin_file, workers):
    plugin = plugin_file(MEETING.format(parent=os.getpid()))
    on_tasks = ["--task", "north", "--task", "south", "--plugin", plugin]
    report = hlbench.compare(
        "mine",
        task=["north", "south"],
        metrics="met",
        plugins=[plugin],
        executor=workers[1],
        jobs=2,
    )
    for task in ("north", "south"):
        evaluation = report[task]["mine"].evaluation
        assert evaluation.counts == {"met": 1}
        assert evaluation.scores["abstract", "met", "score"].tolist() == [1]

    command = ["run", "picky", "lead", "oracle-sentence", *on_tasks, "--no-cache"]
    spread, alone = cli(*command, *workers, code=1), cli(*command, code=1)
    assert "picky on south" in spread.stderr
    assert (spread.stdout, spread.stderr) == (alone.stdout, alone.stderr)
