"""From the network's outputs to spans, within a budget."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from hlbench import Bounds, Document, Span
from hlbench.compiled import compiled
from hlbench.search import (
    Gains,
    Limits,
    Ngrams,
    Passage,
    Runs,
    choose,
    fallback_candidates,
    find_candidates,
    sections,
    select,
    shortlist,
)
from hlbench.text import STOP_WORDS

from . import network

Floats = NDArray[np.float64]

UNLIMITED = Limits().words
_BIGRAM_AGAIN = 0.1
_DEFAULT_SHARE = 0.4
_SUMMARY_SPAN_COST, _MARKING_SPAN_COST = 10.0, 0.5
"""A budget asks for a summary, in a few long spans. A share marks clauses all over the text."""
_PART_WORDS, _PART_SPANS = 60, 3
"""The least of a budget that is worth giving to one part of a long document."""
_SHORT_TEXT_WORDS = 300
_EMPTY_WORDS = 3  # added to each sentence, so that a short one's mean doesn't rest on one name
_BOILERPLATE = re.compile(
    r"the\s+(?:opinions|views)\s+(?:expressed\s+)?in\s+this\b|(?:click|tap)\s+here\b"
    r"|scroll\s+down\b|(?:read|see|watch|related)(?:\s+(?:more|also))?\s*:",
    re.IGNORECASE,
)


CutConfidence = Annotated[
    float, "how sure it must be that a part of a sentence reads whole", Bounds(0.01, 1)
]


@dataclass(kw_only=True)
class Selection:
    """The options and the search of the highlighters that predict what an abstract repeats."""

    unit: Annotated[
        Literal["word", "span", "sentence"], "single words, clauses or whole sentences"
    ] = "span"
    budget: Annotated[int | None, "highlight up to this many words", Bounds(1)] = None
    spans: Annotated[int | None, "highlight up to this many spans", Bounds(1)] = None
    share: Annotated[float | None, "highlight up to this share of the words", Bounds(0, 1)] = None
    cut_confidence: CutConfidence = 0.3
    shortlist_words: ClassVar[int] = 340
    """Cuts take time, so they are sought in the best sentences: these words, or twice a budget."""
    length_scale: ClassVar[float] = 0.94
    """Multiplies the predicted length of the abstract, trading precision against recall."""
    bigram_weight: ClassVar[float] = 1.25
    """What a matched bigram is worth beside a matched word, trading ROUGE-2 against ROUGE-1."""

    def select_all(
        self, documents: Sequence[Document], predict: Callable[[Passage], network.Array]
    ) -> list[list[Span]]:
        """The highlights of each document, given a way to get the outputs for a section."""
        with threadpool_limits(1, "blas"):  # the matrices are so small that threads only wait
            return [
                self.select(passages, list(map(predict, passages)))
                for passages in map(sections, documents)
            ]

    def select(self, passages: Sequence[Passage], outputs: Sequence[network.Array]) -> list[Span]:
        """A document's highlights, from its sections and the network's outputs for each."""
        if not passages or self.share == 0 or _is_trivial(passages[0].document):
            return []
        if self.unit == "word":
            return self._select_words(passages, outputs)
        document = passages[0].document
        words, spans = self._word_limit(document), self.spans
        most_parts = min(
            len(passages),
            len(passages) if words is None else max(1, words // _PART_WORDS),
            len(passages) if spans is None else max(1, spans // _PART_SPANS),
        )
        found: list[Span] = []
        for part in _divide(len(passages), most_parts):
            passage = _joined(passages[part])
            gains = self.gains(passage, np.concatenate(outputs[part]))
            portion = len(passage.words) / (passages[-1].words.stop - passage.words.start)
            runs = self._choose(passage, gains, _portion(words, portion), _portion(spans, portion))
            found += passage.spans(runs)
            words = words and max(words - int(np.diff(runs).sum()), 0)
            spans = spans and spans - len(runs)
        return found

    def gains(self, passage: Passage, outputs: network.Array) -> Gains:
        """What each further copy of a stem or a bigram is expected to match in the abstract."""
        logits = np.ascontiguousarray(outputs.T[: network.TRIGRAM])
        once, twice, again, bigram = network.chances(logits).astype(np.float64)
        rarely = np.full_like(bigram, _BIGRAM_AGAIN)
        length = network.TYPICAL_LENGTH * np.exp(outputs[:, network.LENGTH].mean(dtype=float))
        return Gains(
            _chances_by_copy(passage.unigrams, once, twice, again),
            self.bigram_weight * _chances_by_copy(passage.bigrams, bigram, rarely, rarely),
            self.length_scale * length,
        )

    def _select_words(
        self, passages: Sequence[Passage], outputs: Sequence[network.Array]
    ) -> list[Span]:
        document = passages[0].document
        scores = np.zeros(len(document.word_offsets))
        for passage, rows in zip(passages, outputs, strict=True):
            gains = self.gains(passage, rows)
            content = np.array([word.lower() not in STOP_WORDS for word in passage.written])
            words = passage.tokens.words + passage.words.start
            np.maximum.at(
                scores, words, gains.unigrams * content[passage.tokens.words] + gains.bigrams
            )
        found = select(document, scores, budget=self._word_limit(document), unit="word")
        ranked = sorted(found, key=lambda span: -scores[document.words_in(span)].sum())
        return sorted(ranked[: self.spans])

    def _word_limit(self, document: Document) -> int | None:
        if self.share is None:
            return self.budget
        return min(self.budget or UNLIMITED, max(1, int(self.share * len(document.word_offsets))))

    def _choose(self, passage: Passage, gains: Gains, words: int, spans: int) -> Runs:
        span_cost = _SUMMARY_SPAN_COST if self.budget else _MARKING_SPAN_COST
        for candidates in self._candidates(passage, gains, words, spans):
            if words == spans == UNLIMITED:
                runs = _choose_freely(passage, candidates, gains)
            else:
                runs = choose(passage, candidates, gains, Limits(words, spans, True, span_cost))
            if not len(runs) and self.share and len(passage.words) < _SHORT_TEXT_WORDS:
                # One span that reads whole serves a short text better than a scrap or nothing.
                runs = choose(passage, candidates, gains, Limits(self.budget or UNLIMITED, 1))
            if len(runs):
                break
        return runs

    def _candidates(self, passage: Passage, gains: Gains, words: int, spans: int) -> Iterator[Runs]:
        """The runs to choose from, and then those to fall back on if none of them fits."""
        if self.unit == "sentence":
            sentences = _without_boilerplate(passage, passage.sentence_runs)
            yield find_candidates(passage, "sentence", sentences=sentences)
            yield passage.sentence_runs
            return
        clauses = partial(find_candidates, passage, "clause", confidence=self.cut_confidence)
        if spans == UNLIMITED:
            size = max(self.shortlist_words, 2 * words if words < UNLIMITED else 0)
            best = shortlist(passage, _promise(passage, gains), size)
            yield clauses(sentences=_without_boilerplate(passage, best))
        sentences = _without_boilerplate(passage, passage.sentence_runs)
        yield clauses(sentences=sentences)
        yield from fallback_candidates(passage)


@compiled(small=lambda ngrams, *_: len(ngrams.kinds) < 30_000)
def _chances_by_copy(ngrams: Ngrams, once: Floats, twice: Floats, again: Floats) -> Floats:
    """The chance of a k-th copy at each kind's k-th place, from the mean of its tokens' views."""
    _, kinds, ranks, counts = ngrams
    means, sizes = np.empty((3, len(counts))), counts[kinds]
    for copy, views in enumerate((once, twice, again)):
        means[copy] = np.bincount(kinds, views / sizes)
    so_far, chances = np.ones(len(counts)), np.empty(len(kinds))
    for token, kind in enumerate(kinds):
        so_far[kind] *= means[min(ranks[token], 2), kind]
        chances[token] = so_far[kind]
    return chances


def _promise(passage: Passage, gains: Gains) -> Floats:
    """For each sentence, what it would match for each of its words."""
    bounds, bigrams = passage.sentence_bounds, passage.bigrams
    first_copies = gains.bigrams[bigrams.ranks == 0][bigrams.kinds]
    matches = np.bincount(passage.sentences, first_copies + gains.unigrams / 2, len(bounds) - 1)
    return np.asarray(matches / (bounds[1:] - bounds[:-1] + _EMPTY_WORDS))


def _choose_freely(passage: Passage, candidates: Runs, gains: Gains) -> Runs:
    """The spans that raise the expected score, but of a short text only a part, or one span."""
    runs = choose(passage, candidates, gains, Limits())
    # Fewer spans, not fewer words: a limit on words would be filled with whatever is short.
    while len(runs) > 1 and np.diff(runs).sum() > _DEFAULT_SHARE * len(passage.words):
        runs = choose(passage, candidates, gains, Limits(spans=len(runs) * 4 // 5))
    return runs


def _without_boilerplate(passage: Passage, sentences: Runs) -> Runs:
    """Links and bylines repeat names, which ROUGE rewards and no reader wants."""
    text = passage.document.text
    starts = passage.document.word_offsets[sentences[:, 0] + passage.words.start, 0].tolist()
    return sentences.compress([not _BOILERPLATE.match(text, start) for start in starts], axis=0)


def _is_trivial(document: Document) -> bool:
    """Whether it has only a word or two. A word of Thai may be a whole sentence."""
    return len(document.word_offsets) < 4 and len(document.text.strip()) < 20


def _joined(passages: Sequence[Passage]) -> Passage:
    first, last = passages[0], passages[-1]
    words = range(first.words.start, last.words.stop)
    return first if first is last else Passage(first.document, words)


def _divide(total: int, count: int) -> Iterator[slice]:
    return (slice(part * total // count, (part + 1) * total // count) for part in range(count))


def _portion(limit: int | None, share: float) -> int:
    return UNLIMITED if limit is None else round(limit * share)
