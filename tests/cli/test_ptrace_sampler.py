"""The ptrace sampler on live programs, with perf events denied as in a container."""
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import pytest
from harness import BUILD, MEMPROF, ROOT, as_user, c2c_json, memprof, need, run
from sharing import FALSE, announced, build, fault, need_two_cpus, samples

pytestmark = pytest.mark.live

DENY = BUILD / "tests/tools/deny"
CONTAINED = (DENY, "perf", MEMPROF)
ENOUGH_SAMPLES = 1000  # for a verdict
SCENES = ["short_waits", "ping_pong", "ignored_signals", "signals_between_waits", "late_signal",
          "handled_signals", "job_control", "transfers", "reads", "watched", "births_and_deaths"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("ptrace")


@pytest.fixture(scope="module")
def disturbed(folder):
    run(need("cc"), "-D_GNU_SOURCE", "-O2", "-g", "-pthread", ROOT / "tests/ptrace/disturbed.c",
        "-o", folder / "disturbed")
    return folder / "disturbed"


@pytest.fixture
def data(tmp_path):
    return tmp_path / "perf.data"


def record(data, *words, **options):
    return run(*CONTAINED, "record", "-o", data, *words, **options)


@contextlib.contextmanager
def started(*command):
    with subprocess.Popen([str(word) for word in command], start_new_session=True, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def tracer_of(pid):
    return int(re.search(r"TracerPid:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def timer_samples(data):
    return [sample for sample in samples(data) if sample["event"] == "soft-timer"]


def record_enough(data, *words):
    """On a busy machine the threads seldom run. The last word takes the seconds."""
    for seconds in (0.3, 2, 10):
        done = record(data, *words[:-1], words[-1].format(seconds))
        counts = Counter(sample["tid"] for sample in timer_samples(data))
        if sum(count > 30 for count in counts.values()) >= 2:
            break
    return announced(done.stdout)


def test_it_is_chosen_with_a_note_and_doctor_says_so(data):
    said = record(data, "sh", "-c", "exit 7", status=7).stderr.splitlines()
    assert "the ptrace sampler at 625 Hz" in said[0] and "seccomp" in said[1]
    assert not [line for line in said if "warning" in line]
    assert json.loads(run(*CONTAINED, "doctor", "--format", "json").stdout)["source"] == "ptrace"


def test_where_ptrace_is_denied_too_the_error_has_both_remedies(data):
    env = {**os.environ, "LSAN_OPTIONS": "detect_leaks=0"}  # it needs ptrace itself
    said = run(DENY, "perf,ptrace", MEMPROF, "record", "-o", data, "true", status=1, env=env).stderr
    assert "PERFMON" in said and "SYS_PTRACE" in said and not data.exists()


def test_whole_cpus_are_refused(data):
    assert "whole CPUs" in record(data, "--source", "ptrace", "-a", "--dry-run", status=2).stderr


@pytest.mark.parametrize("name, flags, options", [
    ("atomic_counters", ["-O2", "-static"], []),
    ("shared_memory", ["-O2"], ["-f"]),
    ("loaded_later", ["-O2"], []),
])
def test_each_thread_is_seen_on_its_own_bytes_and_cpu(folder, data, name, flags, options):
    """The program is the child of a shell, and pins its two threads."""
    program = build(name, folder, *flags)
    shared, = record_enough(data, "sh", "-c", " ".join([str(program), *options, "-s{}; :"]))
    uses = Counter((sample["tid"], sample["addr"], sample["cpu"]) for sample in timer_samples(data)
                   if sample["addr"] in shared)
    tids, addresses, cpus = zip(*uses)
    assert len(uses) == len(set(tids)) == len(set(addresses)) == 2
    assert set(cpus) == set(sorted(os.sched_getaffinity(0))[:2])
    assert {sample["comm"] for sample in timer_samples(data) if sample["addr"] in shared} == {
        program.name[:15]}
    assert all(sample["dso"] for sample in timer_samples(data) if sample["addr"] in shared)


def test_perf_reads_the_file_and_its_call_chains(folder, data):
    record_enough(data, "-g", build("atomic_counters", folder, "-O0"), "-s{}")
    done = run(need("perf"), "script", "-i", data, "-G", "-F", "event,addr")
    theirs = Counter((row.split()[0][:-1], int(row.split()[1], 16))
                     for row in done.stdout.splitlines())
    assert theirs == Counter((sample["event"], sample["addr"]) for sample in samples(data))
    assert not done.stderr
    assert re.search(r" work\n.* run_worker\n", run("perf", "script", "-i", data, "-F",
                                                    "ip,sym").stdout)


def record_until_found(data, program, *flags):
    """A busy machine may take a while to run both threads at once."""
    need_two_cpus()
    for seconds in (1, 4, 15):
        ranges = announced(record(data, *flags, program, f"-s{seconds}").stdout)
        if not (problem := fault(data, ranges, FALSE)):
            return ranges
    pytest.fail(problem)


def test_false_sharing_is_found_and_its_heap_block_named(folder, data):
    record_until_found(data, build("heap_sums", folder, "-O2"), "--heap")
    assert "heap_sums.c" in c2c_json(data)["lines"][0]["objects"][0]["alloc_site"]


def test_a_cheap_writer_is_found_with_debug_registers(folder, data):
    shared, = record_until_found(data, build("cheap_writer", folder, "-O2"))
    assert {sample["addr"] - shared[0] for sample in samples(data)
            if sample["event"] == "soft-evidence-watchpoint" and sample["addr"] in shared} == {0, 8}


# A turn must be well longer than a round, which takes 0.4 ms in a build with sanitizers.
@pytest.mark.parametrize("name, flags", [("cheap_writer", ["-DPADDED"]),
                                         ("taking_turns", ["-DTURN_SECONDS=0.005"])])
def test_a_program_without_contention_has_no_finding(folder, data, name, flags):
    need_two_cpus()
    for seconds in (1.5, 5, 15):
        ranges = announced(record(data, build(name, folder, "-O2", *flags), f"-s{seconds}").stdout)
        if c2c_json(data)["summary"]["samples"] >= ENOUGH_SAMPLES:
            break
    assert fault(data, ranges, None) is None


@pytest.mark.parametrize("scene", SCENES)
def test_the_program_is_undisturbed(disturbed, data, scene):
    assert run(disturbed, scene, 0.05, status=None).stdout == ""
    done = record(data, "-F", 5000, disturbed, scene, 1, status=None)
    assert (done.stdout, done.returncode) == ("", 0) and "tracer" not in done.stderr


@pytest.mark.parametrize("scene", ["watched", "transfers", "ping_pong"])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_the_program_outlives_its_recorders(disturbed, data, scene, number):
    """Each is ended at another moment of its first bursts."""
    with started(disturbed, scene, 3) as program:
        for delay_ms in range(40, 100, 3):
            with started(*CONTAINED, "record", "-F", 5000, "-o", data, "--pid",
                         program.pid) as recorder:
                recorder.stderr.readline()
                time.sleep(delay_ms / 1000)
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(recorder.pid, number)
            wait_until(lambda: not tracer_of(program.pid))
            time.sleep(0.02)
        assert (program.stdout.read(), program.wait()) == ("", 0)


def test_a_stopped_recorder_does_not_stop_the_program(disturbed, data):
    record(data, "sh", "-c",
           f"kill -STOP $PPID; {disturbed} watched; status=$?; kill -CONT $PPID; exit $status")
    assert timer_samples(data)


def test_a_killed_tracer_is_reported(data):
    done = record(data, "sh", "-c", "kill -9 $(sed -n 's/^TracerPid://p' /proc/$$/status); exit 3",
                  status=3)
    assert "tracer was killed" in done.stderr


def test_the_recording_ends_with_the_attached_process_and_a_second_tracer_is_refused(data):
    with started("cat") as target, started(*CONTAINED, "record", "-o", data, "--pid",
                                           target.pid) as recorder:
        recorder.stderr.readline()
        said = record(data.with_name("second"), "--pid", target.pid, status=1).stderr
        assert f"process {tracer_of(target.pid)} already traces" in said
        target.stdin.close()
        assert recorder.wait(60) == 0


def test_a_leak_sanitizer_is_left_alone(folder, data):
    program = build("atomic_counters", folder, "-O2", "-fsanitize=address")
    plain = {key: value for key, value in os.environ.items() if key != "ASAN_OPTIONS"}
    done = record(data, program, "-s0.01", env=plain)
    assert "detect_leaks=0" in done.stderr and not timer_samples(data)


def test_an_ordinary_user():
    with tempfile.TemporaryDirectory() as home:
        words = [shutil.copy(path, home) for path in (DENY, MEMPROF, need("sh"))]
        run(words[0], "perf", words[1], "record", "--duration", 1, words[2], "-c",
            "while :; do :; done", **as_user(Path(home)))
        assert "/sh" in memprof("script", "-f", cwd=home).stdout
