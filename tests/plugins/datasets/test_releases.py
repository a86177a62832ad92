"""The published datasets, their tasks, and figures that an independent script measured on them."""

import functools
import importlib
from itertools import permutations

import numpy as np
import pytest

from hlbench import Document, Example, Span, Summary, UsageError
from hlbench.support.cache import Cache
from hlbench.testing import assert_conforms
from hlbench_plugins.datasets.releases import Release, conversation
from hlbench_plugins.highlighters.lead import Lead
from hlbench_plugins.highlighters.random import Random
from hlbench_plugins.metrics.agreement import Agreement

# The releases' own counts, less the documents that also occur in the test split.
SIZES = {
    "cast-snippets": {"train": 1855 - 950, "test": 950},
    "lfqa-summary": {"train": 793, "validation": 170, "test": 171},
    "qmsum": {"train": 237, "test": 244},
    "spark": {"train": 237 - 119, "test": 119},
    "telegraphic": {"train": 100, "test": 100},
    "scitldr": {"train": 1992 - 2, "validation": 619 - 1, "test": 618},
    "dialogsum": {"train": 500 - 7, "test": 500},
}
PEOPLE_TASKS = list(SIZES)[:5]


def module(name):
    return importlib.import_module(f"hlbench_plugins.datasets.{name.replace('-', '_')}")


@pytest.fixture(scope="module")
def examples(shared):
    @functools.cache
    def read(name, split):
        registered = {}
        module(name).register_datasets(registered.__setitem__)
        return list(registered[name]().examples(split))

    return read


def kappas(example, predictions, people):
    references = [[Summary((), example.spans, annotations)] for annotations in people]
    summaries = [Summary((), tuple(spans)) for spans in predictions]
    documents = [example.document] * len(summaries)
    return Agreement().score(documents, summaries, references)["agreement"]["kappa"]


def score(system, name, examples):
    task, test = module(name).TASK, examples(name, "test")
    outputs = system(share=task.share, unit=task.unit).highlight([one.document for one in test])
    return np.nanmean(
        [kappas(one, [spans], [one.annotations]) for one, spans in zip(test, outputs, strict=True)]
    )


def test_a_test_split_is_parsed_once_and_comes_back_whole():
    document = Document("a", "One two. Three four.", breaks=(9,), query="Why?")
    people = ((Span(0, 3),), (Span(0, 8),))
    given = [Example(document, (("One.", "Two."),), annotations=people, group="g")]
    reads = []

    class Counted(Release):
        def read(self, split):
            reads.append(split)
            return iter(given)

    with Cache().active():
        first, second = list(Counted().examples("test")), list(Counted().examples("test"))
    assert repr(first) == repr(second) == repr(given)
    assert reads == ["test"]


def test_a_tested_text_is_left_out_of_training():
    class Towns(Release):
        def read(self, split):
            texts = {"train": ["The dam burst.", "Rain fell."], "test": ["the dam burst ."]}[split]
            return (Example(Document(text, text)) for text in texts)

    assert [example.document.text for example in Towns().examples("train")] == ["Rain fell."]
    with pytest.raises(UsageError, match="train, test"):
        Towns().examples("validation")


def test_no_sentence_runs_into_the_next_turn():
    chat = conversation("", ["Ann: so we", "Bob: yes. We do", "", "Bob: yes. We do"])
    sentences = list(map(chat.text_of, chat.sentences))
    assert sentences == ["Ann: so we", "Bob: yes.", "We do", "Bob: yes.", "We do"]


@pytest.mark.slow
@pytest.mark.parametrize("name", SIZES)
def test_sizes_are_those_of_the_release(name, examples):
    assert {split: len(examples(name, split)) for split in SIZES[name]} == SIZES[name]
    assert module(name).TASK.documents == SIZES[name]["test"]


@pytest.mark.parametrize("name", ["lfqa-summary", "spark", "dialogsum"])
def test_conformance(name, shared):
    assert_conforms(name)


@pytest.mark.slow
def test_no_task_trains_on_a_text_that_any_task_tests(examples):
    train, test = (
        {example.document.content_hash for name in SIZES for example in examples(name, split)}
        for split in ("train", "test")
    )
    assert not train & test


@pytest.mark.parametrize(("name", "groups"), [("cast-snippets", 22), ("qmsum", 35), ("spark", 49)])
def test_groups(name, groups, examples):
    train, test = ({one.group for one in examples(name, split)} for split in ("train", "test"))
    assert len(test) == groups
    assert not train & test


@pytest.mark.slow
@pytest.mark.parametrize("name", PEOPLE_TASKS)
def test_the_share_is_what_people_marked_in_the_training_split(name, examples):
    shares, described = [], {}
    for example in examples(name, "train"):
        document = described.setdefault(example.document.text, example.document)
        words = np.fromiter(map(bool, document.terms), bool)
        people = example.annotations or [example.spans]
        shares.append(np.mean([document.marked(spans)[words].mean() for spans in people]))
    assert module(name).TASK.share == pytest.approx(np.mean(shares), abs=0.006)


@pytest.mark.parametrize(("name", "expected"), [("cast-snippets", 40.0), ("lfqa-summary", 49.2)])
def test_people_agree_with_each_other(name, expected, examples):
    means = []
    for example in examples(name, "test"):
        systems, others = zip(*permutations(example.annotations, 2), strict=True)
        values = np.array(kappas(example, systems, [(other,) for other in others]))
        if not np.isnan(values).all():
            means.append(np.nanmean(values))
    assert np.mean(means) == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize(("name", "expected"), [("cast-snippets", -4.6), ("spark", 10.9)])
def test_lead(name, expected, examples):
    assert score(Lead, name, examples) == pytest.approx(expected, abs=0.5)


@pytest.mark.slow
def test_random_agrees_only_by_chance(examples):
    assert abs(np.mean([score(Random, name, examples) for name in PEOPLE_TASKS])) < 2
