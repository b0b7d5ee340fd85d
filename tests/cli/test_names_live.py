"""Programs that say what their data should be called are recorded with the heap tracker."""
import platform

import pytest
from harness import memprof, need, run
from program import SOURCES, Report

COMPILERS = [
    ("gcc", "cases.c", ["-O0"]),
    ("gcc", "cases.c", ["-O2"]),
    ("g++", "cases.cc", ["-O0"]),
    ("g++", "cases.cc", ["-O2"]),
    ("rustc", "cases.rs", ["-Copt-level=2"]),
]

pytestmark = [pytest.mark.live,
              pytest.mark.skipif(platform.machine() != "x86_64", reason="needs inline atomics")]


def check_names(folder, *command):
    data = folder / "perf.data"
    done = memprof("record", "--source", "soft", "--heap", "-o", data, "--", *command, status=None)
    if done.returncode and any(word in done.stderr for word in ("paranoid", "seccomp")):
        pytest.skip("this machine does not permit perf events")
    report, wrong = Report(data), []
    cases = [row.split("\t") for row in done.stdout.splitlines()]
    assert done.returncode == 0 and len(cases) >= 5, done.stderr
    for place, kind, name in cases:
        address = int(place, 16)
        names = {access["data"] or "" for access in report.accesses(address) if access["locked"]}
        kinds = {thing["kind"] for thing in report.line(address)["objects"]}
        if names != {name} or kind not in kinds:
            wrong.append(f"wanted {kind} {name!r}, got {kinds} {names}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("compiler, source, flags", COMPILERS, ids=str)
def test_each_access_has_the_name_that_its_program_expects(tmp_path, compiler, source, flags):
    run(need(compiler), "-g", *flags, SOURCES / source, "-o", tmp_path / "cases")
    check_names(tmp_path, tmp_path / "cases")


def test_a_binary_that_only_a_container_saw_keeps_its_names(tmp_path):
    inside = tmp_path / "inside"
    inside.mkdir()
    container = [need("unshare"), "-rm", "sh", "-ec"]
    mount = f"mount -t tmpfs none {inside}"
    if run(*container, mount, status=None).returncode:
        pytest.skip("this machine does not permit mount namespaces")
    run("gcc", "-g", "-O1", SOURCES / "cases.c", "-o", tmp_path / "cases")
    # The pause lets a busy recorder see the mapping while the process lives.
    check_names(tmp_path, *container, f"{mount}; mv {tmp_path}/cases {inside}; {inside}/cases 1")
