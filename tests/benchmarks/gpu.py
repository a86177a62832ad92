"""Train and run every neural plugin on a GPU, check it against the CPU, and time it.

    python tests/benchmarks/gpu.py [--device cuda] [--only NAME ...] [--tiny]

It needs no download: models have their real depth and width with random weights, and the
documents have the number and length of the CNN/DailyMail test split at 400 words. So the scores
only show whether two devices agree. It exits with 1 if a plugin fails or disagrees.
"""

import argparse
import inspect
import json
import os
import sys
import tempfile
import time
import traceback
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tabulate import tabulate

import hlbench
from hlbench import Summary, rouge
from hlbench.cli import main as hlbench_command
from hlbench.plugins.registry import Registry

SHAPES = {  # any other plugin that takes a model gets BERT-base's
    "attention": "t5-small",
    "embedding": "minilm",
    "salience-encoder": "bart-large",
    "seq2seq": "bart-large",
    "bertscore": "roberta-large",
}
SMALL_NETWORK = {"embedding": 16, "hidden": 16}
LEAST_SAME = 0.85
"""The share of documents with equal results. Sums in another order can flip a near tie."""


@dataclass(frozen=True)
class Size:
    words: int
    documents: int
    compared: int
    trained_on: int
    training_budget: tuple
    prediction_seconds: float
    options: dict
    training_options: dict


FULL = Size(
    words=400,
    documents=11_490,
    compared=16,
    trained_on=2000,
    training_budget=("--minutes", 0.2),
    prediction_seconds=12,
    options={"bertscore": {"layer": 17}, "seq2seq": {"min_tokens": 60, "max_tokens": 60}},
    training_options={"bert-joint": {"batch_tokens": 32_768}},
)
TINY = Size(
    words=80,
    documents=3,
    compared=2,
    trained_on=4,
    training_budget=("--epochs", 2),
    prediction_seconds=0,
    options={"bertscore": {"layer": 1}, "seq2seq": {"min_tokens": 6, "max_tokens": 6}},
    training_options={"pointer-generator": SMALL_NETWORK, "qasumm": SMALL_NETWORK},
)


def neural_plugins():
    """The bundled plugins that train or take a device."""
    bundled = (plugin for plugin in Registry().plugins if plugin.package == "hlbench")
    return [each for each in bundled if hasattr(each.factory, "train") or takes(each, "device")]


def takes(plugin, option):
    return option in inspect.signature(plugin.factory).parameters


class Check:
    """One plugin's training, comparison and timing."""

    def __init__(self, plugin, device, size, folder, examples):
        self.plugin, self.device, self.size = plugin, device, size
        self.folder, self.examples = folder, examples
        self.options = dict(size.options.get(plugin.name, {}))

    def figures(self):
        figures = {}
        if takes(self.plugin, "model"):
            self.options["model"] = self._model()
        if hasattr(self.plugin.factory, "train"):
            figures |= self._train()
        if takes(self.plugin, "device"):
            figures |= self._compare() | self._time()
        return figures

    def _model(self):
        import stand_ins

        shape = SHAPES.get(self.plugin.name, "bert-base")
        return stand_ins.model(shape, self.folder, tiny=self.size is TINY)

    def _train(self):
        """An item is what the plugin batches: a sentence for bert-joint."""
        out = self.folder / self.plugin.name
        options = dict(self.size.training_options.get(self.plugin.name, {}))
        if takes(self.plugin, "encoder"):
            options["encoder"] = self._model()
        settings = ",".join(f"{name}={value}" for name, value in options.items())
        command = ["train", f"{self.plugin.name}:{settings}".rstrip(":"), "--out", out]
        command += ["--dataset", self.folder / "train.jsonl", "--validation-size", 4]
        command += ["--device", self.device, *self.size.training_budget]
        command += ["--labels", "spans"] * hasattr(self.plugin.factory, "labels")
        if hlbench_command(list(map(str, command)), standalone_mode=False):
            raise RuntimeError("training failed")
        self.options["checkpoint"] = str(out)
        checks = list(map(json.loads, (out / "metrics.jsonl").read_text().splitlines()))
        # From the first check on, when the device is warm.
        items, seconds = (checks[-1][key] - checks[0][key] for key in ("items", "seconds"))
        return {"training, items/s": items / seconds if seconds else None}

    def _compare(self):
        examples = self.examples[: self.size.compared]
        expected = self._results(self._build("cpu", "float32"), examples)
        found = self._results(self._build(self.device, "float32"), examples)
        if not any(expected):
            raise RuntimeError("every result is empty, so a comparison would show nothing")
        same = np.mean(list(map(self._equal, expected, found)))
        if same < LEAST_SAME:
            raise RuntimeError(f"only {same:.0%} of the results equal the CPU's")
        fast = self._results(self._build(self.device, "auto"), examples)
        return {
            "same results, %": 100 * same,
            "CPU score": self._score(expected),
            "device score": self._score(found),
            "with precision=auto": self._score(fast),
        }

    def _time(self):
        """From text to results with the model loaded, for all documents or until time is up."""
        instance = self._build(self.device)
        self._results(instance, self.examples[:2])
        done, step = 0, getattr(instance, "documents_per_call", 256)
        fresh = [replace(each, document=replace(each.document)) for each in self.examples]
        started = time.perf_counter()
        while done < len(fresh):
            done += len(self._results(instance, fresh[done : done + step]))
            if (seconds := time.perf_counter() - started) > self.size.prediction_seconds:
                break
        return {"documents": done, "seconds": seconds, "documents/s": done / seconds}

    def _build(self, device, precision=None):
        options = {**self.options, "device": device}
        if precision and takes(self.plugin, "precision"):
            options["precision"] = precision
        if takes(self.plugin, "at_least"):  # a barely trained model may choose nothing
            options["at_least"] = 2
        return self.plugin.factory(**options)

    def _results(self, instance, examples):
        """For each document a metric's score, or else the texts that were chosen or written."""
        documents = [example.document for example in examples]
        if self.plugin.kind == "metric":
            leads = [Summary.from_spans(each, each.sentences[:3]) for each in documents]
            references = [list(map(Summary, example.references)) for example in examples]
            (parts,) = instance.score(documents, leads, references).values()
            return list(parts["f1"])
        if self.plugin.kind == "aligner":
            links = instance.align(documents, [example.abstract for example in examples])
            return [
                tuple(document.words[word] for _, word in own)
                for document, own in zip(documents, links, strict=True)
            ]
        return list(map(_texts, documents, instance.highlight(documents)))

    def _equal(self, first, second):
        return abs(first - second) < 0.01 if self.plugin.kind == "metric" else first == second

    def _score(self, results):
        """The metric's mean, or else ROUGE-1 F1."""
        if self.plugin.kind != "metric":
            references = [example.references for example in self.examples[: len(results)]]
            results = rouge.score(results, references)["rouge1"]["f1"]
        return float(np.mean(results))


def _texts(document, output):
    if isinstance(output, hlbench.Prediction):
        return Summary.from_prediction(document, output).sentences
    return Summary.from_spans(document, output).sentences


def run(device, size, only=None):
    """A row of figures for each plugin. One that fails doesn't stop the others."""
    import stand_ins

    examples, rows = list(stand_ins.examples(size.documents, size.words)), []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        training = stand_ins.examples(size.trained_on, size.words)
        stand_ins.write_examples(folder / "train.jsonl", training)
        for plugin in neural_plugins():
            if only and plugin.name not in only:
                continue
            row = {"plugin": plugin.name, "result": "ok"}
            try:
                row |= Check(plugin, device, size, folder, examples).figures()
            except Exception as error:
                traceback.print_exc()
                row["result"] = f"failed: {error}"
            print(row, file=sys.stderr, flush=True)  # in case time runs out before the table
            rows.append(row)
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--only", nargs="+", choices=[each.name for each in neural_plugins()])
    parser.add_argument("--tiny", action="store_true", help="small models and a few documents")
    arguments = parser.parse_args()
    os.environ["HF_HUB_OFFLINE"] = "1"
    import torch

    from hlbench import neural

    try:
        device = neural.choose_device(arguments.device)
    except hlbench.UsageError as error:
        parser.error(str(error))
    torch.backends.cudnn.allow_tf32 = False  # else LSTMs round where the CPU doesn't
    rows = run(arguments.device, TINY if arguments.tiny else FULL, arguments.only)
    print(f"{neural.device_name(device)}, torch {torch.__version__}\n")
    print(tabulate(rows, "keys", "github", floatfmt=".2f"))
    return int(any(row["result"] != "ok" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
