"""From sentences to precision, recall and F1 for each document."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from hlbench.errors import UsageError
from hlbench.rouge.arrays import Integers, bounds_of
from hlbench.rouge.encoding import Encoder, encoder_for
from hlbench.rouge.ngrams import ngram_hits
from hlbench.rouge.profiles import find_profile
from hlbench.rouge.subsequences import lcs_hits

METRICS = ("rouge1", "rouge2", "rougeL", "rougeLsum")
"""The kinds of ROUGE that `score` gives."""
MEASURES = ("precision", "recall", "f1")
"""The parts of each kind of ROUGE."""

Floats = NDArray[np.float64]
Sentences = Sequence[str]

# Documents in a batch: enough to repay its set-up, and few enough to stay in the CPU's cache.
_FEWEST, _MOST = 256, 1024


def score(
    predictions: Sequence[Sentences],
    references: Sequence[Sequence[Sentences]],
    *,
    profile: str = "unicode",
    stem: bool = True,
    threads: int | None = None,
) -> dict[str, dict[str, Floats]]:
    """Score each document's prediction, from 0 to 100, as `result[metric][measure][document]`.

    A prediction is a list of sentences, and so is each of a document's references. For each
    metric the reference with the best F1 counts, the first on a tie; with none, the scores are 0.
    `threads` defaults to `NUMBA_NUM_THREADS`, or one a core, and never changes the result.
    """
    encoder = encoder_for(find_profile(profile), stem)
    if len(predictions) != len(references):
        raise UsageError(
            f"ROUGE got {len(predictions)} predictions but references for {len(references)} "
            "documents. Give one list of references for each prediction."
        )
    threads = threads or int(os.environ.get("NUMBA_NUM_THREADS") or _usable_cores())
    scores = np.zeros((len(METRICS), len(MEASURES), len(predictions)))
    size = min(max(-(-len(predictions) // threads), _FEWEST), _MOST)

    def score_from(start: int) -> None:
        batch = slice(start, start + size)
        scores[:, :, batch] = _score_batch(predictions[batch], references[batch], encoder)

    starts = range(0, len(predictions), size)
    with ThreadPoolExecutor(threads) as pool:
        list((pool.map if threads > 1 and len(starts) > 1 else map)(score_from, starts))
    return {
        metric: dict(zip(MEASURES, measures, strict=True))
        for metric, measures in zip(METRICS, scores, strict=True)
    }


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _score_batch(
    predictions: Sequence[Sentences],
    references: Sequence[Sequence[Sentences]],
    encoder: Encoder,
) -> Floats:
    """Scores by metric, measure and document."""
    texts = [*predictions, *chain.from_iterable(references)]
    if any(issubclass(kind, str) for kind in set(map(type, texts))):
        raise UsageError(
            "ROUGE got a string where it needs a list of sentences. A prediction is a list of "
            "sentences, and a document's references are a list of such lists."
        )
    tokens, bounds = encoder.encode(chain.from_iterable(texts))
    text_bounds, reference_bounds = bounds_of(texts), bounds_of(references)
    documents = np.repeat(np.arange(len(predictions)), np.diff(reference_bounds))
    others = np.arange(len(predictions), len(texts))
    pairs = text_bounds[np.column_stack([documents, documents + 1, others, others + 1])]

    spans = bounds[pairs]
    hits = np.stack([*ngram_hits(tokens, spans), *lcs_hits(tokens, bounds, pairs)])
    measures = _measure(hits, spans[:, 1] - spans[:, 0], spans[:, 3] - spans[:, 2])

    scores = np.zeros((len(METRICS), len(MEASURES), len(predictions)))
    scored = np.flatnonzero(np.diff(reference_bounds))
    for metric, by_pair in enumerate(measures):
        best_first = np.lexsort((-by_pair[-1], documents))
        scores[metric][:, scored] = 100 * by_pair[:, best_first[reference_bounds[scored]]]
    return scores


def _measure(hits: Integers, predicted: Integers, reference: Integers) -> Floats:
    """Precision, recall and F1 by metric, measure and pair, from hits and lengths in tokens."""
    fewer = np.array([[metric == "rouge2"] for metric in METRICS])  # bigrams than tokens
    precision = hits / np.maximum(predicted - fewer, 1)
    recall = hits / np.maximum(reference - fewer, 1)
    f1 = 2 * precision * recall / np.where(hits > 0, precision + recall, 1)
    return np.stack([precision, recall, f1], axis=1)
