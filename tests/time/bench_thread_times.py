"""What thread times add to a recording, as medians of paired runs.

The slowdown is the figure that matters, but is noisy. The recorder's added CPU time, as a share of
the time of all CPUs, is steadier, and misses only what the kernel does in the program's threads.
"""
import argparse
import json
import math
import os
import statistics
import sys
import tempfile
from pathlib import Path

from harness import MEMPROF, ROOT, run

CPUS = len(os.sched_getaffinity(0))
PROGRAMS = {
    "compute": (CPUS, CPUS, "compute"),
    "lock": (2 * CPUS, 2 * CPUS, "lock"),
    "faults": (CPUS, CPUS, "faults"),
    "1000-idle": (1000, CPUS, "compute"),
    "1000-busy": (1000, 1000, "compute"),
}
LIMIT = 0.01


def measure(command, path, flags):
    """The seconds that the work took, and the recorder's share of the CPUs."""
    seconds = float(run(MEMPROF, "record", "-N", "-o", path, *flags, "--", *command).stdout)
    cost = json.loads(run(MEMPROF, "info", "-i", path, "--format", "json").stdout)["overhead"]
    return seconds, cost["recorder_ns"] / cost["elapsed_ns"] / CPUS


def added_costs(command, path, pairs):
    """In alternating order, since a virtual machine's speed drifts."""
    for pair in range(pairs):
        order = [[], ["--no-thread-times"]][::1 if pair % 2 else -1]
        found = {not flags: measure(command, path, flags) for flags in order}
        yield found[True][0] / found[False][0] - 1, found[True][1] - found[False][1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these programs")
    parser.add_argument("--pairs", type=int, default=100)
    args, passed = parser.parse_args(), True
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch) / "busy"
        run("cc", "-O2", "-g", "-pthread", ROOT / "tests/time/busy.c", "-o", program)
        for name in args.names or PROGRAMS:
            command, path = [program, *PROGRAMS[name]], program.with_name("perf.data")
            found, shares = map(sorted, zip(*added_costs(command, path, args.pairs)))
            # These ranks bound the median with 95% confidence, whatever the distribution.
            rank = max(0, round(len(found) / 2 - 0.98 * math.sqrt(len(found))) - 1)
            print(f"{name:10} slowdown {statistics.median(found):+6.1%}  "
                  f"({found[rank]:+.1%} to {found[-1 - rank]:+.1%})  "
                  f"recorder {statistics.median(shares):+.2%}", flush=True)
            passed &= found[rank] <= LIMIT
    sys.exit(not passed)


if __name__ == "__main__":
    main()
