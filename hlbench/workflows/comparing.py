"""Compare systems: the Python side of `hlbench run`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from hlbench.corpus.subsets import subsets_by
from hlbench.errors import HlbenchError, UsageError, suggestion
from hlbench.plugins.systems import System, check_titles
from hlbench.reports.report import Report, TaskReport
from hlbench.scoring.people import PEOPLE
from hlbench.scoring.rows import Row
from hlbench.scoring.standings import primary_score
from hlbench.support.garbage import rare_collections
from hlbench.support.secrets import redact
from hlbench.workflows.averaging import mean_row, runs_by_row
from hlbench.workflows.objects import Objects, as_highlighter, names_of
from hlbench.workflows.session import Session, configure, open_session
from hlbench.workflows.spreading import Spreader

Systems: TypeAlias = str | Iterable[object] | Mapping[str, object]
Given: TypeAlias = Sequence[tuple[str | None, object]]
"""Systems with the names of their rows. A spec that has no name gives its rows their own."""

DEFAULT_SYSTEMS = ("salience", "lead", "lexrank", "random", "oracle-sentence", "oracle-segment")
PEOPLE_SYSTEMS = ("marker", "salience", "bm25", "lead", "lexrank", "random")


class IncompleteRunError(HlbenchError):
    """Some systems or tasks failed. `report` holds the results of the others, if there are any."""

    def __init__(
        self, failures: Mapping[str, HlbenchError], report: Report | TaskReport | None
    ) -> None:
        super().__init__("\n".join(f"{title}: {error}" for title, error in failures.items()))
        self.__cause__ = next(iter(failures.values()))
        self.failures = failures
        self.report = report


def compare(systems: Systems = (), *, suite: str | Path | None = None, **settings: Any) -> Any:
    """Run the systems on a dataset, score them and test their differences.

    A system is a spec such as `"lead:sentences=2"`, a highlighter object, a function from a
    `Document` to its spans or text, or a list or dict of predictions. A mapping names the rows.

    The settings are the options of `hlbench run`, such as `dataset="cnndm"` or `cache=False`.
    `dataset` also takes records or a data frame, `ids` a list, and `metrics` functions.

    It gives a `Report`, or with `task=` a `TaskReport`.
    """
    objects = Objects.take_from(settings)
    with rare_collections(), open_session(*configure(suite, settings)) as session:
        return run(replace(session, objects=objects), listed(systems))


def run(session: Session, given: Given) -> Report | TaskReport:
    """Run the systems on the session's dataset, or on each of its tasks."""
    if not session.tasks:
        return _run_systems(session, plan_systems(session, given))
    session.check_no_dataset()
    plans = {task: plan_systems(each, given) for task, each in session.tasks.items()}
    spread = Spreader([(each, plans[task]) for task, each in session.tasks.items()])
    reports: dict[str, Report] = {}
    failed_tasks: dict[str, HlbenchError] = {}
    failures: dict[str, HlbenchError] = {}
    for task, each in session.tasks.items():
        try:
            reports[task] = _run_systems(each, plans[task], spread)
        except UsageError:
            raise
        except IncompleteRunError as error:
            failures |= {f"{title} on {task}": cause for title, cause in error.failures.items()}
            if isinstance(error.report, Report):
                reports[task] = error.report
            else:
                failed_tasks[task] = error
        except HlbenchError as error:
            failed_tasks[task] = failures[task] = error
    report = TaskReport(reports, failed_tasks)
    if failures:
        raise IncompleteRunError(failures, report if reports else None)
    return report


def listed(systems: Systems) -> Given:
    """The systems in one form, however the caller gave them."""
    if isinstance(systems, Mapping):
        return [(str(title), system) for title, system in systems.items()]
    several = isinstance(systems, Iterable) and not isinstance(systems, str)
    each_of = list(systems) if several else [systems]
    names = iter(names_of([each for each in each_of if not isinstance(each, str)]))
    return [(None if isinstance(each, str) else next(names), each) for each in each_of]


def plan_systems(session: Session, given: Given) -> list[System]:
    """The suite's systems and then those given, or else the default set."""
    suite = session.suite
    systems = session.systems(suite.systems, suite.folder_of("systems"))
    for title, system in given:
        if title is None:
            systems += session.systems([str(system)])
        else:
            systems.append(_named(session, title, system))
    check_titles(systems)
    on_people = suite.task and "abstract" not in suite.against
    return systems or session.systems(PEOPLE_SYSTEMS if on_people else DEFAULT_SYSTEMS)


def _run_systems(
    session: Session, systems: Sequence[System], before: Callable[[str], None] = lambda _: None
) -> Report:
    """Evaluate each system in turn. One that fails doesn't stop the others.

    `before` is told the title of each system that is about to run.
    """
    suite = session.suite
    planned = runs_by_row(systems, suite.average)
    if suite.baseline and suite.baseline not in planned:
        raise UsageError(
            f"--baseline names no row: '{suite.baseline}'. {suggestion(suite.baseline, planned)}"
        )
    scorer, corpus = session.scorer(systems), session.selection.corpus
    references, signature = scorer.references, scorer.signature
    divisions = subsets_by(corpus, suite.by) if suite.by else {}
    found: dict[str, Row] = {}
    failures: dict[str, HlbenchError] = {}
    for system in systems:
        before(system.title)
        try:
            evaluation = scorer.evaluate(system, refuse_trained=session.on_test_task)
        except HlbenchError as error:
            failures[system.title] = error
            continue
        primary_score(suite.primary, references[0].name, evaluation.scores)  # fail early
        found[system.title] = Row(system.title, system.spec, evaluation, written=system.written)
    rows = [
        mean_row(name, runs, found, suite.average)
        for name, runs in planned.items()
        if all(run.title in found for run in runs)
    ]
    if not rows:
        raise IncompleteRunError(failures, None)
    if PEOPLE not in planned and (people := scorer.people()):
        rows.append(Row(PEOPLE, "", people))
    report = Report(
        suite=suite,
        dataset=suite.task[0] if suite.task else redact(session.selection.name),
        signature=signature,
        corpus=corpus,
        references=references,
        rows=rows,
        failures=failures,
        divisions=divisions,
        inputs=session.inputs(systems),
    )
    if failures:
        raise IncompleteRunError(failures, report)
    return report


def _named(session: Session, title: str, system: object) -> System:
    if isinstance(system, str):
        return System(title, session.system(system).source)
    return System(title, as_highlighter(title, system))
