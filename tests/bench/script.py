"""script and inject beside perf's, on simulated recordings of 2 million samples."""
import os
import tempfile
from pathlib import Path

from harness import MEMPROF
from listings import simulate
from timing import cost_once


def median_cost(command, output):
    """Each run writes a new file: replacing the last one would be timed too."""
    costs = []
    for _ in range(3):
        costs.append(cost_once(command))
        output.unlink(missing_ok=True)
    return sorted(costs)[1]


def compare(source, words, output):
    ours, theirs = (median_cost([program, *words], output) for program in (MEMPROF, "perf"))
    print(f"| {words[0]} | {source} | {ours} | {theirs} | {theirs.seconds / ours.seconds:.1f}x |",
          flush=True)


def main():
    print("| Command | Source | memprof | perf | Faster |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "injected.data")
        for source in ("pebs", "spe"):
            path = simulate(Path(folder), source, "--binary", MEMPROF, samples=2_000_000)
            os.sync()
            compare(source, ["script", "-i", path, "--itrace=M"], output)
        compare("spe", ["inject", "-i", path, "--itrace=M", "--strip", "-o", output], output)


if __name__ == "__main__":
    main()
