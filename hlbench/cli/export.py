"""`hlbench export`"""

import sys
from pathlib import Path
from typing import Any

import click

from hlbench.cli import options


@click.command()
@click.option("--out", type=options.OUT_FILE, help="A .jsonl or .parquet file; default stdout.")
@options.data_options
@options.plugin_options
def export(out: Path | None, **shared: Any) -> None:
    """Write documents, without abstracts, for a system that runs elsewhere.

    Score its answers with `hlbench run file:path=FILE` and the same data options.
    """
    from hlbench.files import DOCUMENTS, check_output, document_records, write_documents

    if out:
        check_output(out, DOCUMENTS)
    with options.session_of(shared) as session:
        documents = session.selection.corpus.documents()
    if out:
        write_documents(out, documents)
    else:
        sys.stdout.buffer.writelines(document_records(documents))
