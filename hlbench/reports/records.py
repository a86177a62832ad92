"""A report for programs and spreadsheets: JSON and CSV."""

import csv
import io
from dataclasses import asdict
from typing import Any

from hlbench.reports.markup import escape_formula
from hlbench.reports.results import Results
from hlbench.reports.rows import Row

FORMAT_VERSION = 1


def as_dict(results: Results) -> dict[str, Any]:
    """The report as plain values."""
    suite, corpus = results.suite, results.corpus
    return {
        "format": "hlbench-report",
        "version": FORMAT_VERSION,
        "signature": str(results.signature),
        "documents": len(corpus),
        "empty_articles": corpus.empty_documents,
        "empty_references": corpus.without_abstract,
        "several_references": corpus.with_several_references,
        "test": {"name": suite.test, "family": "all pairs of a reference"},
        "systems": [_system(row) for row in results.rows],
        "comparisons": [
            {"a": each.a, "b": each.b, "against": each.against, "metric": key[1], "part": key[2]}
            | asdict(each.result)
            for each in results.comparisons
            for key in [results.primary(each.against)]
        ],
        "failures": [
            {"name": name, "error": str(error)} for name, error in results.failures.items()
        ],
    }


def as_csv(results: Results) -> str:
    """A line for each system and reference, with every score."""
    keys = list(dict.fromkeys(key[1:] for key in results.rows[0].evaluation.scores))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    score_names = [escape_formula("_".join(key)) for key in keys]
    lengths = ["words", "spans", "empty"]
    writer.writerow(
        ["system", "against", "oracle", "trained_on", *score_names, *lengths, "beats", "signature"]
    )
    for reference in results.references:
        for row in results.rows:
            found, scores = row.evaluation, row.scores[reference]
            beaten = results.beaten_by(row.name, reference)
            values = [scores.get(measure, {}).get(part) for measure, part in keys]
            means = [
                "" if mean is None else f"{mean:.4f}" for mean in (*values, row.words, found.spans)
            ]
            names = map(escape_formula, (row.name, reference))
            marks = [str(found.oracle).lower(), len(found.trained_on)]
            beats = escape_formula(" | ".join(beaten))
            writer.writerow([*names, *marks, *means, found.empty, beats, results.signature])
    return text.getvalue()


def _system(row: Row) -> dict[str, Any]:
    found = row.evaluation
    return {
        "name": row.name,
        "spec": row.spec,
        "oracle": found.oracle,
        "trained_on": len(found.trained_on),
        "words": row.words,
        "spans": found.spans,
        "empty": found.empty,
        "scores": row.scores,
        "facts": found.facts,
        "counts": found.counts,
        "shares": found.shares,
    }
