"""Fill a word budget with whole sentences."""

from collections.abc import Iterable

from hlbench import Document, Span


def sentences_within(document: Document, ranked: Iterable[int], budget: int) -> list[Span]:
    """The first of the ranked sentences, for as long as each brings the total nearer the budget."""
    spans: list[Span] = []
    for index in ranked:
        words = document.sentence_words[index]
        if spans and len(words) >= 2 * budget:
            break
        spans.append(document.span(words.start, words.stop))
        budget -= len(words)
    return sorted(spans)
