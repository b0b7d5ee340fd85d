"""mem report beside perf's, with the default keys and every row, on 2 million simulated samples."""
import os
import sys
import tempfile
from pathlib import Path

from harness import MEMPROF
from listings import simulate
from timing import cost


def compare(folder, source, shape):
    path = simulate(folder, source, "--shape", shape, "--binary", MEMPROF, samples=2_000_000)
    words = ["mem", "report", "-i", path, "--stdio", "--itrace=M"]
    os.sync()
    ours, theirs = cost(MEMPROF, *words), cost("perf", *words, runs=3 if shape == "hot" else 1)
    print(f"| {source} | {shape} | {ours} | {theirs} | {theirs.seconds / ours.seconds:.0f}x |",
          flush=True)


def main():
    print("| Source | Shape | memprof mem report | perf | Faster |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for source in ("spe", "pebs"):
            for shape in sys.argv[1:] or ("hot", "mixed", "streaming"):
                compare(Path(folder), source, shape)


if __name__ == "__main__":
    main()
