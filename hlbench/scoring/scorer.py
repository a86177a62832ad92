"""The one path that builds, runs, times and scores a system, for runs and boards alike."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from hlbench.corpus.selection import Selection
from hlbench.errors import DataError, HlbenchError, UsageError
from hlbench.interfaces import Provenance
from hlbench.plugins.blueprints import Resolver
from hlbench.plugins.instances import PluginInstance
from hlbench.plugins.registry import RESERVED_NAMES
from hlbench.plugins.specs import Spec, parse_spec
from hlbench.plugins.systems import System, systems_of
from hlbench.predicting.outputs import Outputs
from hlbench.predicting.predictor import Job, Predictor, highlighting
from hlbench.scoring.budgets import within_budget
from hlbench.scoring.evaluation import Evaluation
from hlbench.scoring.measuring import Measurement, evaluate, narrowed
from hlbench.scoring.people import evaluate_people
from hlbench.scoring.references import Reference
from hlbench.scoring.signature import Signature
from hlbench.suite import Suite
from hlbench.support.fingerprints import fingerprint
from hlbench.support.secrets import MASK


@dataclass(frozen=True)
class Scorer:
    """Evaluates systems on the selected documents, under the suite's settings."""

    suite: Suite
    selection: Selection
    resolver: Resolver
    predictor: Predictor
    peers: Sequence[System] = ()
    """The rows that `against` may name."""
    built_metrics: Mapping[str, object] = field(default_factory=dict)
    """Further metrics by name, which the caller built."""

    def predict(self, system: System) -> tuple[Outputs, Provenance]:
        """Run a system, for labels or references."""
        return self._predict(system.title, system.build())

    def evaluate(self, system: System, *, refuse_trained: bool = False) -> Evaluation:
        """Run and score a system, unless the cache has exactly this."""
        plugin, cache = system.build(), self.predictor.cache
        metrics = [each.metric for each in self._measurements]
        if cache.temporary or not all(each.reproducible for each in (plugin, *metrics)):
            return self._evaluate(system.title, plugin, refuse_trained)
        store = plugin.store(cache)
        catalog = plugin.imports and self.selection.catalog.fingerprint
        item = bytes.fromhex(fingerprint(self._key, catalog, refuse_trained))
        if packed := store.get([item]).get(item):
            return Evaluation.unpack(packed)
        evaluation = self._evaluate(system.title, plugin, refuse_trained)
        for metric in metrics:
            metric.store(cache).note_reads()
        store.put({item: evaluation.pack()})
        return evaluation

    def score(self, outputs: Outputs, provenance: Provenance) -> Evaluation:
        """Score predictions that have been made, after holding them to the budget."""
        corpus = self.selection.corpus
        if corpus.empty_documents == len(corpus) and not outputs.has_text:
            raise DataError(f"{self.selection.name} has no articles, so only text can be scored.")
        outputs, provenance = self._within_budget(outputs), narrowed(provenance, corpus)
        with self.predictor.cache.active():
            return evaluate(corpus, outputs, provenance, self._measurements, self.predictor)

    def highlighter_jobs(self, system: System, *, refuse_trained: bool = False) -> list[Job]:
        """What `evaluate` will ask of the system, if workers can run it."""
        if not (plugin := system.build()).runs_in_workers:
            return []
        self._admit(plugin, refuse_trained)
        return [highlighting(plugin, self.selection.corpus, self.selection.catalog)]

    def metric_jobs(self, system: System) -> list[Job]:
        """What `evaluate` will then ask of the metrics that workers can run."""
        measurements = [each for each in self._measurements if each.metric.runs_in_workers]
        if not measurements:
            return []
        outputs = self._within_budget(self.predict(system)[0])
        return [each.job(self.selection.corpus, outputs) for each in measurements]

    def people(self) -> Evaluation | None:
        """People's agreement with each other, if several marked the spans that are scored."""
        if not self._has_people or self.suite.budget:  # people kept to no budget
            return None
        metric, corpus = self._metric(Spec("agreement")), self.selection.corpus
        store, item = metric.store(self.predictor.cache), bytes.fromhex(corpus.fingerprint)
        (packed,) = store.results([item], lambda _: [evaluate_people(corpus, metric).pack()])
        return Evaluation.unpack(packed)

    @cached_property
    def signature(self) -> Signature:
        """The data and settings that the results share."""
        suite, rouge = self.suite, self._stand_in("rouge")
        others = [
            metric
            for metric in self._chosen_metrics
            if metric is not rouge and (metric.blueprint.values or not metric.reproducible)
        ]
        return Signature(
            data=self.selection.fingerprint,
            split=self.selection.split,
            documents=len(self.selection.corpus),
            max_words=suite.max_words,
            rouge=_signed(rouge) if rouge else suite.rouge,
            stem=rouge.blueprint.values.get("stem", suite.stem) if rouge else suite.stem,
            seed=suite.seed,
            budget=suite.budget,
            share=suite.share,
            unit=suite.unit,
            metrics=tuple(sorted(map(_signed, others))),
        )

    @cached_property
    def references(self) -> list[Reference]:
        """What `against` names."""
        references = list(map(self._reference, dict.fromkeys(self.suite.against)))
        if len({reference.name for reference in references}) < len(references):
            raise UsageError("two references have the same name. Put Label= in front of one.")
        return references

    def _predict(self, title: str, plugin: PluginInstance) -> tuple[Outputs, Provenance]:
        selection = self.selection
        outputs = self.predictor.predict(title, plugin, selection.corpus, selection.catalog)
        return outputs, plugin.provenance()

    def _evaluate(self, title: str, plugin: PluginInstance, refuse_trained: bool) -> Evaluation:
        self._admit(plugin, refuse_trained)
        return self.score(*self._predict(title, plugin))

    def _admit(self, plugin: PluginInstance, refuse_trained: bool) -> None:
        plugin.prepare(self.selection.catalog)
        corpus = self.selection.corpus
        if refuse_trained and (seen := narrowed(plugin.provenance(), corpus).trained_on):
            raise DataError(
                f"it was trained on {len(seen):,} of the documents that are scored here, so it is "
                "refused. Train it again without them."
            )

    def _within_budget(self, outputs: Outputs) -> Outputs:
        budget = self.suite.budget
        return within_budget(self.selection.corpus, outputs, budget) if budget else outputs

    def _reference(self, text: str) -> Reference:
        reference = Reference(text) if text in RESERVED_NAMES else self._made_by_system(text)
        corpus = self.selection.corpus
        if reference.lacking(corpus) < len(corpus):
            return reference
        if reference.outputs:
            raise DataError(f"the reference {reference.name} is empty for every document.")
        raise DataError(
            f"no document of {self.selection.name} has any {text} to score against. "
            f"Name the column with --{text}-column, or choose another --against."
        )

    def _made_by_system(self, text: str) -> Reference:
        system = next((peer for peer in self.peers if peer.title == text), None)
        if system is None:
            parse_spec(text)  # refuses a sweep
            resolver = replace(self.resolver, folder=Path(self.suite.folder_of("against")))
            (system,) = systems_of(resolver, [text])
        try:
            outputs, provenance = self.predict(system)
            provenance.check_covers("it", self.suite.max_words)
        except HlbenchError as error:
            raise type(error)(f"the reference {system.title}: {error}") from error
        own = {peer.title for peer in self.peers if peer.source == system.source}
        return Reference(system.title, replace(outputs, speed=None), frozenset(own))

    @cached_property
    def _key(self) -> str:
        cache = self.predictor.cache
        references = [(each.name, each.outputs) for each in self.references]
        metrics = [
            (each.reference.name, each.metric.store(cache).name) for each in self._measurements
        ]
        return fingerprint(
            self.selection.corpus.fingerprint, self.suite.budget, references, metrics
        )

    @property
    def _has_people(self) -> bool:
        return "spans" in self.suite.against and self.selection.corpus.most_people > 1

    @cached_property
    def _chosen_metrics(self) -> list[PluginInstance]:
        chosen = [self._metric(parse_spec(text)) for text in dict.fromkeys(self.suite.metrics)]
        built = self.built_metrics.items()
        return chosen + [PluginInstance.of_object("metric", *each) for each in built]

    @cached_property
    def _measurements(self) -> list[Measurement]:
        return [
            Measurement(reference, self._informed(metric, reference))
            for reference in self.references
            for metric in (*self._default_metrics(reference), *self._chosen_metrics)
        ]

    def _default_metrics(self, reference: Reference) -> Iterable[PluginInstance]:
        names = ["rouge"] if reference.name == "abstract" else ["rouge", "overlap"]
        if reference.name == "spans" and self._has_people:
            names.append("agreement")
        return (self._metric(Spec(name)) for name in names if not self._stand_in(name))

    def _informed(self, metric: PluginInstance, reference: Reference) -> PluginInstance:
        """A metric that needs all the references first, as for idf, gets a build for each set."""
        if not metric.reads_references:
            return metric
        metric = PluginInstance(metric.blueprint) if metric.reproducible else metric
        corpus = self.selection.corpus
        metric.context = fingerprint(corpus.fingerprint, reference.name, reference.outputs)
        metric.read_references(filter(None, reference.summaries(corpus)))
        return metric

    def _metric(self, spec: Spec) -> PluginInstance:
        if spec.name == "rouge":
            spec = replace(spec, options={"profile": self.suite.rouge, **spec.options})
        resolver = replace(self.resolver, folder=Path(self.suite.folder_of("metrics")))
        return PluginInstance(resolver.resolve("metric", spec))

    def _stand_in(self, name: str) -> PluginInstance | None:
        """The metric that the user chose in place of a default one."""
        for metric in self._chosen_metrics:
            if name in (metric.blueprint.plugin.name, getattr(metric.instance, "replaces", None)):
                return metric
        return None


def _signed(metric: PluginInstance) -> str:
    """A metric with its options, and a hash of what those hide or name on disk."""
    spec, paths = str(metric.blueprint.spec(portable=True)), metric.blueprint.paths()
    if MASK in spec:
        return f"{spec}#{metric.inputs[:8]}"
    return f"{spec}#{fingerprint(paths)[:8]}" if paths else spec
