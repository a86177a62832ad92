"""Times ROUGE beside rouge-score-rs and rouge-score, from strings, on CNN/DailyMail's test split.

    python tests/benchmarks/rouge.py DATA [--threads N]

DATA holds cnndm/test.parquet and cnndm-outputs/*.jsonl.gz. Each timing is the best of a few fresh
processes, so no word has been seen before; start-up (imports and compiled code) is timed apart.
"""

import argparse
import gzip
import json
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from multiprocessing import get_context
from pathlib import Path

METRICS = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
SYSTEMS = 10
SHARD = 2048  # documents in a call, as the runner makes them


def load(data):
    """Ten different systems (the released ones, then three-sentence extracts) and references."""
    import pyarrow.parquet as pq

    test = pq.read_table(data / "cnndm/test.parquet").to_pydict()
    systems = []
    for path in sorted((data / "cnndm-outputs").glob("*.jsonl.gz")):
        with gzip.open(path) as lines:
            by_id = {record["id"]: record["summary"] for record in map(json.loads, lines)}
        summaries = [by_id[id_] for id_ in test["id"]]
        systems.append([s.split("\n") if isinstance(s, str) else s for s in summaries])
    articles = [article.split(" . ", 20) for article in test["article"]]
    for first in range(SYSTEMS - len(systems)):
        systems.append([sentences[first : first + 3] for sentences in articles])
    return systems, [abstract.split("\n") for abstract in test["highlights"]]


def with_hlbench(systems, references):
    from hlbench import rouge

    rouge.score([["a"]], [[["a"]]], profile="rouge-score")
    references = [[reference] for reference in references]
    started = time.perf_counter()
    results = [
        rouge.score(system[at : at + SHARD], references[at : at + SHARD], profile="rouge-score")
        for system in systems
        for at in range(0, len(references), SHARD)
    ]
    seconds = time.perf_counter() - started
    return seconds, [sum(result[m]["f1"].sum() for result in results) for m in METRICS]


def with_package(systems, references, name):
    scorer = __import__(f"{name}.rouge_scorer").rouge_scorer.RougeScorer(METRICS, use_stemmer=True)
    batch = getattr(scorer, "score_batch", lambda *texts: list(map(scorer.score, *texts)))
    references = ["\n".join(reference) for reference in references]
    seconds, totals = 0, [0] * len(METRICS)
    for system in systems:
        predictions = ["\n".join(prediction) for prediction in system]
        started = time.perf_counter()
        results = batch(references, predictions)
        seconds += time.perf_counter() - started
        for index, metric in enumerate(METRICS):
            totals[index] += sum(100 * result[metric].fmeasure for result in results)
    return seconds, totals


def start_up():
    started = time.perf_counter()
    from hlbench import rouge

    rouge.score([["a"]], [[["a"]]])
    return time.perf_counter() - started, None


def all_pairs(documents):
    import numpy as np

    from hlbench.significance import compare_pairs

    scores = np.random.default_rng(0).uniform(0, 100, (SYSTEMS, documents))
    compare_pairs(scores[:, :100], [(0, 1)])
    started = time.perf_counter()
    compare_pairs(scores, list(combinations(range(SYSTEMS), 2)))
    return time.perf_counter() - started, None


def fresh(job, *arguments, repeats=3):
    """The quickest of some runs of a job, each in a new process."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return min(pool.submit(job, *arguments).result() for _ in range(repeats))


def report(label, systems, references, package, repeats):
    ours, our_totals = fresh(with_hlbench, systems, references)
    theirs, totals = fresh(with_package, systems, references, package, repeats=repeats)
    if any(abs(a - b) > 1e-5 for a, b in zip(our_totals, totals, strict=True)):
        raise SystemExit(f"The scores differ from {package}'s: {our_totals} and {totals}")
    print(f"{label}: hlbench {ours:.2f} s, {package} {theirs:.2f} s, {theirs / ours:.1f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--threads", default="2")
    parser.add_argument("--quick", action="store_true", help="skip rouge-score, which is slow")
    options = parser.parse_args()
    os.environ.update(NUMBA_NUM_THREADS=options.threads, RAYON_NUM_THREADS=options.threads)

    systems, references = load(options.data)
    print(f"{len(references):,} documents, {options.threads} threads, equal scores checked")
    report(f"{SYSTEMS} systems", systems, references, "rouge_score_rs", repeats=3)
    report("1 system", systems[:1], references, "rouge_score_rs", repeats=3)
    if not options.quick:
        report("1 system", systems[:1], references, "rouge_score", repeats=1)
    print(f"all pairs tested, with intervals: {fresh(all_pairs, len(references))[0]:.2f} s")
    print(f"start-up: {fresh(start_up)[0]:.2f} s")
    with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
        print(f"first start-up, which compiles: {fresh(start_up, repeats=1)[0]:.2f} s")


if __name__ == "__main__":
    main()
