"""How much longer programs take under the software sampler: the median of paired runs."""
import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from harness import MEMPROF, run
from programs import single_threaded, write_text

SOFT = [MEMPROF, "record", "--source", "soft"]
RECORDERS = {
    "default": SOFT,
    "10 kHz": [*SOFT, "-F", 10000],
    # The kernel's timer with no registers, stack or analysis: no sampler can cost less.
    "bare 10 kHz": [MEMPROF, "record", "-e", "software/config=1,period=100000/u"],
}
LIMITS = {"default": 0.05, "10 kHz": 0.15}
# The shell times the program alone, without the recorder's start and end.
TIMED = ["bash", "-c", 'TIMEFORMAT="elapsed %R"; time "$@"', "-"]


def seconds(command, *recorder):
    report = run(*recorder, *TIMED, *command).stderr
    return float(report.split("elapsed ")[1].split()[0].replace(",", "."))


def slowdowns(command, path, pairs):
    """Many runs in rotating order, since a virtual machine's speed drifts from second to second."""
    ratios = {name: [] for name in RECORDERS}
    order = [None, *RECORDERS]
    for _ in range(pairs):
        order = order[1:] + order[:1]
        times = {name: seconds(command, *([*RECORDERS[name], "-o", path, "--"] if name else []))
                 for name in order}
        for name in RECORDERS:
            ratios[name].append(times[name] / times[None] - 1)
    return {name: statistics.median(values) for name, values in ratios.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these programs")
    parser.add_argument("--pairs", type=int, default=80)
    args, passed = parser.parse_args(), True
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        commands = single_threaded(folder, 0.5)
        commands["xz-T2"] = ["xz", "-T2", "-3", "--block-size=256K", "-kf",
                             write_text(folder / "medium", 6)]
        for program in args.names or commands:
            found = slowdowns(commands[program], folder / "perf.data", args.pairs)
            print(f"{program:8}", *(f"  {name} {found[name]:+6.1%}" for name in found), flush=True)
            passed &= all(found[name] <= limit for name, limit in LIMITS.items())
    sys.exit(not passed)


if __name__ == "__main__":
    main()
