"""How much longer programs take under a software sampler: the median of paired runs."""
import argparse
import math
import statistics
import sys
import tempfile
from pathlib import Path

from harness import MEMPROF, run
from programs import single_threaded, write_text

SOFT = [MEMPROF, "record", "--source", "soft"]
# For each source, what is compared: a name, the recorder, and the slowdown that it may cause.
RECORDERS = {
    "soft": [
        ("default", SOFT, 0.05),
        ("10 kHz", [*SOFT, "-F", 10000], 0.15),
        # The kernel's timer with no registers, stack or analysis: no sampler can cost less.
        ("bare 10 kHz", [MEMPROF, "record", "-e", "software/config=1,period=100000/u"], math.inf),
    ],
    "ptrace": [("default", [MEMPROF, "record", "--source", "ptrace"], 0.10)],
}
# The shell times the program alone, without the recorder's start and end.
TIMED = ["bash", "-c", 'TIMEFORMAT="elapsed %R"; time "$@"', "-"]


def seconds(command, *recorder):
    report = run(*recorder, *TIMED, *command).stderr
    return float(report.split("elapsed ")[1].split()[0].replace(",", "."))


def slowdowns(command, recorders, path, pairs):
    """Many runs in rotating order, since a virtual machine's speed drifts from second to second."""
    ratios = {name: [] for name, _, _ in recorders}
    order = [(None, []), *((name, [*words, "-o", path, "--"]) for name, words, _ in recorders)]
    for _ in range(pairs):
        order = order[1:] + order[:1]
        times = {name: seconds(command, *words) for name, words in order}
        for name in ratios:
            ratios[name].append(times[name] / times[None] - 1)
    return {name: statistics.median(values) for name, values in ratios.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these programs")
    parser.add_argument("--pairs", type=int, default=80)
    parser.add_argument("--source", choices=RECORDERS, default="soft")
    args, passed = parser.parse_args(), True
    recorders = RECORDERS[args.source]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        commands = single_threaded(folder, 0.5)
        commands["xz-T2"] = ["xz", "-T2", "-3", "--block-size=256K", "-kf",
                             write_text(folder / "medium", 6)]
        for program in args.names or commands:
            found = slowdowns(commands[program], recorders, folder / "perf.data", args.pairs)
            print(f"{program:8}", *(f"  {name} {found[name]:+6.1%}" for name in found), flush=True)
            passed &= all(found[name] <= limit for name, _, limit in recorders)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
