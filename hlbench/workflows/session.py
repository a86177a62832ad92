"""What every command shares: the plugins, the cache, the workers and the chosen documents."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from hlbench.corpus.selection import Selection, select
from hlbench.corpus.tasks import find_tasks, task_suite
from hlbench.errors import UsageError
from hlbench.plugins.blueprints import Resolver
from hlbench.plugins.registry import RESERVED_NAMES, Registry
from hlbench.plugins.specs import parse_spec
from hlbench.plugins.systems import System, systems_of
from hlbench.predicting.executors import Executor, ProcessExecutor, RayExecutor
from hlbench.predicting.predictor import Predictor
from hlbench.scoring.scorer import Scorer
from hlbench.suite import Suite
from hlbench.support.cache import open_cache
from hlbench.workflows.objects import Objects

_SHARED_SETTINGS = ("seed", "budget", "share", "unit", "stem")


@dataclass(frozen=True)
class Execution:
    """How a suite is run. The fields are options of `hlbench run`, and no part of a suite."""

    device: str = "auto"
    cache: bool = True
    jobs: int | None = None
    executor: Literal["local", "ray"] = "local"
    plugins: Sequence[str | Path] | Path = ()


@dataclass
class Session:
    """A suite that is ready to run. Open one with `open_session`."""

    suite: Suite
    execution: Execution
    registry: Registry
    predictor: Predictor
    default_split: str = "test"
    objects: Objects = field(default_factory=Objects)

    @cached_property
    def resolver(self) -> Resolver:
        """Hands the run's settings to the plugins that have options of the same names."""
        shared = {name: getattr(self.suite, name) for name in _SHARED_SETTINGS}
        task = self.suite.task[0] if len(self.suite.task) == 1 else None
        return Resolver(self.registry, shared | {"device": self.execution.device}, task=task)

    @cached_property
    def tasks(self) -> dict[str, "Session"]:
        """A session for each of the suite's tasks."""
        return {
            name: replace(self, suite=task_suite(self.suite.changed(task=name), task))
            for name, task in find_tasks(self.registry.tasks, self.suite.task).items()
        }

    def on_one_dataset(self) -> "Session":
        """This session, or that of its one task."""
        if len(self.tasks) > 1:
            raise UsageError(f"give one task here, such as --task {next(iter(self.tasks))}.")
        self.check_no_dataset()
        return next(iter(self.tasks.values()), self)

    def check_no_dataset(self) -> None:
        """Refuse a dataset beside tasks, since one of the two would be ignored."""
        if self.tasks and (self.suite.sets("dataset") or self.objects.records is not None):
            raise UsageError("a task has its own data. Give --task or --dataset, not both.")

    @cached_property
    def selection(self) -> Selection:
        """The documents, read when first needed so that usage errors come at once."""
        with self.predictor.cache.active():
            return select(
                self.suite,
                self.resolver,
                self.default_split,
                records=self.objects.records,
                ids=self.objects.ids,
            )

    @property
    def on_test_task(self) -> bool:
        """Whether it scores a task's test split, which no system may have been trained on."""
        return bool(self.suite.task) and self.selection.split == "test"

    def systems(self, texts: Sequence[str], folder: str = ".") -> list[System]:
        """The rows that the specs make. Their relative paths start in `folder`."""
        return systems_of(replace(self.resolver, folder=Path(folder)), texts)

    def system(self, text: str, folder: str = ".") -> System:
        """The one row that a spec makes."""
        parse_spec(text)  # refuses a sweep
        return self.systems([text], folder)[0]

    def scorer(self, peers: Sequence[System] = ()) -> Scorer:
        """Runs and scores systems on the documents. `against` may name the peers."""
        return Scorer(
            self.suite, self.selection, self.resolver, self.predictor, peers, self.objects.metrics
        )

    def inputs(self, systems: Sequence[System] = ()) -> list[Path]:
        """The files and folders that a run of these systems reads."""
        suite = self.suite
        against = [text for text in suite.against if text not in RESERVED_NAMES]
        named = {system.title for system in systems}
        references = self.systems(
            [text for text in against if text not in named], suite.folder_of("against")
        )
        paths = [path for system in (*systems, *references) for path in system.paths()]
        paths += self.selection.inputs
        return [path.absolute() for path in paths]


def configure(file: str | Path | None, settings: Mapping[str, Any]) -> tuple[Suite, Execution]:
    """Lay settings over a suite file, and part them from those that only say how to run."""
    how = {each.name for each in fields(Execution)}
    suite = Suite.read(Path(file)) if file else Suite()
    return (
        suite.overridden(**{key: value for key, value in settings.items() if key not in how}),
        Execution(**{key: value for key, value in settings.items() if key in how}),
    )


@contextmanager
def open_session(
    suite: Suite, execution: Execution, default_split: str = "test"
) -> Iterator[Session]:
    """Load the plugins and start the workers, for as long as the block lasts."""
    listed = [execution.plugins] if isinstance(execution.plugins, str | Path) else execution.plugins
    files = tuple(Path(file).absolute() for file in listed)
    registry = Registry(files)
    registry.warn_of_problems()
    with ExitStack() as stack:
        cache = stack.enter_context(open_cache(execution.cache))
        executor = _executor(execution)
        if executor:
            stack.enter_context(closing(executor))
        predictor = Predictor(cache, executor, files)
        yield Session(suite, execution, registry, predictor, default_split)


def _executor(execution: Execution) -> Executor | None:
    if execution.executor == "ray":
        return RayExecutor(execution.jobs)
    if execution.executor != "local":
        raise UsageError(f"the executor is local or ray, not '{execution.executor}'.")
    return ProcessExecutor(execution.jobs) if execution.jobs and execution.jobs > 1 else None
