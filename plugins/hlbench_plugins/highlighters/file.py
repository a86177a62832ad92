"""The stored output of a system that ran elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import hlbench
from hlbench import Catalog, Document, Prediction, Provenance
from hlbench.files import read_predictions


@dataclass
class File:
    """Spans or summaries from a file: records by id, sentence labels, or one summary a line."""

    path: Annotated[Path, "JSON Lines, JSON, CSV, TSV, Parquet or plain text"]

    def prepare(self, catalog: Catalog) -> None:
        self._stored = read_predictions(self.path, catalog)

    def provenance(self) -> Provenance:
        return self._stored.provenance

    def highlight(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        return map(self._stored.prediction_for, documents)


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register("file", File)
