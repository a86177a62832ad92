"""How time and memory grow with a document's size, for each plugin that needs no download.

python tests/benchmarks/growth.py DATA [--cpu-time]
"""

import argparse
import json
import tempfile
import tracemalloc
from pathlib import Path

from timing import clocked, use_cpu_time

SIZES = (10_000, 100_000)
RUNS = {
    "lead": {},
    "random": {},
    "lexrank": {},
    "bm25": {},
    "salience": {},
    "marker": {},
    "oracle-sentence": {},
    "oracle-segment": {},
    "oracle-segment:smoother=clause": {},
    "oracle-segment:smoother=none": {},
    "oracle-best:unit=sentence": {},
    "oracle-best:unit=clause": {},
    "oracle-best:unit=span": {},
    "file:path=summary.jsonl": {},
    "project:path=summary.jsonl": {},
    "lead:sentences=100000": {
        "metrics": ["shape", "overlap", "agreement"],
        "against": ["abstract", "lead:budget=99"],
    },
}


def documents(data, size):
    """Prose, the same without punctuation, and one word repeated."""
    import pyarrow.parquet as pq

    words = " ".join(
        pq.read_table(data / "cnndm/test.parquet")["article"][:300].to_pylist()
    ).split()
    plain = [word for word in words if word.isalnum()]
    return [" ".join(listed[:size]) for listed in (words, plain, ["buffalo"] * size)]


def measure(system, settings, text, folder):
    """Seconds for a whole comparison, and the most megabytes that Python and NumPy allocated."""
    import hlbench

    summary = " ".join(text.split()[500:560:2] + text.split()[900:930])
    (folder / "dataset.jsonl").write_text(
        json.dumps({"id": 1, "article": text, "abstract": summary})
    )
    (folder / "summary.jsonl").write_text(json.dumps({"id": 1, "summary": summary}))
    system = system.replace("path=", f"path={folder}/")

    def run():
        hlbench.compare(system, dataset=folder / "dataset.jsonl", cache=False, **settings)

    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return clocked(run)[0], peak / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--cpu-time", action="store_true")
    options = parser.parse_args()
    if options.cpu_time:
        use_cpu_time()
    small, large = (documents(options.data, size) for size in SIZES)
    print("| system | prose | no punctuation | one word repeated |\n| --- | --: | --: | --: |")
    with tempfile.TemporaryDirectory() as scratch:
        for system, settings in RUNS.items():
            measure(system, settings, small[0], Path(scratch))
            cells = []
            for texts in zip(small, large, strict=True):
                before, after = (measure(system, settings, text, Path(scratch)) for text in texts)
                cells.append(
                    f"{before[0]:.2f} → {after[0]:.2f} s, {before[1]:.0f} → {after[1]:.0f} MB"
                )
            name = (
                "every metric, on the whole text"
                if settings
                else f"`{system.partition(':path')[0]}`"
            )
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
