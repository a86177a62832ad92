"""Read a system's stored output, and join it to the documents of a run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hlbench.catalog import Catalog
from hlbench.documents import Document, Span
from hlbench.errors import DataError
from hlbench.files.columns import ID_NAMES, column_key
from hlbench.files.formats import RECORD_SUFFIXES, read_records
from hlbench.files.ids import IdIndex, key_text
from hlbench.files.joins import document_ids, unknown_id_error
from hlbench.files.json_records import read_json, records_by_key, starts_with_object
from hlbench.files.memory import memory_records
from hlbench.files.nesting import top_columns, with_paths
from hlbench.files.offsets import checked_spans
from hlbench.files.prediction_columns import USUAL_NAMES, find_prediction, named_prediction
from hlbench.files.prediction_lines import line_records
from hlbench.files.prediction_records import Answer, AnswerReader
from hlbench.files.prediction_table import Table
from hlbench.files.record import Record, listing, look_ahead
from hlbench.files.schemas import LABELS, stated_format
from hlbench.files.streams import suffix_of
from hlbench.files.text_files import folder_checksum, summary_records
from hlbench.interfaces import Provenance
from hlbench.summaries import Prediction
from hlbench.support.fingerprints import file_checksum
from hlbench.text.forms import letters_and_digits


@dataclass(frozen=True)
class StoredPredictions:
    """The predictions that a file holds for the documents of a run."""

    path: Path | str
    provenance: Provenance
    answers: Mapping[str, Answer]

    def prediction_for(self, document: Document) -> Prediction:
        """The document's prediction, checked against its full text and clipped to what is left."""
        if not (answer := self.answers.get(document.id)):
            raise DataError(f"{self.path} has no prediction for the id {document.id!r}.")
        try:
            if answer.text_hash is not None and answer.text_hash != document.text_hash:
                raise DataError(
                    "it was written for another edition of this document (its text_hash differs). "
                    "Use the dataset that it was made from, or run the system on this one."
                )
            sentences, removed = answer.summary(document.text) if answer.text else ((), {})
            if answer.spans is None:
                return Prediction(sentences=sentences, counts=removed)
            spans, counted = checked_spans(answer.spans, document)
            if sentences and not _agree(sentences, spans, document):
                raise DataError(
                    "it has both spans and a summary, and they say different things. "
                    "Name the one to score with column=NAME."
                )
        except DataError as error:
            raise DataError(f"{self.path}, {answer.place}, id {document.id!r}: {error}") from None
        counts = {f"documents whose offsets counted {counted}": 1} if counted else {}
        if clipped := sum(span.end > len(document.text) for span in spans):
            return Prediction(document.clip(spans), counts=counts | {"clipped spans": clipped})
        return Prediction(spans, counts=counts)


def _agree(sentences: Sequence[str], spans: Sequence[Span], document: Document) -> bool:
    """Whether the text beside spans is only a copy of them, or of the article."""
    text = letters_and_digits("".join(sentences))
    copied = map(document.text_of, spans) if spans else [document.text]
    return all(letters_and_digits(piece) in text for piece in copied)


def read_predictions(
    path: Path, catalog: Catalog, *, column: str | None = None, id_column: str | None = None
) -> StoredPredictions:
    """The predictions in a file or a folder, each joined to its document.

    `column` and `id_column` name the prediction and its key, where the content doesn't show them.
    """
    known = _known_columns(column, id_column, catalog.id_column)
    if path.is_dir():
        records = summary_records(path, catalog.ids)
    elif suffix_of(path) in RECORD_SUFFIXES:
        records = read_records(path, known)
    elif starts_with_object(path):
        records = read_json(path, known)
    else:
        records = line_records(path, catalog)
    reader, answers = _join(path, records, catalog, column, id_column)
    checksum = folder_checksum(path) if path.is_dir() else file_checksum(path)
    return StoredPredictions(path, reader.provenance(checksum), answers)


def join_predictions(
    predictions: Any,
    catalog: Catalog,
    name: str = "the predictions",
    *,
    column: str | None = None,
    id_column: str | None = None,
) -> StoredPredictions:
    """The same as `read_predictions`, for a list, a dict by id, a data frame or a table."""
    known = _known_columns(column, id_column, catalog.id_column)
    if isinstance(predictions, Mapping) and not known & set(map(column_key, map(str, predictions))):
        predictions = records_by_key(predictions)
    reader, answers = _join(
        name, memory_records(predictions, name, known), catalog, column, id_column
    )
    return StoredPredictions(name, reader.provenance(None), answers)


def _known_columns(*named: str | None) -> set[str]:
    tiers = [*ID_NAMES, *USUAL_NAMES["spans"], *USUAL_NAMES["summary"], list(LABELS.columns)]
    names = [*(name for tier in tiers for name in tier), *filter(None, named)]
    return {key for name in names for key in top_columns(name)} - {""}


def _join(
    path: Path | str,
    records: Iterator[Record],
    catalog: Catalog,
    column: str | None,
    id_column: str | None,
) -> tuple[AnswerReader, dict[str, Answer]]:
    first, records = look_ahead(with_paths(records, filter(None, (column, id_column))))
    if not first:
        raise DataError(f"{path} holds no predictions.")
    if stated_format(first[0]) is LABELS and not (column or id_column):
        # There is a row for each sentence, which may be too many to hold at once.
        columns, keyed = {"spans": "spans"}, _by_own_ids(records, catalog)
    else:
        table = Table(list(records), catalog, [column, id_column])
        ids = document_ids(table, id_column, column)
        if column:
            columns = named_prediction(table, column)
        elif _are_labels(first[0]):
            columns = {"spans": "spans"}
        else:
            columns = find_prediction(table, ids)
        keyed = zip(ids, with_paths(iter(table.records), columns.values()), strict=True)
    reader = AnswerReader(columns)
    return reader, _selected(path, ((id, reader.read(record)) for id, record in keyed), catalog)


def _are_labels(record: Record) -> bool:
    keys = set(map(column_key, record.cells))
    texts = {column_key(name) for tier in USUAL_NAMES["summary"] for name in tier}
    return {"position", "label"} <= keys and ("sentencestart" in keys or not keys & texts)


def _by_own_ids(records: Iterator[Record], catalog: Catalog) -> Iterator[tuple[str, Record]]:
    index = IdIndex(catalog.ids)
    for record in records:
        cell = record.cells.get("id")
        if (id := index.find(key_text(cell))) is None:
            raise unknown_id_error(record, cell, catalog)
        yield id, record


def _selected(
    path: Path | str, answers: Iterable[tuple[str, Answer]], catalog: Catalog
) -> dict[str, Answer]:
    joined: dict[str, Answer] = {}
    for id, answer in answers:
        earlier = joined.setdefault(id, answer)
        if earlier is not answer and not earlier.absorb(answer):
            raise DataError(
                f"{path}, {answer.place}: the id {id!r} is repeated from {earlier.place}. "
                "Keep one prediction for each document, or one label for each of its sentences."
            )
    if missing := [id for id in catalog.selected if id not in joined]:
        raise DataError(
            f"{path} is missing {len(missing):,} of the {len(catalog.selected):,} documents: "
            f"{listing(missing, 3)}. Add their predictions, which may be empty, "
            "or choose documents with --ids."
        )
    return {id: joined[id] for id in catalog.selected}
