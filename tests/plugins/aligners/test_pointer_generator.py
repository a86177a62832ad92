import random

import numpy as np
import pytest

from hlbench import Document, Example, TrainingJob
from hlbench_plugins.aligners.pointer_generator import PointerGenerator

torch = pytest.importorskip("torch")


def examples(count, seed):
    """The abstract is the unknown words after "name" and "place", so it must be copied."""
    generator = random.Random(seed)
    for number in range(count):
        name, place = f"n{seed}x{number}", f"p{seed}x{number}"
        parts = [f"name {name}", f"place {place}", f"o{number}", *["and"] * generator.randrange(4)]
        generator.shuffle(parts)
        yield Example(Document(str(number), " ".join(parts)), ((f"{name} {place}",),))


@pytest.fixture(scope="module")
def aligner(tmp_path_factory):
    torch.set_num_threads(1)
    out = tmp_path_factory.mktemp("pointer-generator")
    sizes = {"vocabulary": 3, "embedding": 16, "hidden": 16, "batch_tokens": 128}
    job = TrainingJob(list(examples(400, 0)), list(examples(20, 1)), out, epochs=8, device="cpu")
    PointerGenerator(**sizes, learning_rate=0.02).train(job)
    return PointerGenerator(str(out), "cpu")


@pytest.mark.slow
def test_it_learns_to_point_at_what_it_copies(aligner):
    unseen = list(examples(50, 2))
    links = aligner.align([e.document for e in unseen], [e.abstract for e in unseen])
    right = [
        example.abstract.words[written] == example.document.words[read]
        for example, own in zip(unseen, links, strict=True)
        for written, read in own
    ]
    assert len(right) == 100
    assert np.mean(right) > 0.95
    assert len(aligner.provenance().trained_on) == 420


def test_padding_changes_no_link(aligner, monkeypatch):
    documents, abstracts = zip(*((e.document, e.abstract) for e in examples(20, 3)), strict=True)
    alone = aligner.align(documents, abstracts)
    monkeypatch.setattr("hlbench_plugins.aligners.links.batch_tokens", lambda _: 4096)
    assert aligner.align(documents, abstracts) == alone


def test_odd_and_long_texts(aligner):
    texts = ["", "猫", "and " * 20_000 + "name Zoë"]
    links = aligner.align([Document("", text) for text in texts], [Document("", "Zoë")] * 3)
    assert links == [[], [(0, 0)], [(0, 20_001)]]


def test_the_mixture_is_a_distribution_and_coverage_counts_repeats():
    from hlbench_plugins.aligners.pointer_generator.network import Network

    torch.manual_seed(0)
    network = Network(vocabulary=5, embedding=4, hidden=4)
    source = torch.tensor([[3, 5, 3, 6]]).expand(7, -1)
    every_first_token = torch.stack([torch.arange(7), torch.full((7,), 3)], 1)
    surprise, _ = network.losses(source, source > 0, every_first_token)
    assert (-surprise[:, 0]).exp().sum().item() == pytest.approx(1)
    _, repetition = network.losses(source[:1, :1], source[:1, :1] > 0, torch.tensor([[3, 3, 3]]))
    assert repetition.tolist() == [[0, 1, 1]]


def test_the_shipped_network_links_copied_words():
    document = Document(
        "",
        "The council voted on Monday to close the old harbour bridge for repairs. "
        "Engineers found deep cracks in two of its towers last winter.",
    )
    abstract = Document("", "Engineers found deep cracks in two of its towers.")
    (links,) = PointerGenerator(device="cpu").align([document], [abstract])
    assert [document.words[read] for _, read in links[1:9]] == abstract.words[1:9]
