"""Lay a report out as tables and notes, whatever they are then written in."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from hlbench.reports.columns import (
    DIFFERENCE_HEADERS,
    TESTS,
    difference_cells,
    score_columns,
    score_name,
    stated,
)
from hlbench.reports.markup import Block, Table
from hlbench.reports.results import Results
from hlbench.reports.rows import ALPHA, Comparison, Group, Row

Rank = tuple[str, int]
_PREFIXES: dict[Group, str] = {"system": "", "trained on these documents": "T", "oracle": "O"}


def blocks(results: Results, *, precision_recall: bool = False) -> Iterator[Block]:
    """For each reference a ranking and the tests of neighbours, and then the notes."""
    for reference in results.references:
        ranks = ranking(results, reference)
        tested = {
            frozenset((each.a, each.b)): each
            for each in results.comparisons
            if each.against == reference
        }
        yield f"Against {reference}, on {results.signature.documents:,} documents"
        yield _scores_table(results, reference, ranks, precision_recall)
        if tested:
            primary = results.primary(reference)
            yield (
                f"Beats: the rows with a significantly lower {score_name(*primary[1:])} "
                f"(paired {TESTS[results.suite.test]}, p < {ALPHA} after Holm's correction "
                f"over all {len(tested)} pairs)."
            )
            yield from _neighbours_table(ranks, tested)
    yield from notes(results)
    yield str(results.signature)


def ranking(results: Results, reference: str) -> dict[str, Rank]:
    """The systems, best first within each group, with their group's prefix and their place."""
    primary = results.primary(reference)

    def score(row: Row) -> float:
        value = row.scores[reference][primary[1]][primary[2]]
        return -math.inf if value is None else value

    return {
        row.name: (prefix, place)
        for group, prefix in _PREFIXES.items()
        for place, row in enumerate(
            sorted((row for row in results.rows if row.group == group), key=score, reverse=True), 1
        )
    }


def notes(results: Results) -> Iterator[str]:
    """What a reader must know beside the scores."""
    corpus, against = results.corpus, results.references
    if any(row.group == "oracle" for row in results.rows):
        yield "An oracle has seen the abstracts, so it is ranked apart (O)."
    if "abstract" in against and (count := corpus.with_several_references):
        yield f"{count:,} documents have several references, and score their best for each metric."
    lacking = {
        "an empty article": corpus.empty_documents,
        "an empty reference, scored 0": corpus.without_abstract * ("abstract" in against),
        "no gold spans, scored 0": corpus.without_spans * ("spans" in against),
    }
    yield from (f"Documents with {what}: {count:,}." for what, count in lacking.items() if count)
    for row in results.rows:
        found = row.evaluation
        remarks = stated(found.facts, without=("unit", "checksum"))
        remarks += [f"{name}: {count:,}" for name, count in found.counts.items()]
        remarks += [f"{name}: {share:.1%}" for name, share in found.shares.items()]
        if found.max_words not in (None, results.signature.max_words):
            remarks.append(f"made with --max-words {found.max_words}")
        if found.trained_on:
            remarks.append(
                f"TRAINED ON {len(found.trained_on):,} of these documents, so ranked apart"
            )
        if remarks:
            yield f"{row.name} – {'; '.join(remarks)}."
    yield from (f"Not scored: {title}, which failed." for title in results.failures)


def marked_name(row: Row) -> str:
    """The row's name, with its group unless it is an ordinary system."""
    return row.name if row.group == "system" else f"{row.name} ({row.group})"


def _scores_table(
    results: Results,
    reference: str,
    ranks: Mapping[str, Rank],
    precision_recall: bool,
) -> Table:
    columns = score_columns(
        (row.scores[reference] for row in results.rows),
        precision_recall=precision_recall,
        primary=results.primary(reference)[1:],
    )
    cells = []
    for name, rank in ranks.items():
        row = results[name]
        beaten = sorted(ranks[other] for other in results.beaten_by(name, reference))
        lengths = [f"{row.words:.1f}", f"{row.evaluation.spans:.1f}", str(row.evaluation.empty)]
        scores = [column.cell(row.scores[reference]) for column in columns]
        cells.append([_ranges([rank]), marked_name(row), *scores, *lengths, _ranges(beaten)])
    headers = [
        "#",
        "system",
        *(column.header for column in columns),
        "words",
        "spans",
        "empty",
        "beats",
    ]
    return Table(headers, cells, text_columns=("system", "beats"))


def _neighbours_table(
    ranks: Mapping[str, Rank], tested: Mapping[frozenset[str], Comparison]
) -> Iterator[Table]:
    cells = [
        [f"{_ranges([ranks[a]])} vs {_ranges([ranks[b]])}", *difference_cells(test.seen_from(a))]
        for a, b in pairwise(ranks)
        if (test := tested.get(frozenset((a, b))))
        and (ranks[a][0] == ranks[b][0] or len(ranks) == 2)
    ]
    if cells:
        yield Table(["rows", *DIFFERENCE_HEADERS], cells, text_columns=("rows",))


def _ranges(ranks: Sequence[Rank]) -> str:
    """Such as "1, 3-5, O2"."""
    written = []
    for _, members in groupby(
        enumerate(ranks), key=lambda item: (item[1][0], item[1][1] - item[0])
    ):
        run = [f"{prefix}{place}" for _, (prefix, place) in members]
        written.append(run[0] if len(run) == 1 else f"{run[0]}-{run[-1]}")
    return ", ".join(written)
