"""`python -m hlbench`, which is also what `torchrun -m hlbench train` starts."""

from hlbench.cli import main

if __name__ == "__main__":
    main(prog_name="hlbench")
