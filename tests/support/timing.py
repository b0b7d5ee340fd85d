"""Measures whole commands, for the benchmarks."""
import statistics
import subprocess
import tempfile
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.3f} s, {self.megabytes:.0f} MB"


def cost_once(command):
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        subprocess.run(["/usr/bin/time", "-f", "%M", "-o", peak.name, *map(str, command)],
                       check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return Cost(time.perf_counter() - start, int(peak.read()) / 1024)


def cost(*command, runs=5):
    """The median wall time and peak resident memory."""
    return Cost(*map(statistics.median, zip(*(cost_once(command) for _ in range(runs)))))
