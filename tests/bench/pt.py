"""Intel PT's control flow beside perf, on 100 million instructions.

The trace repeats a single-stepped run of gzip. Both tools must print the same bytes, but for
lines that name a PLT entry, where perf 6.1 often has no name or a wrong one.
"""
import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import MEMPROF
from pt_recording import Recording, single_step, steps_of
from timing import cost_once

INSTRUCTIONS = 100_000_000


def write_trace(folder):
    (folder / "text").write_bytes(Path(__file__).read_bytes())
    run = single_step(folder, "gzip", folder / "text")
    recording = Recording(psb_bytes=16384)
    recording.play(run)
    return recording.write(folder / "pt.data", repeats=-(-INSTRUCTIONS // len(steps_of(run))))


def digest(command):
    with subprocess.Popen(command, stdout=subprocess.PIPE) as lister:
        with subprocess.Popen(["env", "LC_ALL=C", "grep", "-vF", "@plt"], stdin=lister.stdout,
                              stdout=subprocess.PIPE) as grep:
            return hashlib.file_digest(grep.stdout, "sha1").hexdigest()


def compare(path, *flags):
    commands = [[tool, "script", "-i", path, *flags] for tool in (MEMPROF, "perf")]
    ours, theirs = map(cost_once, commands)
    same = len(set(map(digest, commands))) == 1
    print(f"| `{' '.join(flags)}` | {ours} | {theirs} | {theirs.seconds / ours.seconds:.1f}x | "
          f"{'same' if same else 'DIFFERENT'} |", flush=True)
    return same


def main():
    print("| script | memprof | perf | Faster | Output |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = write_trace(Path(folder))
        results = [compare(path, "--itrace=b"), compare(path, "--itrace=b", "-F", "ip,addr"),
                   compare(path, "--itrace=i10000i", "-F", "ip")]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
