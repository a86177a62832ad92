"""Keep the workers busy with all of a run's tasks at once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from hlbench.errors import HlbenchError
from hlbench.plugins.blueprints import Blueprint
from hlbench.plugins.systems import System
from hlbench.scoring.scorer import Scorer
from hlbench.workflows.session import Session


@dataclass
class Spreader:
    """Has the workers put a system's results on every task into the cache, ahead of the run.

    The run then takes the tasks in order as always. So errors are ignored here: it meets them
    again, and reports each in its place.
    """

    plans: Sequence[tuple[Session, Sequence[System]]]
    """Each task's session and systems."""
    _done: set[str] = field(default_factory=set)

    def __call__(self, title: str) -> None:
        """Run the system of this title, and then its metrics, unless that has been done."""
        predictor = self.plans[0][0].predictor
        if not predictor.executor or len(self.plans) == 1 or title in self._done:
            return
        self._done.add(title)
        runs = [
            (session, scorer, system)
            for session, scorer in self._scorers
            for system in scorer.peers
            if system.title == title and isinstance(system.source, Blueprint)
        ]
        highlighters = (
            job
            for session, scorer, system in runs
            for job in scorer.highlighter_jobs(system, refuse_trained=session.on_test_task)
        )
        with suppress(HlbenchError):
            predictor.run_together(title, highlighters)
            by_task = [scorer.metric_jobs(system) for _, scorer, system in runs]
            # One metric at a time, since the workers either all have a GPU or none has.
            for jobs in zip(*by_task, strict=False):
                predictor.run_together(jobs[0].plugin.name, jobs)

    @cached_property
    def _scorers(self) -> list[tuple[Session, Scorer]]:
        """Those of the tasks whose data can be read."""
        scorers = []
        for session, systems in self.plans:
            with suppress(HlbenchError):
                scorers.append((session, session.scorer(systems)))
        return scorers
