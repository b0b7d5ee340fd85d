"""Builds and records the programs of tests/workloads/sharing, and judges the report."""
import json
import os

import pytest
from harness import ROOT, c2c_json, memprof, need, run

SOURCES = ROOT / "tests/workloads/sharing"
FALSE, TRUE, MIXED = "false-sharing", "true-sharing", "mixed"


def need_two_cpus():
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("threads cannot contend on one CPU")


def build(name, folder, *flags):
    source, = SOURCES.glob(f"{name}.c*")
    program = folder / "".join([name, *flags])
    if not program.exists():
        run(need("c++" if source.suffix == ".cc" else "cc"), "-D_GNU_SOURCE", "-g", "-pthread",
            *flags, source, "-o", program)
    return program


def announced(output):
    """The ranges of addresses that a workload says its threads may contend for."""
    rows = [line.split()[1:] for line in output.splitlines() if line.startswith("DATA ")]
    return [range(int(start, 16) & ~63, int(start, 16) + int(size)) for start, size in rows]


def record(path, *command, flags=()):
    return announced(memprof("record", "--source", "soft", *flags, "-o", path, "--",
                             *command).stdout)


def samples(path):
    """Every sample, evidence too, with its address as a number."""
    rows = memprof("script", "-i", path, "--format", "json", "--show-evidence").stdout.splitlines()
    return [{**row, "addr": int(row["addr"] or "0", 16)} for row in map(json.loads, rows)]


def lines_in(path, ranges):
    """The report's lines on the announced data, and all others."""
    inside, outside = [], []
    for line in c2c_json(path)["lines"]:
        ours = any(int(line["address"], 16) in addresses for addresses in ranges)
        (inside if ours else outside).append(line)
    return inside, outside


def fault(path, ranges, wanted):
    """What is wrong with the report, or None. A wanted verdict of None means no finding."""
    inside, outside = lines_in(path, ranges)
    verdicts = {line["verdict"] for line in inside}
    if alarms := [line["address"] for line in outside if line["verdict"] in (FALSE, MIXED)]:
        return f"false alarm at {alarms[0]}"
    if verdicts != ({wanted} if wanted else set()):
        return f"wanted {wanted or 'nothing'}, got {', '.join(verdicts) or 'nothing'}"
    return None
