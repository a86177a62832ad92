"""Score one system's predictions against each reference, document by document."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, islice
from typing import Any

import numpy as np

from hlbench.corpus.store import Corpus
from hlbench.documents import Document
from hlbench.errors import PluginError
from hlbench.interfaces import Provenance
from hlbench.plugins.guards import Columns, GuardedMetric
from hlbench.plugins.instances import PluginInstance
from hlbench.predicting.outputs import Outputs
from hlbench.predicting.predictor import Job, Predictor
from hlbench.scoring.evaluation import Evaluation, Score, ScoreKey, Values
from hlbench.scoring.references import Reference
from hlbench.summaries import Prediction, Summary
from hlbench.support.messages import progress
from hlbench.text import count_words

_DOCUMENTS_AT_ONCE = 2048
_Found = list[tuple[list[int], Columns]]
"""Scores in parts, each with the positions of its documents."""


@dataclass(frozen=True)
class Measurement:
    """One metric, against one reference."""

    reference: Reference
    metric: PluginInstance

    def job(self, corpus: Corpus, outputs: Outputs) -> Job:
        """The job of scoring the documents that have a reference."""
        cases = zip(corpus.documents(), outputs, self.reference.summaries(corpus), strict=True)
        items = (
            GuardedMetric.item(document, Summary.from_prediction(document, prediction), references)
            for document, prediction, references in cases
            if references
        )
        return Job(self.metric, items)


@dataclass
class _Tally:
    """What is known of predictions without any reference."""

    words: list[int] = field(default_factory=list)
    units: list[int] = field(default_factory=list)
    texts: set[int] = field(default_factory=set)
    """The positions of those that are text."""
    counts: Counter[str] = field(default_factory=Counter)
    shares: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def add(self, predictions: Sequence[Prediction], summaries: Sequence[Summary]) -> None:
        for position, prediction in enumerate(predictions, len(self.units)):
            if prediction.sentences:
                self.texts.add(position)
            if prediction.counts:
                self.counts.update(prediction.counts)
            for name, share in prediction.shares.items():
                self.shares[name].append(share)
        self.units += [len(each.spans or each.sentences) for each in predictions]
        self.words += count_words(["\n".join(each.sentences) for each in summaries]).tolist()


class _Documents(Sequence[Document]):
    """Documents that are unpacked only if they are looked at, which ROUGE on text never does."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    @cached_property
    def _unpacked(self) -> tuple[Document, ...]:
        return tuple(self._corpus.documents())

    def __len__(self) -> int:
        return len(self._corpus)

    def __getitem__(self, index: Any) -> Any:
        return self._unpacked[index]


def evaluate(
    corpus: Corpus,
    outputs: Outputs,
    provenance: Provenance,
    measurements: Sequence[Measurement],
    predictor: Predictor,
) -> Evaluation:
    """The cheap metrics share one pass over the documents. The others run like highlighters."""
    cheap = [each for each in measurements if each.metric.cheap]
    found_cheaply, tally = _in_one_pass(corpus, outputs, cheap)
    scores: dict[ScoreKey, Values] = {}
    lower_is_better: set[Score] = set()
    for each in measurements:
        found = (
            found_cheaply.pop(0) if each.metric.cheap else _kept(corpus, outputs, each, predictor)
        )
        for score, values in _joined(each.metric, found, len(corpus), tally.texts).items():
            if scores.setdefault((each.reference.name, *score), values) is not values:
                raise PluginError(
                    f"two metrics give {'.'.join(score)}. Each measure must come from one metric."
                )
            if _lower_is_better(each.metric.instance, score):
                lower_is_better.add(score)
    return Evaluation(
        outputs=outputs,
        scores=scores,
        words=np.array(tally.words, float),
        units=np.array(tally.units, float),
        provenance=provenance,
        lower_is_better=frozenset(lower_is_better),
        abstractive=bool(tally.texts),
        counts={name: count for name, count in tally.counts.items() if count},
        shares={name: float(np.mean(each)) for name, each in tally.shares.items()},
    )


def narrowed(provenance: Provenance, corpus: Corpus) -> Provenance:
    """The provenance with only those training documents that are in the corpus."""
    documents = corpus.documents() if provenance.trained_on else ()
    seen = provenance.trained_on & {document.content_hash for document in documents}
    return replace(provenance, trained_on=seen)


def _in_one_pass(
    corpus: Corpus, outputs: Outputs, measurements: Sequence[Measurement]
) -> tuple[list[_Found], _Tally]:
    """Each measurement's scores, and the tally of the predictions."""
    found: list[_Found] = [[] for _ in measurements]
    tally = _Tally()
    references = {each.reference.name: each.reference.summaries(corpus) for each in measurements}
    unread = iter(outputs)
    with progress("scoring", len(corpus)) as bar:
        for start in range(0, len(corpus), _DOCUMENTS_AT_ONCE):
            positions = range(len(corpus))[start : start + _DOCUMENTS_AT_ONCE]
            documents = _Documents(corpus.subset(positions))
            predictions = list(islice(unread, len(positions)))
            summaries = [
                Summary(each.sentences)
                if each.spans is None
                else Summary.from_spans(documents[index], each.spans)
                for index, each in enumerate(predictions)
            ]
            tally.add(predictions, summaries)
            batches = {
                name: list(islice(each, len(positions))) for name, each in references.items()
            }
            for each, parts in zip(measurements, found, strict=True):
                batch = batches[each.reference.name]
                if scored := list(compress(positions, batch)):
                    columns = each.metric.guarded.score(
                        documents if all(batch) else tuple(compress(documents, batch)),
                        tuple(compress(summaries, batch)),
                        tuple(filter(None, batch)),
                    )
                    parts.append((scored, columns))
            bar.update(len(positions))
    return found, tally


def _kept(
    corpus: Corpus, outputs: Outputs, measurement: Measurement, predictor: Predictor
) -> _Found:
    metric = measurement.metric
    positions = list(compress(range(len(corpus)), measurement.reference.summaries(corpus)))
    with progress(metric.name, len(corpus)) as bar:
        results = predictor.run(*measurement.job(corpus, outputs), bar.update).results
    return [(positions, metric.guarded.columns(results))]


def _joined(metric: PluginInstance, found: _Found, documents: int, texts: set[int]) -> Columns:
    joined: Columns = {score: np.full(documents, np.nan) for score in found[0][1]}
    for positions, columns in found:
        if columns.keys() != joined.keys():
            raise PluginError(f"{metric.name} must give the same measures for every document.")
        for score, values in columns.items():
            joined[score][positions] = values
    # If a measure doesn't apply to text, the other documents are a sample that the system chose.
    scored_texts = [each for positions, _ in found for each in positions if each in texts]
    for values in joined.values() if scored_texts else ():
        if np.isnan(values[scored_texts]).all():
            values[:] = np.nan
    return joined


def _lower_is_better(metric: object, score: Score) -> bool:
    declared = getattr(metric, "lower_is_better", False)
    if isinstance(declared, bool):
        return declared
    names = [declared] if isinstance(declared, str) else declared
    return score[0] in names or ".".join(score) in names
