"""A text with its highlights, for a terminal, a page, Markdown or a program."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Sequence

from hlbench.documents import Document, Span
from hlbench.errors import UsageError
from hlbench.reports.markup import escape_html, escape_markdown_line

_STEERS_TERMINAL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_LINE_CONTENT = re.compile(r"\S(?:[^\r\n]*\S)?")
# Deep enough to open a code block in Markdown.
_INDENT = re.compile(r"^(?:\t| (?= {3}| {0,2}\t))(?=[ \t]*\S)", re.MULTILINE)
_MARKER, _RESET = "\x1b[30;103m", "\x1b[0m"
_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Highlights</title>
<style>body {{ font: 1.05rem/1.6 system-ui; max-width: 44rem; margin: auto; padding: 1rem }}</style>
{}
"""


class Highlights(list[Span]):
    """The spans of a document, as a list that can show them in their text."""

    def __init__(self, document: Document, spans: Iterable[Span]) -> None:
        super().__init__(spans)
        self.document = document

    @property
    def texts(self) -> list[str]:
        """The text of each span."""
        return list(map(self.document.text_of, self))

    def render(self, format: str = "text") -> str:
        """The whole text with its marks: `text`, `terminal`, `markdown` or `html`; or `json`."""
        match format:
            case "text":
                return "".join(f"[[{part}]]" if marked else part for part, marked in self._parts())
            case "terminal":
                return "".join(_coloured(*part) for part in self._parts())
            case "markdown":
                return _INDENT.sub(lambda first: f"&#{ord(first[0])};", "".join(self._markdown()))
            case "html":
                return self._repr_html_()
            case "json":
                return json.dumps({"id": self.document.id, "spans": self})
        raise UsageError(
            f"there is no format '{format}'. Use text, terminal, markdown, html or json."
        )

    def _repr_html_(self) -> str:
        body = "".join(
            f"<mark>{html.escape(part, False)}</mark>" if marked else html.escape(part, False)
            for part, marked in self._parts()
        )
        return (
            f'<div dir="auto" style="white-space: pre-wrap; overflow-wrap: anywhere">{body}</div>'
        )

    def _parts(self) -> Iterator[tuple[str, bool]]:
        text, position = self.document.text, 0
        for start, end in self:
            yield text[position:start], False
            yield text[start:end], True
            position = end
        yield text[position:], False

    def _markdown(self) -> Iterator[str]:
        text, position = self.document.text, 0
        for part, marked in self._parts():
            around = (
                text[position - 1 : position],
                text[position + len(part) : position + len(part) + 1],
            )
            position += len(part)
            # Asterisks fail to make bold where they touch a letter, as in Chinese.
            bold = "**{}**" if not any(map(str.isalnum, around)) else "<strong>{}</strong>"
            yield _each_line(part, bold if marked else "{}")


def highlights_page(documents: Sequence[Highlights]) -> str:
    """A page of its own for highlighted documents."""
    titled = len(documents) > 1
    sections = (
        f"<h2>{escape_html(each.document.id)}</h2>\n" * titled + each.render("html")
        for each in documents
    )
    return _PAGE.format("\n".join(sections))


def _coloured(part: str, marked: bool) -> str:
    shown = _STEERS_TERMINAL.sub("\ufffd", part)
    return _LINE_CONTENT.sub(lambda line: _MARKER + line[0] + _RESET, shown) if marked else shown


def _each_line(part: str, template: str) -> str:
    return _LINE_CONTENT.sub(lambda line: template.format(escape_markdown_line(line[0])), part)
