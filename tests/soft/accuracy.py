"""Checks the sampler's addresses by single-stepping, and counts the samples that give one."""
import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from harness import tool
from programs import single_threaded
from sharing import record, samples

WINDOWS = 2000


def coverage(command, path):
    """Of a real recording's ticks: those charged to an address, and those that gave any."""
    record(path, *command)
    ticks = defaultdict(set)
    for sample in samples(path):
        ticks[sample["tid"], sample["time_ns"]] |= {sample["event"]} if sample["addr"] else set()
    return (sum("soft-timer" in events for events in ticks.values()) / len(ticks),
            sum(map(bool, ticks.values())) / len(ticks))


def main():
    passed = True
    print("program   addresses checked   of them ahead   wrong   ticks charged   with an address")
    with tempfile.TemporaryDirectory() as folder:
        for name, command in single_threaded(Path(folder)).items():
            steps = json.loads(tool("single_step", WINDOWS, *command).stdout)
            checked = steps["behind"] + steps["ahead"]
            wrong = steps["behind_wrong"] + steps["ahead_wrong"]
            charged, addressed = coverage(command, Path(folder, "perf.data"))
            print(f"{name:9} {checked:17} {steps['ahead']:15} {wrong:7} {charged:15.1%} "
                  f"{addressed:17.1%}", flush=True)
            passed &= checked > 0 and wrong <= checked / 1000 and addressed >= 0.75
    sys.exit(not passed)


if __name__ == "__main__":
    main()
