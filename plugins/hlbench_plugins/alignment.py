"""From a text about a document to spans of the document."""

from collections.abc import Iterator, Sequence

from hlbench import Aligner, Document, Smoother


def aligned_spans(
    aligner: Aligner,
    smoother: Smoother,
    documents: Sequence[Document],
    abstracts: Sequence[Document],
) -> Iterator[Sequence[tuple[int, int]]]:
    """Align each abstract to its document, and smooth the words that this selects."""
    for document, links in zip(documents, aligner.align(documents, abstracts), strict=True):
        yield smoother.smooth(document, sorted({word for _, word in links}))
