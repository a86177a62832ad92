"""Also a script, for the tests that need other processes: test_training.py OUT [KILL_AT]."""

import itertools
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from hlbench import DataError, HlbenchError, TrainingJob, checkpoints, neural
from hlbench.neural.resumption import State


def sums(sign=1):
    """Sequences whose target is twice their sum."""
    random = np.random.default_rng(0)
    rows = (random.normal(size=(n % 4 + 1, 1)) for n in range(96))
    return neural.Items({"x": row, "y": 2 * sign * row.sum()} for row in rows)


def squared_error(model, batch):
    with torch.autocast("cpu", enabled=False):
        return (model(batch["x"]).sum((1, 2)) - batch["y"]).square().mean()


def train(out, loss=squared_error, *, validation=None, dropout=0.0, **job):
    job = TrainingJob([], [], Path(out), **{"epochs": 6, "device": "cpu", **job})
    draft = checkpoints.begin(job, "sums", {})
    model, outcome = neural.fit(
        lambda: torch.nn.Sequential(torch.nn.Dropout(dropout), torch.nn.Linear(1, 1, bias=False)),
        loss,
        sums(),
        sums() if validation is None else validation,
        draft,
        neural.Recipe(0.15, 24, save_seconds=0 if dropout else 60),
    )
    neural.save_weights(draft, "model.safetensors", model)
    draft.finish({}, {}, outcome)
    return model[1].weight.item(), outcome


def stored(out):
    checkpoint = checkpoints.load(out, "sums")
    return checkpoint.arrays("model.safetensors")["1.weight"].item(), checkpoint.training["outcome"]


def logged(out, key):
    return [json.loads(line)[key] for line in (out / "metrics.jsonl").read_text().splitlines()]


def test_it_learns_the_same_from_the_same_seed(tmp_path):
    weight, outcome = train(tmp_path / "a")
    assert weight == pytest.approx(2, abs=0.02)
    assert outcome["epochs"] == 6
    assert len(logged(tmp_path / "a", "validation_loss")) == 8
    assert weight == train(tmp_path / "b")[0] != train(tmp_path / "c", seed=1)[0]


def test_it_stops_early_and_keeps_the_best(tmp_path):
    weight, outcome = train(tmp_path, validation=sums(-1))
    losses = logged(tmp_path, "validation_loss")
    assert outcome["stopped_early"]
    assert losses.index(min(losses)) == len(losses) - 4
    everything = sums(-1).batch(np.arange(96), torch.device("cpu"))
    assert squared_error(lambda x: weight * x, everything).item() == pytest.approx(min(losses))


def test_without_validation_it_keeps_the_last(tmp_path):
    _, outcome = train(tmp_path, validation=neural.Items([]))
    assert outcome["kept"]["step"] == outcome["steps"]


def test_a_budget_in_minutes_sets_the_length_and_the_schedule(tmp_path, monkeypatch):
    clock, rates, step = itertools.count(), [], torch.optim.AdamW.step
    monkeypatch.setattr("hlbench.neural.training.monotonic", lambda: next(clock))
    monkeypatch.setattr(
        torch.optim.AdamW,
        "step",
        lambda self: rates.append(self.param_groups[0]["lr"]) or step(self),
    )
    _, outcome = train(tmp_path, epochs=None, minutes=100 / 60, validation=neural.Items([]))
    assert outcome["steps"] == 100
    assert [rates[3], rates[6], rates[53]] == pytest.approx([0.075, 0.15, 0.075])


def test_splitting_for_memory_changes_nothing(tmp_path):
    def cramped(model, batch):
        if len(batch["y"]) > 3:
            raise torch.OutOfMemoryError
        return squared_error(model, batch)

    assert train(tmp_path / "a", cramped)[0] == pytest.approx(train(tmp_path / "b")[0], abs=1e-5)


def test_divergence_and_no_data_are_explained(tmp_path):
    with pytest.raises(HlbenchError, match="diverged"):
        train(tmp_path, lambda model, batch: squared_error(model, batch) * torch.nan)
    with pytest.raises(DataError, match="nothing to train on"):
        neural.fit(None, None, neural.Items([]), neural.Items([]), None, None)


def test_the_saved_state_leaves_out_frozen_weights(tmp_path):
    def state():
        model = torch.nn.Linear(1, 1)
        model.bias.requires_grad_(False)
        return State(model, torch.optim.AdamW([model.weight]))

    saved, restored = state(), state()
    saved.save(tmp_path / "state")
    restored.restore(tmp_path / "state")
    assert restored.model.weight == saved.model.weight
    assert restored.model.bias != saved.model.bias


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    killed = subprocess.run([sys.executable, __file__, tmp_path / "a", "40"], check=False)
    assert killed.returncode == -signal.SIGKILL
    seen = []
    resumed, _ = train(
        tmp_path / "a", lambda m, b: seen.append(b.spent) or squared_error(m, b), dropout=0.2
    )
    assert min(seen) > 0.3
    assert resumed == train(tmp_path / "b", dropout=0.2)[0]
    assert logged(tmp_path / "a", "loss") == logged(tmp_path / "b", "loss")
    assert not (tmp_path / "a" / "resume.safetensors").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_learn_what_one_does(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    subprocess.run(
        [sys.executable, *torchrun, f"--master-port={port}", __file__, tmp_path / "two"],
        env={**os.environ, "GLOO_SOCKET_IFNAME": "lo"},
        check=True,
        timeout=300,
    )
    weight, outcome = stored(tmp_path / "two")
    assert outcome["processes"] == 2
    assert weight == pytest.approx(train(tmp_path / "one")[0], abs=1e-5)
    assert logged(tmp_path / "two", "loss")[0] == pytest.approx(logged(tmp_path / "one", "loss")[0])


if __name__ == "__main__":
    steps = itertools.count()

    def mortal(model, batch):
        if model.training and [str(next(steps))] == sys.argv[2:]:
            os.kill(os.getpid(), signal.SIGKILL)
        return squared_error(model, batch)

    train(sys.argv[1], mortal, dropout=0.2 if sys.argv[2:] else 0)
