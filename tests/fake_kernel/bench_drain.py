"""Has the fake kernel write a trace at over 200 MB/s; the recorder must keep up, and cheaply."""
import resource
import sys
import tempfile
import time
from pathlib import Path

from fake_machine import graviton

# The fake offers a tenth more, because it does not make up for time in which it was held up.
MIN_RATE, RATE, SECONDS, MAX_CORES = 200e6, 220e6, 3, 0.5


def measure(cpus):
    with tempfile.TemporaryDirectory() as directory:
        machine = graviton(Path(directory))
        machine.step("flood", bytes=int(RATE * SECONDS), bytes_per_second=int(RATE), cpus=cpus)
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        machine.record("-U", "-c", 16384)
        elapsed, after = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        info = machine.info()
    cores = (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / elapsed
    drained = sum(cpu["bytes"] for cpu in info["aux_buffers"])
    gaps = sum(cpu["truncations"] for cpu in info["aux_buffers"])
    rate = drained / info["overhead"]["elapsed_ns"] * 1e9
    print(f"from {cpus} CPUs: {drained / 1e6:.0f} MB at {rate / 1e6:.0f} MB/s, {gaps} truncations, "
          f"{cores:.2f} of a core, the fake kernel's share included")
    return not gaps and cores < MAX_CORES and rate >= MIN_RATE


if __name__ == "__main__":
    sys.exit(not all([measure(1), measure(4)]))
