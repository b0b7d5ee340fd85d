"""Times naming 50 lines in a binary with over 100 MB of debug information."""
import sys
import tempfile
import time
from pathlib import Path

from large_program import LargeProgram
from program import Report

UNITS, LINES, MAX_SECONDS = 400, 50, 2


def time_names(title, data):
    start = time.monotonic()
    report = Report(data)
    seconds = time.monotonic() - start
    named = sum(line["accesses"][0]["data"] == "all[1].misses" and
                line["accesses"][0]["srcline"] is not None for line in report.lines.values())
    print(f"{title}: {named} lines named in {seconds:.2f} s")
    return named == LINES and seconds < MAX_SECONDS


def main():
    with tempfile.TemporaryDirectory() as name:
        large = LargeProgram(Path(name), UNITS, types=1200)
        print(f"{large.dwarf_size / 1e6:.0f} MB of .debug_info in {UNITS} units")
        used = range(0, UNITS, UNITS // LINES)
        near = large.record(Path(name, "near.data"), [(unit, unit) for unit in used])
        far = large.record(Path(name, "far.data"), [(unit, unit + 1) for unit in used])
        passed = [time_names("data in the code's unit", near),
                  time_names("data in another unit", far)]
        large.spoil_all_but([*used, *(unit + 1 for unit in used)])
        others = "damaged" in Report(far).notes
        print("other units were parsed" if others else "no other unit was parsed")
        return others or not all(passed) or large.dwarf_size < 100e6


if __name__ == "__main__":
    sys.exit(main())
