"""The self-contained page that `hlbench run --html` writes."""

import json
from collections.abc import Iterator
from importlib.resources import files
from string import Template

from hlbench.reports import layout, markup, plots
from hlbench.reports.columns import score_name
from hlbench.reports.page.data import page_data
from hlbench.reports.results import Results

MARK = '<meta name="generator" content="hlbench">'


def report_page(results: Results, *, precision_recall: bool = False) -> str:
    """The page. It loads nothing, and its script puts users' text only into text nodes."""
    assets = {
        name: files(__name__).joinpath(f"page.{name}").read_text("utf-8")
        for name in ("html", "css", "js")
    }
    return Template(assets["html"]).substitute(
        mark=MARK,
        style=assets["css"],
        script=assets["js"],
        tables=markup.as_html(layout.blocks(results, precision_recall=precision_recall)),
        plots="\n".join(_length_plots(results)),
        data=json.dumps(page_data(results), ensure_ascii=False).replace("<", "\\u003c"),
    )


def _length_plots(results: Results) -> Iterator[str]:
    for reference, measure, part in map(results.primary, results.references):
        points = [
            plots.Point(row.name, row.group, row.words, score)
            for row in results.rows
            if (score := row.scores[reference][measure][part]) is not None
        ]
        if points:
            title = f"{score_name(measure, part)} against {reference}"
            yield plots.scatter(points, "words a document", title)
