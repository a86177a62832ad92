"""Turn the records of a dataset's files into examples."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

from hlbench.documents import Document
from hlbench.errors import DataError
from hlbench.files.cells import span_list, spans_within, text_or_sentences, unspell_list
from hlbench.files.columns import ID_NAMES, SPANS_NAMES, Layout, Tiers, column_key
from hlbench.files.formats import read_records
from hlbench.files.ids import id_text
from hlbench.files.marks import summary_sentences
from hlbench.files.record import Record, listing
from hlbench.files.versions import DOCUMENTS, format_of
from hlbench.summaries import Example

_USUAL_NAMES: dict[str, Tiers] = {
    "id": ID_NAMES,
    "article": [
        ["article"],
        ["document", "text", "article_text", "document_text", "source_text", "full_text", "doc"],
        ["body", "content", "story", "dialogue", "transcript", "report", "input_text"],
        ["source", "src", "input"],  # last, since `source` often names a publisher
    ],
    "abstract": [
        ["abstract"],
        ["highlights", "summary", "abstract_text", "summary_text", "reference_summary"],
        ["reference", "gold_summary", "target_text", "tgt", "tldr"],
    ],
    "references": [["references", "targets", "target", "summaries"]],
    "spans": SPANS_NAMES,
}
_NEVER_ABSTRACTS = {
    *map(column_key, DOCUMENTS.columns),
    *["url", "link", "date", "source", "author", "category", "language", "lang", "split"],
}
_NO_COLUMN = "-"
_RECORDS_INSPECTED = 100  # JSON records may leave their null cells out


@dataclass(kw_only=True)
class Columns:
    """The options that name a dataset's columns, where the usual names don't apply."""

    id_column: Annotated[str | None, "the ids; - numbers the documents from 0"] = None
    article_column: Annotated[str | None, "the text, or a list of its sentences"] = None
    abstract_column: Annotated[str | None, "one reference; - if there is none"] = None
    references_column: Annotated[str | None, "a list of alternative references"] = None
    spans_column: Annotated[str | None, "gold highlights, as [start, end] pairs"] = None


def read_examples(paths: Iterable[Path], columns: Columns | None = None) -> Iterator[Example]:
    """The examples of the files, one after another. Without ids they are numbered from 0."""
    named = _named_columns(columns or Columns())
    seen: set[str] = set()
    path = None
    for path in paths:
        layout = _layout(named)
        records = read_records(path, layout.known)
        if not (first := list(islice(records, _RECORDS_INSPECTED))):
            continue
        _check_columns(first, layout, named)
        numbered = "id" not in layout.columns
        for record in chain(first, records):
            cells = layout.cells(record)
            try:
                id = str(len(seen)) if numbered and "id" not in cells else id_text(cells.get("id"))
                if id in seen:
                    raise DataError(f"the id {id!r} is repeated. Give each document its own id.")
                example = _example(id, cells, record)
            except DataError as error:
                raise record.error(error) from None
            seen.add(id)
            yield example
    if not seen:
        raise DataError(f"{path} holds no documents.")


def _named_columns(columns: Columns) -> dict[str, str]:
    named = {role: name for role in _USUAL_NAMES if (name := getattr(columns, f"{role}_column"))}
    if "abstract" in named or "references" in named:
        if _NO_COLUMN not in (named.get("abstract", _NO_COLUMN), named.get("references", "-")):
            raise DataError("Set abstract_column or references_column, not both.")
        return {"abstract": _NO_COLUMN, "references": _NO_COLUMN, **named}
    return named


def _layout(named: dict[str, str]) -> Layout:
    taken = set(map(column_key, named.values()))
    roles: dict[str, Tiers] = {
        role: [[name for name in tier if column_key(name) not in taken] for tier in tiers]
        for role, tiers in _USUAL_NAMES.items()
    }
    roles |= {role: [] if name == _NO_COLUMN else [[name]] for role, name in named.items()}
    return Layout(roles, "Name one, as in --dataset files:path=PATH,{role}_column=NAME.")


def _check_columns(records: Sequence[Record], layout: Layout, named: dict[str, str]) -> None:
    for record in records:
        layout.cells(record)
    names = dict.fromkeys(name for record in records for name in record.cells)
    required = {"article", *(role for role, name in named.items() if name != _NO_COLUMN)}
    used = {*_NEVER_ABSTRACTS, *map(column_key, layout.columns.values())}
    if not {"abstract", "references", "spans"} & {*layout.columns, *named} and any(
        column_key(name) not in used and _is_prose(cell)
        for record in records
        for name, cell in record.cells.items()
    ):
        required.add("abstract")
    for role in _USUAL_NAMES:
        if role in required and role not in layout.columns:
            none = f", or abstract_column={_NO_COLUMN} for none" if role == "abstract" else ""
            raise DataError(
                f"{records[0].path} has no column {named.get(role, role)!r}, only {listing(names)}."
                f" Name the right one, as in --dataset files:path=PATH,{role}_column=NAME{none}."
            )


def _is_prose(cell: Any) -> bool:
    if isinstance(cell, list | dict):
        return any(map(_is_prose, cell.values() if isinstance(cell, dict) else cell))
    return isinstance(cell, str) and any(map(str.isalpha, cell))


def _example(id: str, cells: dict[str, Any], record: Record) -> Example:
    spans = span_list(cells.get("spans"))
    if record.from_table:
        cells = {role: unspell_list(cell) for role, cell in cells.items()}
    article = text_or_sentences(cells.get("article"), "article")
    if record.from_table and isinstance(article, str) and "\r" in article:
        if spans and "\r\n" in article[: max(span.end for span in spans) + 1]:
            raise DataError(
                "the article has CRLF line ends, and its spans may count each as one character or "
                "as two. Save the file with LF inside its cells, or as JSON Lines."
            )
        article = article.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(article, list):
        document = Document.from_sentences(id, article)
    elif format_of(record.cells) is DOCUMENTS and "sentences" in record.cells:
        sentences = spans_within(span_list(record.cells["sentences"]) or [], len(article))
        document = Document(id, article, tuple(sentence.start for sentence in sentences[1:]))
    else:
        document = Document(id, article)
    gold = None if spans is None else spans_within(spans, len(document.text))
    return Example(document, _references(cells), gold)


def _references(cells: dict[str, Any]) -> tuple[tuple[str, ...], ...]:
    listed = cells.get("references")
    if "abstract" in cells or not isinstance(listed, list):
        listed = [cells.get("abstract", listed)]
    references = (summary_sentences(text_or_sentences(cell, "abstract")) for cell in listed)
    return tuple(filter(None, references))
