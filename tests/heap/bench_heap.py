"""What --heap adds to a malloc and free, and to programs that do little else.

Fails if it adds more than 100 ns, or makes a recording take 3 times as long.
"""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LIMIT_NS, LIMIT_RATIO, PAIRS = 100, 3, 5
WAYS = {"same": "one block, again and again", "mixed": "4096 live blocks of mixed sizes",
        "unwound": "through strdup", "flood": "30 million live blocks"}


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


def time_calls(memprof, data, program):
    """Returns the most that was added."""
    added = []
    print(f"{'':36}{'record':>10}{'--heap':>10}{'added':>10}{'recorder':>10}{'file':>10}")
    for way, title in WAYS.items():
        plain, _ = best_of_three(memprof, "record", "-o", data, "--", program, way)
        tracked, peak = best_of_three(memprof, "record", "--heap", "-o", data, "--", program, way)
        print(f"{title:36}{plain:7.0f} ns{tracked:7.0f} ns{tracked - plain:7.0f} ns"
              f"{peak / 1024:6.0f} MiB{os.path.getsize(data) / 2**20:6.1f} MiB", flush=True)
        added.append(tracked - plain)
    return max(added)


def seconds(*command):
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def time_programs(memprof, data, programs):
    """Returns the highest ratio. Each is the median of paired runs."""
    ratios = []
    print(f"\n{'':36}{'record':>10}{'--heap':>10}{'ratio':>10}")
    for title, command in programs.items():
        pairs = [[seconds(memprof, "record", *flags, "-o", data, "--", *command)
                  for flags in ([], ["--heap"])] for _ in range(PAIRS)]
        plain, tracked = map(statistics.median, zip(*pairs))
        ratios.append(statistics.median(second / first for first, second in pairs))
        print(f"{title:36}{plain:8.2f} s{tracked:8.2f} s{ratios[-1]:10.1f}", flush=True)
    return max(ratios)


def write_makefile(path):
    names = " ".join(f"unit{number}.o" for number in range(20000))
    path.write_text(f"all: {names}\n%.o:\n\tcc $(addprefix -I,a b c) -c $(@:.o=.c) -o $@\n")
    return path


def main(memprof, program, rust_program):
    with tempfile.TemporaryDirectory() as folder:
        data = os.path.join(folder, "perf.data")
        added = time_calls(memprof, data, program)
        ratio = time_programs(memprof, data, {
            "Rust that formats strings": [rust_program],
            "make -n with 20,000 targets": ["make", "-nf", write_makefile(Path(folder, "rules"))],
            "200 threads that only allocate": [program, "crowd"]})
    if added > LIMIT_NS:
        return f"--heap adds more than {LIMIT_NS} ns"
    return f"--heap takes {ratio:.1f} times as long" if ratio >= LIMIT_RATIO else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
