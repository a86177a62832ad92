"""Any system's text, turned into highlights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import hlbench
from hlbench import Aligner, Document, Prediction, Provenance, Smoother, merge_spans, nested

from ...alignment import aligned_spans
from ..file import File
from .quotations import Quotations, find_quotations


@dataclass
class Project(File):
    """Summaries from a file as highlights: quotations exactly, and the rest by alignment."""

    aligner: Annotated[Aligner, "for text that is not quoted"] = nested("lexical")
    smoother: Annotated[Smoother, "joins its words into spans"] = nested("clause")

    def provenance(self) -> Provenance:
        stored = super().provenance()
        return replace(stored, facts={**stored.facts, "unit": "span"})

    def highlight(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        stored = list(super().highlight(documents))
        quoted = list(map(find_quotations, documents, (each.sentences for each in stored)))
        rests = [Document.from_sentences("", each.rest) for each in quoted]
        aligned = aligned_spans(self.aligner, self.smoother, documents, rests)
        for prediction, quotations, spans in zip(stored, quoted, aligned, strict=True):
            yield prediction if prediction.spans is not None else _combined(quotations, spans)


def _combined(quotations: Quotations, aligned: Sequence[tuple[int, int]]) -> Prediction:
    """A quotation stays exactly as it is, so an aligned span that touches one gives way."""
    apart = [
        (start, end)
        for start, end in aligned
        if not any(start < quoted.end and quoted.start < end for quoted in quotations.spans)
    ]
    share = quotations.quoted_share
    shares = {} if share is None else {"text quoted": share, "text aligned": 1 - share}
    return Prediction(merge_spans([*quotations.spans, *apart]), shares=shares)


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register("project", Project)
