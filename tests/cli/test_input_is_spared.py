"""No command replaces the recording that it reads, under whatever name."""
import os
import subprocess
from pathlib import Path

import pytest

from harness import MEMPROF, memprof, tool
from perf_file import PerfFile

COMMANDS = ["archive", "inject"]


def link(path, target):
    os.symlink(target, path)
    return path


def directory(output, input_path):
    PerfFile.load("a.old").write_directory(Path("dir"))
    return output, input_path


CLASHES = {
    "itself": lambda: ("./a.old", "a.old"),
    "as .old": lambda: ("a", "a.old"),
    "as .old of a link's target": lambda: (link("link", "a"), "a.old"),
    "read through a link": lambda: ("a", link("link", "a.old")),
    "standard input": lambda: ("a", "-"),
    "a directory's member": lambda: directory("dir/data.1", "dir"),
    "a member beside the header": lambda: directory("dir/data.1", "dir/data"),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tool("simulate", "pebs", "a.old", "--samples", 100, "--binary", MEMPROF)
    Path("a").write_text("an earlier result")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def attempt(command, output, input_path, **options):
    with open("a.old", "rb") as stdin:
        return subprocess.run([MEMPROF, command, "-i", input_path, "-o", output], stdin=stdin,
                              stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("clash", CLASHES)
def test_refused(command, clash):
    output, input_path = CLASHES[clash]()
    before = contents()
    done = attempt(command, output, input_path)
    assert done.returncode == 2 and "would replace" in done.stderr
    assert contents() == before


@pytest.mark.parametrize("command", COMMANDS)
def test_standard_output_appended_to_the_input(command):
    before = contents()
    with open("a.old", "ab") as stdout:
        assert attempt(command, "-", "a.old", stdout=stdout).returncode == 2
    assert contents() == before


def test_a_name_that_does_not_exist_displaces_nothing():
    os.remove("a")
    before = contents()
    memprof("inject", "-i", "a.old", "-o", "a")
    assert before.items() < contents().items()
