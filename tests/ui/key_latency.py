# SPDX-License-Identifier: GPL-2.0-only
"""Times the browser's answer to keys with 100,000 lines listed. Fails above 50 ms."""
import fcntl
import os
import pty
import select
import statistics
import struct
import sys
import tempfile
import termios
import time

from harness import MEMPROF, tool

LIMIT_MS = 50
DOWN, PAGE_DOWN = "\033OB", "\033[6~"
# Each step is timed. Those after a sort or a filter arrive while it is still at work.
STEPS = [
    ("down", [DOWN] * 50),
    ("page down", [PAGE_DOWN] * 50),
    ("end and start", ["G", "g"] * 10),
    ("open a line and go back", ["\r", "q", DOWN] * 10),
    ("sort by a name", [">", ">", ">"]),
    ("move while it sorts", [PAGE_DOWN] * 20),
    ("type a filter", list("/sharing\r")),
    ("sort by other columns", [">", "r"] * 6),
]
# Each of these reads the recording again when it is first opened, so the limit is not theirs.
PASSES = [("first look at Functions", "2"), ("first look at Matrix", "3"),
          ("first look at Timeline", "4")]


def start(path, columns, rows):
    pid, terminal = pty.fork()
    if not pid:
        fcntl.ioctl(1, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        os.execve(MEMPROF, [MEMPROF, "c2c", "report", "-i", path],
                  {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"})
    read_until(terminal, b"1/100000")
    answer_ms(terminal, "")
    return pid, terminal


def read_until(terminal, mark):
    seen = b""
    while mark not in seen:
        assert select.select([terminal], [], [], 120)[0], f"no {mark} in {seen[-500:]}"
        seen += os.read(terminal, 65536)


def answer_ms(terminal, key):
    """Keys are handled in turn, so the bell for Ctrl-G rings once the key's screen is drawn."""
    begun = time.perf_counter()
    os.write(terminal, key.encode() + b"\a")
    read_until(terminal, b"\a")
    return 1000 * (time.perf_counter() - begun)


def measure(path, columns, rows):
    pid, terminal = start(path, columns, rows)
    worst = 0
    print(f"{columns}x{rows}{'median':>26} {'longest':>10}")
    for name, keys in STEPS:
        times = [answer_ms(terminal, key) for key in keys]
        worst = max(worst, *times)
        print(f"  {name:<24}{statistics.median(times):4.1f} ms {max(times):7.1f} ms")
    for name, key in PASSES:
        print(f"  {name:<24}{answer_ms(terminal, key):15.1f} ms")
    os.close(terminal)
    os.waitpid(pid, 0)
    return worst


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/perf.data"
        tool("simulate", "pebs", path, "--planted", 50000, "--percent", 100, "--cpus", 4,
             "--samples", 1200000, "--binary", MEMPROF)
        worst = max(measure(path, 80, 24), measure(path, 200, 50))
    return worst > LIMIT_MS and f"a key took more than {LIMIT_MS} ms"


if __name__ == "__main__":
    sys.exit(main())
