"""How much longer programs take under the software sampler: the median of paired runs."""
import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from harness import MEMPROF, run
from programs import single_threaded, write_text

LIMITS = {4000: 0.05, 10000: 0.15}
# The shell times the program alone, without the recorder's start and end.
TIMED = ["bash", "-c", 'TIMEFORMAT="elapsed %R"; time "$@"', "-"]


def seconds(command, *recorder):
    report = run(*recorder, *TIMED, *command).stderr
    return float(report.split("elapsed ")[1].split()[0].replace(",", "."))


def slowdowns(command, path, pairs):
    ratios = {frequency: [] for frequency in LIMITS}
    order = [None, *LIMITS]
    for _ in range(pairs):
        order = order[1:] + order[:1]
        times = {frequency: seconds(command, MEMPROF, "record", "--source", "soft", "-F", frequency,
                                    "-o", path, "--") if frequency else seconds(command)
                 for frequency in order}
        for frequency in LIMITS:
            ratios[frequency].append(times[frequency] / times[None] - 1)
    return {frequency: statistics.median(values) for frequency, values in ratios.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these programs")
    parser.add_argument("--pairs", type=int, default=9)
    args, passed = parser.parse_args(), True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        commands = single_threaded(folder)
        commands["xz-T2"] = ["xz", "-T2", "-3", "--block-size=1M", "-kf",
                             write_text(folder / "medium", 8)]
        for program in args.names or commands:
            found = slowdowns(commands[program], folder / "perf.data", args.pairs)
            print(f"{program:8}", *(f"{hz:7} Hz {found[hz]:+6.1%}" for hz in LIMITS), flush=True)
            passed &= all(found[hz] <= limit for hz, limit in LIMITS.items())
    sys.exit(not passed)


if __name__ == "__main__":
    main()
