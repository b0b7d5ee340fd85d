"""What --heap adds to a malloc and free, and to programs that do little else.

Fails if it adds more than 100 ns, makes Rust or make take 3 times as long, or takes 3 times as long
with 200 threads as with two.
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


def compare(title, first, second):
    """Returns the median ratio of paired runs."""
    pairs = [(seconds(*first), seconds(*second)) for _ in range(PAIRS)]
    before, after = map(statistics.median, zip(*pairs))
    ratio = statistics.median(later / earlier for earlier, later in pairs)
    print(f"{title:36}{before:8.2f} s{after:8.2f} s{ratio:10.1f}", flush=True)
    return ratio


def write_makefile(path):
    names = " ".join(f"unit{number}.o" for number in range(20000))
    path.write_text(f"all: {names}\n%.o:\n\tcc $(addprefix -I,a b c) -c $(@:.o=.c) -o $@\n")
    return path


def main(memprof, program, rust_program):
    with tempfile.TemporaryDirectory() as folder:
        data = os.path.join(folder, "perf.data")
        added = time_calls(memprof, data, program)
        plain, heap = ([memprof, "record", *flags, "-o", data, "--"] for flags in ([], ["--heap"]))
        make = ["make", "-nf", write_makefile(Path(folder, "rules"))]
        print(f"\n{'':36}{'record':>10}{'--heap':>10}{'ratio':>10}")
        rust = compare("Rust that formats strings", plain + [rust_program], heap + [rust_program])
        build = compare("make -n with 20,000 targets", plain + make, heap + make)
        crowd = [program, "crowd"]
        compare("200 threads that only allocate", plain + crowd, heap + crowd)
        print(f"\n{'':36}{'2 threads':>10}{'200':>10}{'ratio':>10}")
        threads = compare("the same calls under --heap", heap + [program, "two"], heap + crowd)
    ratio = max(rust, build, threads)
    if added > LIMIT_NS:
        return f"--heap adds more than {LIMIT_NS} ns"
    return f"--heap takes {ratio:.1f} times as long" if ratio >= LIMIT_RATIO else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
