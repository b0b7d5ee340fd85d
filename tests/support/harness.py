"""Finds and runs the programs that the build made."""
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MEMPROF_BUILD", ROOT / "build"))
MEMPROF = BUILD / "memprof"
SANITIZED = bool(os.environ.get("MEMPROF_SANITIZE"))

# By default a sanitizer exits with 1, which a test of bad input would take for a clean error.
os.environ.setdefault("ASAN_OPTIONS", "exitcode=99")
os.environ.setdefault("UBSAN_OPTIONS", "exitcode=99:print_stacktrace=1")


# Recording fills the build-id cache, and reports may ask a server: tests touch neither.
CACHE = tempfile.TemporaryDirectory(prefix="memprof-cache-")
os.environ["PERF_BUILDID_DIR"] = CACHE.name
os.environ.pop("DEBUGINFOD_URLS", None)


def run(*command, status=0, timeout=120, **options):
    """Run a command and insist on its exit status; status=None accepts any."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    if options.setdefault("text", True):
        options.setdefault("errors", "replace")
    done = subprocess.run([str(word) for word in command], capture_output=True, timeout=timeout,
                          **options)
    assert status in (None, done.returncode), f"{command}: exit {done.returncode}\n{done.stderr}"
    return done


def memprof(*words, **options):
    return run(MEMPROF, *words, **options)


def commands():
    """Every command's name, as --help lists them."""
    listing = memprof("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.strip().split("  ")[0] for line in listing.splitlines()]


def tool(name, *words, **options):
    """Run a program of tests/tools."""
    return run(BUILD / "tests/tools" / name, *words, **options)


def c2c_json(path, *flags):
    return json.loads(memprof("c2c", "report", "-i", path, "--format", "json", *flags).stdout)


def as_user(folder):
    """Options for run() that make it an ordinary user's command, in a folder of that user's."""
    nobody = 65534
    place = {"cwd": folder, "env": {**os.environ, "HOME": str(folder),
                                    "PERF_BUILDID_DIR": str(folder / ".debug")}}
    if os.geteuid():
        return place
    os.chown(folder, nobody, nobody)
    return {**place, "user": nobody, "group": nobody, "extra_groups": []}


def need_whole_machine():
    if not os.environ.get("MEMPROF_TEST_WHOLE_MACHINE"):
        pytest.skip("it records other programs too: set MEMPROF_TEST_WHOLE_MACHINE=1")


def need(program):
    """The path of an outside program; skips the test where it is not installed."""
    return shutil.which(program) or pytest.skip(f"{program} is not installed")
