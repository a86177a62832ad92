import random

import numpy as np
import pytest

from hlbench import Document, UsageError
from hlbench_plugins.aligners.attention import Attention


def text(words, seed=0):
    """Words of one and of two pieces."""
    vocabulary = [f"w{n}" for n in range(20)] + ["ab", "cd", "."]
    return Document("", " ".join(random.Random(seed).choices(vocabulary, k=words)))


def plain_links(folder, document, abstract, layer, heads):
    """The whole model's attention, from transformers' own teacher forcing."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, PreTrainedTokenizerFast

    model = AutoModelForSeq2SeqLM.from_pretrained(folder, attn_implementation="eager")
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=f"{folder}/tokenizer.json")
    prefix = ["w1:"] if model.config.model_type == "t5" else []
    source = tokenizer(prefix + document.words, is_split_into_words=True)
    target = tokenizer(abstract.words, is_split_into_words=True)
    output = model(
        torch.tensor([source.input_ids]),
        labels=torch.tensor([target.input_ids]),
        output_attentions=True,
    )
    weights = output.cross_attentions[layer - 1][0, heads].mean(0).tolist()
    summed = np.zeros((len(abstract.words), len(document.words)))
    for row, written in zip(weights, target.word_ids(), strict=True):
        for weight, read in zip(row, source.word_ids(), strict=True):
            if written is not None and read is not None and read >= len(prefix):
                summed[written, read - len(prefix)] += weight
    return list(enumerate(summed.argmax(1).tolist()))


@pytest.mark.parametrize("kind", ["t5", "bart"])
@pytest.mark.parametrize(("layer", "heads"), [(2, None), (3, (2,))])
def test_links_are_those_of_the_plain_call(tiny_model, kind, layer, heads):
    aligner = Attention(tiny_model(kind), layer, heads, precision="float32", device="cpu")
    document, abstract = text(40), text(25, seed=1)
    (links,) = aligner.align([document], [abstract])
    chosen = [1] if heads else slice(None)
    assert links == plain_links(tiny_model(kind), document, abstract, layer, chosen)
    assert len({word for _, word in links}) > 1


@pytest.mark.parametrize("kind", ["t5", "bart"])
def test_padded_batches_as_on_a_card_give_the_same_links(tiny_model, kind, monkeypatch):
    aligner = Attention(tiny_model(kind), window=48, precision="float32", device="cpu")
    documents, abstracts = [text(n, n) for n in (5, 150, 30)], [text(n, n) for n in (90, 4, 12)]
    alone = aligner.align(documents, abstracts)
    monkeypatch.setattr("hlbench_plugins.aligners.links.batch_tokens", lambda _: 4096)
    assert aligner.align(documents, abstracts) == alone


def test_the_end_of_a_long_document_can_be_linked(tiny_model):
    # Its last word has so many pieces that their attention adds up to the most.
    document = Document("", "w3 " * 20_000 + "abcdefghijklmnopqrstuvwx")
    (links,) = Attention(tiny_model("t5"), window=64).align([document], [text(300)])
    assert [word for word, _ in links] == list(range(300))
    assert 20_000 in {word for _, word in links}


def test_odd_texts(tiny_model):
    pairs = [("", "w1"), ("w1", ""), ("w1", "w2 w3"), ("猫", "犬が"), ("\u00ad", "🙂")]
    documents, abstracts = ([Document("", pair[side]) for pair in pairs] for side in (0, 1))
    links = Attention(tiny_model("t5")).align(documents, abstracts)
    assert links == [[], [], [(0, 0), (1, 0)], [(0, 0), (1, 0)], [(0, 0)]]


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("t5", {"layer": 4}, "layers 1 to 3"),
        ("t5", {"heads": (1, 3)}, "heads 1 to 2"),
        ("bert", {}, "not a sequence-to-sequence model"),
    ],
)
def test_what_the_model_lacks_is_named(tiny_model, kind, options, message):
    with pytest.raises(UsageError, match=message):
        Attention(tiny_model(kind), **options).align([text(3)], [text(3)])
