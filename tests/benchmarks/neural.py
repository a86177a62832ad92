"""Times `attention` and `bert-joint` beside the plain transformers calls, on CNN/DailyMail.

    python tests/benchmarks/neural.py DATA [--device cuda] [--only attention prediction ...]

DATA holds cnndm/test.parquet. Articles are cut at 400 words. Both sides start from text with
their models loaded and warm, and every function returns a dict of what it measured.
"""

import argparse
import json
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

T5, BERT = "google-t5/t5-small", "google-bert/bert-base-uncased"


def load(data, count=None):
    """Examples spread evenly over the split, with their first three sentences as labels."""
    import pyarrow.parquet as pq

    from hlbench import Document, Example

    rows = pq.read_table(data / "cnndm/test.parquet").to_pylist()
    examples = []
    for row in rows[:: max(1, len(rows) // count)][:count] if count else rows:
        document = Document(row["id"], row["article"]).truncated(400)
        abstract = tuple(row["highlights"].split("\n"))
        examples.append(Example(document, (abstract,), tuple(document.sentences[:3])))
    return examples


def timed(function, examples):
    """Seconds and result, after a warm-up, on documents whose words are yet to be found."""
    function(examples[:2])
    fresh = [replace(each, document=replace(each.document)) for each in examples]
    started = time.perf_counter()
    result = function(fresh)
    return time.perf_counter() - started, result


def in_shards(function, items, size):
    return [
        result for at in range(0, len(items), size) for result in function(items[at : at + size])
    ]


def compared(documents, seconds, alternative, **more):
    figures = {"documents": documents, "seconds": seconds, "alternative_seconds": alternative}
    return {**figures, "ratio": alternative / seconds, **more}


def attention(data, device="cpu", documents=40, model=T5):
    """Beside one float32 call a document with `output_attentions=True`."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    from hlbench import locate
    from hlbench_plugins.aligners.attention import Attention

    aligner = Attention(model, device=device)
    tokenizer = AutoTokenizer.from_pretrained(locate(model))
    network = AutoModelForSeq2SeqLM.from_pretrained(locate(model), attn_implementation="eager")
    network.to(device)

    def ours(examples):
        return aligner.align([e.document for e in examples], [e.abstract for e in examples])

    @torch.inference_mode()
    def plain(examples):
        for example in examples:
            texts = "summarize: " + example.document.text, example.abstract.text
            inputs = tokenizer(texts[0], text_target=texts[1], return_tensors="pt").to(device)
            output = network(**inputs, output_attentions=True)
            output.cross_attentions[1][0].mean(0).argmax(-1).tolist()

    examples = load(data, documents)
    seconds, _ = timed(lambda part: in_shards(ours, part, 256), examples)
    return compared(len(examples), seconds, timed(plain, examples)[0])


@contextmanager
def trained(examples, encoder, device, epochs, batch_tokens=None):
    from hlbench import TrainingJob
    from hlbench_plugins.highlighters.bert_joint import BertJoint

    with tempfile.TemporaryDirectory() as folder:
        job = TrainingJob(examples, [], Path(folder), epochs=epochs, device=device)
        BertJoint(encoder=encoder, batch_tokens=batch_tokens, checks=2).train(job)
        yield folder


def prediction(data, device="cpu", documents=64, encoder=BERT, alternative=True):
    """Beside the same encoder in float32, in batches of 32 sentences in document order."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    from hlbench import locate
    from hlbench_plugins.highlighters.bert_joint import BertJoint

    @torch.inference_mode()
    def plain(examples):
        sentences = [e.document.text_of(span) for e in examples for span in e.document.sentences]
        for at in range(0, len(sentences), 32):
            batch = sentences[at : at + 32]
            inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
            network(**inputs.to(device)).last_hidden_state[:, 0, 0].tolist()

    def ours(examples):
        texts = [example.document for example in examples]
        return in_shards(highlighter.highlight, texts, BertJoint.documents_per_call)

    examples = load(data, documents)
    sentences = sum(len(example.document.sentences) for example in examples)
    with trained(examples[:1], encoder, device, epochs=0.1) as checkpoint:
        highlighter = BertJoint(checkpoint, threshold="0", device=device)
        seconds, _ = timed(ours, examples)
    if not alternative:
        return {"documents": len(examples), "sentences": sentences, "seconds": seconds}
    tokenizer = AutoTokenizer.from_pretrained(locate(encoder))
    network = AutoModel.from_pretrained(locate(encoder)).to(device)
    return compared(len(examples), seconds, timed(plain, examples)[0], sentences=sentences)


def whole_split(data, device="cuda", encoder=BERT):
    """Prediction on all 11,490 documents."""
    return prediction(data, device, None, encoder, alternative=False)


def host(data, device="cpu", encoder=BERT):
    """What `whole_split` asks of the host before the model runs, and of a card. Needs no card."""
    import numpy as np

    from hlbench import neural
    from hlbench_plugins.highlighters.bert_joint import inputs, prediction

    tokenizer = neural.load_tokenizer(encoder)

    def batches_of(examples):
        made = inputs.Inputs([example.document for example in examples], tokenizer, 512)
        lengths = np.diff(made.bounds)
        return [lengths[batch] for batch in neural.token_batches(lengths, prediction._CARD_TOKENS)]

    seconds, batches = timed(
        lambda part: in_shards(batches_of, part, prediction._CHUNK), load(data)
    )
    padded = sum(int(lengths.max()) * len(lengths) for lengths in batches)
    return {"seconds": seconds, "batches": len(batches), "pieces_with_padding": padded}


def training(data, device="cuda", documents=None, encoder=BERT, tokens=32_768):
    """Sentences a second in the second half of an epoch, in a full-size run's batches."""
    with trained(load(data, documents), encoder, device, 1, tokens) as checkpoint:
        half, end = map(json.loads, Path(checkpoint, "metrics.jsonl").read_text().splitlines())
    rate = (end["items"] - half["items"]) / (end["seconds"] - half["seconds"])
    return {"sentences": end["items"], "sentences_a_second": rate}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument(
        "--only", nargs="+", choices=["attention", "prediction", "whole_split", "host", "training"]
    )
    arguments = parser.parse_args()
    on_card = arguments.device.startswith("cuda")
    names = ["attention", "whole_split", "training"] if on_card else ["attention", "prediction"]
    for name in arguments.only or names:
        sizes = {"documents": 512} if on_card and name in ("attention", "prediction") else {}
        figures = globals()[name](arguments.data, arguments.device, **sizes)
        print(
            name, json.dumps({key: round(value, 2) for key, value in figures.items()}), flush=True
        )


if __name__ == "__main__":
    main()
