"""What --heap adds to a malloc and free. Fails above 100 ns where nothing is unwound."""
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LIMIT_NS = 100
WAYS = {"same": "one block, again and again", "mixed": "4096 live blocks of mixed sizes",
        "unwound": "through strdup, unwound each time", "flood": "30 million live blocks"}


def peak_kib(pid):
    """Of the recorder alone: its resource usage would include the program's."""
    rows = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(row.split()[1]) for row in rows if row.startswith("VmHWM")), 0)


def measure(*command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        peak = 0
        while process.poll() is None:
            peak = max(peak, peak_kib(process.pid))
            time.sleep(0.02)
        return float(process.stdout.read()), peak


def best_of_three(*command):
    """Other work on the machine only ever adds time."""
    return min(measure(*command) for _ in range(3))


def main(memprof, program):
    over = False
    print(f"{'':36}{'record':>10}{'--heap':>10}{'added':>10}{'recorder':>10}{'file':>10}")
    with tempfile.TemporaryDirectory() as folder:
        data = os.path.join(folder, "perf.data")
        for way, title in WAYS.items():
            plain, _ = best_of_three(memprof, "record", "-o", data, "--", program, way)
            tracked, peak = best_of_three(memprof, "record", "--heap", "-o", data, "--", program,
                                          way)
            print(f"{title:36}{plain:7.0f} ns{tracked:7.0f} ns{tracked - plain:7.0f} ns"
                  f"{peak / 1024:6.0f} MiB{os.path.getsize(data) / 2**20:6.1f} MiB", flush=True)
            over |= way != "unwound" and tracked - plain > LIMIT_NS
    return f"--heap adds more than {LIMIT_NS} ns" if over else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
