"""Times every stage beside its best alternative, in one run, and prints a Markdown table.

    python tests/benchmarks DATA [--only STAGE...] [--inputs NAME...] [--device cuda] [--cpu-time]

DATA holds cnndm/, cnndm-outputs/ and scitldr/. Run it on an idle machine, or add --cpu-time.
"""

import argparse
import tempfile
from pathlib import Path

import inputs
import stages
from hlbench.support.hardware import describe_hardware
from timing import Row, in_fresh_process, use_cpu_time


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=stages.ALL, default=stages.ALL)
    parser.add_argument("--inputs", nargs="+", choices=inputs.NAMES, default=inputs.USUAL)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--cpu-time", action="store_true")
    options = parser.parse_args()
    if options.cpu_time:
        use_cpu_time()
    data = options.data.absolute()
    print(f"{describe_hardware()}\n\n{Row.HEADER}")
    with tempfile.TemporaryDirectory() as scratch:
        folders = {
            name: Path(scratch, name) for name in {"sample", "cnndm", "long", *options.inputs}
        }
        for folder in folders.values():
            in_fresh_process(inputs.write, folder, data)
        bench = stages.Bench(data, folders, options.inputs, options.device)
        for stage in options.only:
            for row in getattr(bench, stage)():
                print(row, flush=True)


if __name__ == "__main__":
    main()
