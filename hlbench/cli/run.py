"""`hlbench run`"""

from pathlib import Path
from typing import Any

import click

from hlbench.cli import options
from hlbench.support.choices import PROFILES, TESTS


@click.command()
@click.argument("systems", nargs=-1, metavar="[SYSTEM]...")
@options.data_options
@options.length_options
@click.option(
    "--against", multiple=True, help="abstract (the default), spans or a system. Repeatable."
)
@click.option(
    "--rouge",
    type=click.Choice(PROFILES),
    help="How text becomes tokens; default unicode.",
)
@click.option("--stem/--no-stem", default=None, help="Stem words for ROUGE; on by default.")
@click.option("--metric", "metrics", multiple=True, help="Add a metric, such as shape. Repeatable.")
@click.option("--primary", metavar="SCORE", help="What to rank and test by; default rouge2.")
@click.option("--test", type=click.Choice(TESTS), help="The paired test.")
@click.option("--baseline", metavar="ROW", help="Test the other rows against this one only.")
@click.option(
    "--average", metavar="OPTION", help="Join rows that differ only in this option, such as seed."
)
@click.option("--by", metavar="COLUMN", help="Repeat the table for each value, or by length.")
@click.option("--draws", type=int, help="For tests and intervals: 10,000 (the default) or more.")
@click.option(
    "--format", type=click.Choice(["table", "markdown", "latex", "csv", "json"]), default="table"
)
@click.option("--precision-recall", is_flag=True, help="Show precision and recall beside F1.")
@click.option("--html", type=options.OUT_FILE, help="Write a self-contained report page.")
@click.option("--out", type=options.OUT_FOLDER, help="Save predictions, scores and figures.")
@options.execution_options
def run(
    systems: tuple[str, ...],
    format: str,
    precision_recall: bool,
    html: Path | None,
    out: Path | None,
    **shared: Any,
) -> None:
    """Compare systems, with significance tests.

    A SYSTEM is name, name:option=value,... or Label=name:...; `hlbench plugins` lists the names.
    With none, a default set is compared.
    """
    from hlbench.reports.page import MARK
    from hlbench.reports.saving import check_folder, check_replaceable
    from hlbench.support.atomic import write_atomically
    from hlbench.support.messages import without_controls
    from hlbench.workflows import comparing

    if html:
        check_replaceable(html, MARK)
        if out and html.suffix in (".json", ".jsonl", ".svg"):
            raise click.BadParameter("--out writes such files. Give the page a name in .html.")
    failure, given = None, comparing.listed(systems)
    with options.session_of(shared, several_tasks=True) as session:
        if out:
            for each in session.tasks.values() or [session]:
                planned = comparing.plan_systems(each, given)
                titles = [system.title for system in planned]
                check_folder(out, titles, each.inputs(planned), *each.suite.task)
        try:
            report = comparing.run(session, given)
        except comparing.IncompleteRunError as error:
            if error.report is None:
                raise
            report, failure = error.report, error
    click.echo(without_controls(report.render(format, precision_recall=precision_recall)), nl=False)
    if out:
        report.save(out)
    if html:
        write_atomically(html, report.render("html", precision_recall=precision_recall))
    if failure:
        raise failure
