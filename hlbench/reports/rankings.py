"""Ranked tables of scores, before they are written as text or LaTeX."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from statistics import fmean, stdev

import numpy as np

from hlbench.reports.columns import NOT_APPLICABLE, interval_cell, score_columns
from hlbench.scoring.evaluation import Score
from hlbench.scoring.results import Results
from hlbench.scoring.standings import PEOPLE_LEAGUE, Standings
from hlbench.scoring.task_results import TaskResults

Rank = tuple[str, int]
PREFIXES = {"system": "", "trained on these documents": "T", "oracle": "O"}
"""The leagues in the order shown, with what stands before their places."""


@dataclass(frozen=True)
class Cell:
    """One row's score."""

    value: float | None
    deviation: float | None = None
    """Between the runs that it is the mean of."""
    change: int = 0
    """1 if it is significantly above the baseline, and -1 if below."""
    best: bool = False

    def __str__(self) -> str:
        if self.value is None:
            return NOT_APPLICABLE
        spread = "" if self.deviation is None else f" ± {self.deviation:.2f}"
        return f"{self.value:z.2f}{spread}{['', ' ↑', ' ↓'][self.change]}"


@dataclass(frozen=True)
class Line:
    """One row of a table."""

    name: str
    league: str
    place: str
    cells: dict[str, Cell]
    extras: dict[str, str]
    beats: str

    @property
    def label(self) -> str:
        """The name, with the league unless it is an ordinary system."""
        return marked_name(self.name, self.league)


@dataclass(frozen=True)
class Ranking:
    """A table, with the standings that order it."""

    title: str
    lines: Sequence[Line]
    standings: Standings | None
    primary: str = ""
    """The header of the column that orders it."""


def marked_name(name: str, league: str) -> str:
    """A row's name, with its league where that isn't plain."""
    return name if league in ("system", PEOPLE_LEAGUE) else f"{name} ({league})"


def rankings(results: Results, *, precision_recall: bool = False) -> Iterator[Ranking]:
    """A table for each reference, and the same again for each subset."""
    subsets = {f"{results.suite.by} {name}, a": each for name, each in results.subsets.items()}
    for start, each in {"A": results, **subsets}.items():
        for reference in each.references:
            total = len(each.corpus)
            scored = total - reference.lacking(each.corpus)
            count = f"{total:,}" if scored == total else f"{scored:,} of {total:,}"
            title = f"{start}gainst {reference.name}, on {count} document{'s' * (total > 1)}"
            yield _ranking(title, each, each.standings[reference.name], precision_recall)


def task_ranking(results: TaskResults[Results]) -> Ranking:
    """A column for each task, and one for the overall score."""
    overall, tasks = results.overall, results.standings
    leagues = {each.name: each.league for part in tasks.values() for each in part.entrants}
    ranks = ranks_of(overall) if overall else {}
    lines = []
    for name in sorted({**ranks, **leagues}, key=lambda name: leagues[name] == PEOPLE_LEAGUE):
        cells = {task: _cell(part, name, part.primary) for task, part in tasks.items()}
        extras, beats = {}, ""
        if overall:
            cells["overall"] = _cell(overall, name, overall.primary)
            interval = overall.intervals.get(name)
            extras["95% interval"] = interval_cell(interval) if interval else NOT_APPLICABLE
            beats = ranges([ranks[other] for other in overall.beaten_by(name)] if ranks else [])
        place = ranges([ranks[name]]) if name in ranks else ""
        league = overall[name].league if overall and name in ranks else leagues[name]
        lines.append(Line(name, league, place, cells, extras, beats))
    lower = {task: part.primary in part.lower_is_better for task, part in tasks.items()}
    lower["overall"] = any(lower.values())
    documents = sum(len(each.corpus) for each in results.tasks.values())
    title = f"On {len(tasks)} tasks, with {documents:,} documents"
    return Ranking(title, _with_best(lines, lower), overall, "overall")


def further_rankings(
    results: TaskResults[Results], *, precision_recall: bool = False
) -> Iterator[Ranking]:
    """What the table over the tasks leaves out: each task's subsets and further references."""
    for task, each in results.tasks.items():
        for ranking in islice(rankings(each, precision_recall=precision_recall), 1, None):
            yield replace(ranking, title=f"{task}: {ranking.title}")


def ranks_of(standings: Standings) -> dict[str, Rank]:
    """The rows, best first within each league, with their league's prefix and their place."""
    return {
        name: (prefix, place)
        for league, prefix in PREFIXES.items()
        for place, name in enumerate(standings.ranked(league), 1)
    }


def ranges(ranks: Sequence[Rank]) -> str:
    """Such as "1, 3-5, O2"."""
    written = []
    numbered = enumerate(sorted(ranks))
    for _, members in groupby(numbered, key=lambda item: (item[1][0], item[1][1] - item[0])):
        run = [f"{prefix}{place}" for _, (prefix, place) in members]
        written.append(run[0] if len(run) == 1 else f"{run[0]}-{run[-1]}")
    return ", ".join(written)


def _ranking(title: str, results: Results, standings: Standings, precision_recall: bool) -> Ranking:
    rows = {name: results[name] for name in standings.names}
    columns = score_columns(
        (row.scores[standings.reference] for row in rows.values()),
        precision_recall=precision_recall,
        primary=standings.primary,
    )
    ranks = ranks_of(standings)
    lines = []
    for name in (*ranks, *standings.ranked(PEOPLE_LEAGUE)):
        row, found = rows[name], rows[name].evaluation
        cells = {column.header: _cell(standings, name, column.score) for column in columns}
        empty = NOT_APPLICABLE if row.league == PEOPLE_LEAGUE else str(found.empty)
        extras = {"words": f"{row.words:.1f}", "spans": f"{found.spans:.1f}", "empty": empty}
        place = ranges([ranks[name]]) if name in ranks else ""
        if standings.mean(name) is None:
            place = NOT_APPLICABLE
        beats = ranges([ranks[other] for other in standings.beaten_by(name)])
        lines.append(Line(name, row.league, place, cells, extras, beats))
    lower = {column.header: column.score in standings.lower_is_better for column in columns}
    primary = next((each.header for each in columns if each.score == standings.primary), "")
    return Ranking(title, _with_best(lines, lower), standings, primary)


def _cell(standings: Standings, name: str, score: Score) -> Cell:
    if name not in standings.names or score not in standings[name].scores:
        return Cell(None)
    runs = [standings.mean_of(run) for run in np.atleast_2d(standings[name].scores[score])]
    known = [run for run in runs if run is not None]
    if len(known) < len(runs):
        return Cell(None)
    baseline = standings.suite.baseline
    test = standings.comparison(name, baseline, score) if baseline else None
    change = np.sign(test.seen_from(name).difference) if test and test.significant else 0
    return Cell(fmean(known), stdev(known) if len(known) > 1 else None, int(change))


def _with_best(lines: Sequence[Line], lower_is_better: dict[str, bool]) -> list[Line]:
    """Marks the best ordinary system in each column, as far as the printed digits tell."""
    systems = [line for line in lines if line.league == "system"]
    for header in systems[0].cells if systems else ():
        shown = {
            line.name: round(value, 2)
            for line in systems
            if (value := line.cells[header].value) is not None
        }
        best = (min if lower_is_better[header] else max)(shown.values(), default=None)
        for line in systems:
            if best is not None and shown.get(line.name) == best:
                line.cells[header] = replace(line.cells[header], best=True)
    return list(lines)
