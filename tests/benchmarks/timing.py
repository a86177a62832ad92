"""Each measurement gets a process of its own, so that nothing is warm and its memory is its own."""

import os
import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import ClassVar, NamedTuple

_MAXRSS_A_MEGABYTE = 1 << (20 if sys.platform == "darwin" else 10)
_CPU_TIME = "HLBENCH_BENCHMARK_CPU_TIME"


def use_cpu_time():
    """Count CPU time from now on, in child processes too. Other programs disturb that less."""
    os.environ[_CPU_TIME] = "1"


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    result: object = None


@dataclass
class Row:
    HEADER: ClassVar = (
        "| stage | input | through | hlbench | peak memory | alternative | its time | ratio |\n"
        "| --- | --- | --- | --: | --: | --- | --: | --: |"
    )
    stage: str
    input: str
    through: str
    ours: Timing
    alternative: str = ""
    their_seconds: float | None = None

    def __str__(self):
        theirs = ["", ""]
        if self.their_seconds:
            ratio = self.their_seconds / self.ours.seconds
            theirs = [_seconds(self.their_seconds), f"{ratio:.{int(ratio < 20)}f}×"]
        ours = [_seconds(self.ours.seconds), f"{self.ours.megabytes:,.0f} MB"]
        cells = [self.stage, self.input, self.through, *ours, self.alternative, *theirs]
        return f"| {' | '.join(cells)} |"


def _seconds(seconds):
    return f"{float(f'{seconds:.3g}'):,g} s"


def clocked(function, *arguments):
    """The seconds that a call takes, and its result."""
    clock = time.process_time if _CPU_TIME in os.environ else time.perf_counter
    started = clock()
    result = function(*arguments)
    return clock() - started, result


def in_fresh_process(job, *arguments):
    """The job's result, and the peak memory of its process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_peak, job, *arguments).result()


def _with_peak(job, *arguments):
    return job(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _MAXRSS_A_MEGABYTE


def python(job, *arguments):
    """The best run of a job that returns what `clocked` does."""

    def once():
        (seconds, result), megabytes = in_fresh_process(job, *arguments)
        return Timing(seconds, megabytes, result)

    return _best(once)


def command(*arguments, repeat=True, **environment):
    """The best run of an hlbench command, start-up included."""
    return _process(["-m", "hlbench", *map(str, arguments)], repeat, environment)


def script(job, folder):
    """The best run of a job as a program of its own, start-up and imports included."""
    source = f"import jobs, pathlib; jobs.{job.__name__}(pathlib.Path({str(folder)!r}))"
    return _process(["-c", source], True, {"PYTHONPATH": str(Path(__file__).parent)})


def _process(arguments, repeat, environment):
    def once():
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *arguments],
            stdout=subprocess.DEVNULL,
            env={**os.environ, **environment},
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        if status:
            raise RuntimeError(f"{arguments} failed")
        seconds = time.perf_counter() - started
        if _CPU_TIME in os.environ:
            seconds = usage.ru_utime + usage.ru_stime
        return Timing(seconds, usage.ru_maxrss / _MAXRSS_A_MEGABYTE)

    return _best(once) if repeat else once()


def _best(once):
    """Of three runs, or of one if it is long enough for noise not to matter."""
    first = once()
    runs = [first] if first.seconds > 3 else [first, once(), once()]
    return min(runs, key=lambda run: run.seconds)
