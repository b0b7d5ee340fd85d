"""Programs that say what their data should be called are recorded with the heap tracker."""
import os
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


def record_live(folder, *command, flags=()):
    done = memprof("record", "--source", "soft", *flags, "-o", folder / "perf.data", "--",
                   *command)
    return done.stdout, Report(folder / "perf.data")


@pytest.mark.parametrize("flags", [[], ["-fno-plt"], ["-static"]], ids=str)
def test_a_lock_on_the_heap_is_named_by_what_its_caller_passed(tmp_path, flags):
    (tmp_path / "lock.c").write_text("""
        #include <pthread.h>
        #include <stdlib.h>
        #include "cases.h"
        struct queue { long length; pthread_spinlock_t lock; } *volatile queue;
        int main(void) {
            queue = calloc(1, sizeof(*queue));
            printf("%p", (void *)&queue->lock);
            REPEAT((pthread_spin_unlock(&queue->lock), pthread_spin_lock(&queue->lock)));
        }""")
    run("gcc", "-g", "-O2", f"-I{SOURCES}", *flags, tmp_path / "lock.c", "-o", tmp_path / "lock")
    address, report = record_live(tmp_path, tmp_path / "lock")
    assert "struct queue.lock" in {each["data"] for each in report.accesses(int(address, 16))}


def test_the_block_of_an_allocatable_array_has_its_name(tmp_path):
    (tmp_path / "grown.f90").write_text("""
        program grown
          integer(8), allocatable :: hits(:, :)
          allocate(hits(2, 2))
          !$omp parallel num_threads(1)
          do i = 1, 10000000
            !$omp atomic
            hits(1, 2) = hits(1, 2) + 1
          end do
          !$omp end parallel
          print *, loc(hits(1, 2))
        end program""")
    run(need("gfortran"), "-g", "-O2", "-fopenmp", tmp_path / "grown.f90", "-o", tmp_path / "grown")
    address, report = record_live(tmp_path, tmp_path / "grown", flags=["--heap"])
    assert report.access(int(address))["data"] == "hits(:,:)[2]"


def test_java_is_asked_for_the_names_of_its_methods(tmp_path):
    (tmp_path / "Spin.java").write_text("""
        public class Spin {
            static volatile long count;
            static void work() {  // long enough to be compiled, also on a busy machine
                for (long start = System.nanoTime(); System.nanoTime() - start < 7e8;)
                    for (int i = 0; i < 1_000_000; i++) count++;
            }
            public static void main(String[] words) {
                work();
                System.out.print(ProcessHandle.current().pid());
            }
        }""")
    run(need("javac"), tmp_path / "Spin.java")
    pid, report = record_live(tmp_path, "env", need("java"), "-cp", tmp_path, "Spin")
    os.remove(f"/tmp/perf-{pid}.map")
    assert any("Spin.work" in (each["symbol"] or "")
               for line in report.lines.values() for each in line["accesses"])
