"""How c2c report grows with the recording and with threads. Needs 6 GB in $TMPDIR."""
import resource
import statistics
import tempfile
from pathlib import Path

from c2c import report_cost, simulate
from harness import MEMPROF
from timing import cost, cost_once

SMALL, LARGE = 2_000_000, 20_000_000

# Each at a tenth of its size and at its size.
BURDENS = {
    "100,000 short processes": lambda n: ("pebs", "--processes", 10_000 * n),
    "a million mappings": lambda n: ("pebs", "--mappings", 100_000 * n),
    "a million context switches": lambda n: ("spe", "--switches", 100_000 * n),
    "all contention inferred": lambda n: ("spe", "--inferred"),
    "100,000 contended lines": lambda n: ("pebs", "--planted", 5_000 * n, "--percent", 100,
                                          "--cpus", 4),
}


def wall_and_cpu_seconds(path, jobs):
    def cpu_seconds():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = cpu_seconds()
    wall = cost_once([MEMPROF, "c2c", "report", "-i", path, "--format", "json", "--jobs", jobs])
    return wall.seconds, cpu_seconds() - before


def gain_and_serial_share(path):
    """Medians of alternating runs. While two threads have work for one, a CPU is idle."""
    gains, shares = [], []
    for _ in range(7):
        (alone, _), (wall, cpu) = (wall_and_cpu_seconds(path, jobs) for jobs in (1, 2))
        gains.append(alone / wall)
        shares.append((2 * wall - cpu) / cpu)
    return statistics.median(gains), statistics.median(shares)


def sizes_and_threads(path):
    print("| Source | Shape | 2 M samples | 20 M samples | Growth | Two threads | Serial share |")
    print("|---|---|---|---|---|---|---|")
    for source in ("spe", "pebs"):
        for shape in ("hot", "mixed", "streaming"):
            small = report_cost(simulate(path, source, "--shape", shape, samples=SMALL))
            large = report_cost(simulate(path, source, "--shape", shape, samples=LARGE), runs=3)
            gain, serial = gain_and_serial_share(path)
            print(f"| {source} | {shape} | {small} | {large} "
                  f"| {large.seconds / small.seconds:.1f}x | {gain:.2f}x | {serial:.1%} |",
                  flush=True)


def burdens(path):
    print("\n| Recording of 2 M samples with | A tenth of both | All |\n|---|---|---|")
    for name, words in BURDENS.items():
        costs = [report_cost(simulate(path, *words(n), samples=SMALL // 10 * n), runs=3)
                 for n in (1, 10)]
        print(f"| {name} | {costs[0]} | {costs[1]} |", flush=True)


def bounded_memory(path):
    print("\n| Under `ulimit -v` of 2 GB | Size | Cost |\n|---|---|---|")
    forms = {"file": (80_000_000, [], '"$0" c2c report -i "$1"'),
             "pipe": (LARGE, ["--pipe"], 'cat "$1" | "$0" c2c report -i -'),
             "zstd": (LARGE, ["--zstd", 1], '"$0" c2c report -i "$1"')}
    for name, (samples, flags, line) in forms.items():
        source = "pebs" if name == "zstd" else "spe"
        simulate(path, source, "--shape", "streaming", *flags, samples=samples)
        taken = cost("sh", "-c", f"ulimit -v 2000000; {line} --format json", MEMPROF, path, runs=1)
        print(f"| {source}, {name} | {path.stat().st_size / 1e9:.1f} GB | {taken} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for table in (sizes_and_threads, burdens, bounded_memory):
            table(Path(scratch, "bench.data"))
