"""Times the neural plugins beside their alternatives, on CNN/DailyMail.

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
ROBERTA = "FacebookAI/roberta-base"
clock = time.perf_counter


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


def timed(function, examples, warm_up=None):
    """Seconds and result, after a warm-up, on documents whose words are yet to be found."""
    function(warm_up or examples[:2])
    fresh = [replace(each, document=replace(each.document)) for each in examples]
    started = clock()
    result = function(fresh)
    return clock() - started, result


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
def trained(examples, encoder, device, epochs):
    from hlbench import TrainingJob
    from hlbench_plugins.highlighters.bert_joint import BertJoint

    with tempfile.TemporaryDirectory() as folder:
        job = TrainingJob(examples, [], Path(folder), epochs=epochs, device=device)
        BertJoint(encoder=encoder, checks=2).train(job)
        yield folder


def prediction(data, device="cpu", documents=64, encoder=BERT):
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
    tokenizer = AutoTokenizer.from_pretrained(locate(encoder))
    network = AutoModel.from_pretrained(locate(encoder)).to(device)
    return compared(len(examples), seconds, timed(plain, examples)[0], sentences=sentences)


def marker_encoder(data, device="cpu", documents=32):
    from hlbench_plugins.highlighters.marker_encoder import MarkerEncoder

    return _encoder(MarkerEncoder(device=device), data, documents)


def salience_encoder(data, device="cpu", documents=16):
    from hlbench_plugins.highlighters.salience_encoder import SalienceEncoder

    return _encoder(SalienceEncoder(device=device), data, documents)


def _encoder(highlighter, data, documents):
    """The whole highlighter, beside its encoder alone on the same windows, in float32."""
    import torch

    from hlbench import compiled, neural

    device = highlighter.device
    network = neural.encoder_half(neural.load_model(highlighter._checkpoint)).to(device)
    padding, windows = network.config.pad_token_id, []

    def note_windows(module, inputs):
        if getattr(module, "num_embeddings", 0) == network.config.vocab_size:
            windows.extend(row[: row.nonzero().max() + 1] for row in inputs[0])  # we pad with 0

    def ours(examples):
        windows.clear()
        with compiled.forced(compile=True):
            return highlighter.highlight([example.document for example in examples])

    @torch.inference_mode()
    def plain(rows):
        for at in range(0, len(rows), 8):
            ids = torch.nn.utils.rnn.pad_sequence(rows[at : at + 8], True, padding)
            states = network(input_ids=ids, attention_mask=ids != padding).last_hidden_state
            states[:, 0, 0].tolist()

    warm_up, *examples = load(data, documents + 1)
    with torch.nn.modules.module.register_module_forward_pre_hook(note_windows):
        seconds, _ = timed(ours, examples, [warm_up])
    plain(windows[:1])
    started = clock()
    plain(sorted(windows, key=len))
    return compared(len(examples), seconds, clock() - started, windows=len(windows))


def bertscore(data, device="cpu", documents=16, model=ROBERTA):
    """Ten systems, beside one `BERTScorer.score` call for each. Both sides are in float32."""
    import numpy as np
    from bert_score import BERTScorer

    from hlbench import Summary, locate
    from hlbench_plugins.metrics.bertscore import BertScore
    from hlbench_plugins.metrics.bertscore.layers import default_layer
    from inputs import SYSTEMS, read

    released = [
        {record["id"]: record["summary"] for record in read(path)}
        for path in sorted(data.glob("cnndm-outputs/*.jsonl.gz"))
    ]
    metric = BertScore(model, device=device)
    package = BERTScorer(str(locate(model)), default_layer(model), device=device)

    def systems(examples):
        """The released outputs, and then extracts of three sentences."""
        texts = [example.document for example in examples]
        for outputs in released:
            yield [" ".join(np.atleast_1d(outputs[each.id])) for each in texts]
        for first in range(SYSTEMS - len(released)):
            yield [" ".join(map(e.text_of, (e.sentences * 3)[first : first + 3])) for e in texts]

    def ours(examples):
        texts = [example.document for example in examples]
        references = [list(map(Summary, example.references)) for example in examples]
        summaries = ([Summary((text,)) for text in system] for system in systems(examples))
        return [metric.score(texts, each, references)["bertscore"]["f1"] for each in summaries]

    def plain(examples):
        references = [" ".join(example.references[0]) for example in examples]
        return [100 * package.score(each, references)[2].numpy() for each in systems(examples)]

    warm_up, *examples = load(data, documents + 1)
    seconds, found = timed(ours, examples, [warm_up])
    alternative, expected = timed(plain, examples, [warm_up])
    difference = float(np.abs(np.subtract(found, expected)).max())
    return compared(len(examples), seconds, alternative, largest_difference=difference)


def main():
    global clock
    stages = {
        stage.__name__: stage
        for stage in (attention, prediction, marker_encoder, salience_encoder, bertscore)
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--only", nargs="+", choices=stages, default=list(stages))
    parser.add_argument("--documents", type=int, help="a GPU needs some hundreds")
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy")
    arguments = parser.parse_args()
    if arguments.cpu_time:
        clock = time.process_time
    sizes = {"documents": arguments.documents} if arguments.documents else {}
    for name in arguments.only:
        figures = stages[name](arguments.data, arguments.device, **sizes)
        print(name, json.dumps({key: round(x, 4) for key, x in figures.items()}), flush=True)


if __name__ == "__main__":
    main()
