"""c2c report beside perf's, on simulated recordings of 2 million samples."""
import json
import os
import tempfile
from pathlib import Path

from harness import MEMPROF, c2c_json, tool
from timing import Cost, cost


def simulate(path, source, *flags, samples=2_000_000):
    """Writes a recording, and insists that the report finds its lines: else no time counts."""
    truth = json.loads(tool("simulate", source, path, "--samples", samples, "--binary", MEMPROF,
                            *flags).stdout)
    os.sync()
    planted = {line for line, verdict in truth["lines"].items() if "sharing" in verdict}
    found = {line["address"] for line in c2c_json(path)["lines"]}
    assert found == planted, f"{source} {flags}: {len(found ^ planted)} lines are wrong"
    return path


def report_cost(path, *flags, runs=5):
    """The dearer of perf's tables and of JSON, which has the verdicts and names."""
    forms = [cost(MEMPROF, "c2c", "report", "-i", path, *form, *flags, runs=runs)
             for form in (["--stdio"], ["--format", "json"])]
    return Cost(*map(max, zip(*forms)))


def main():
    print("| Source | Shape | memprof | perf | Faster | Smaller |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for source in ("spe", "pebs"):
            for shape in ("hot", "mixed", "streaming"):
                path = simulate(Path(folder, "bench.data"), source, "--shape", shape)
                ours = report_cost(path)
                theirs = cost("perf", "c2c", "report", "-i", path, "--stdio", runs=1)
                print(f"| {source} | {shape} | {ours} | {theirs} "
                      f"| {theirs.seconds / ours.seconds:.0f}x "
                      f"| {theirs.megabytes / ours.megabytes:.0f}x |", flush=True)


if __name__ == "__main__":
    main()
