"""The software sampler on live programs. Nothing here needs idle cores."""
import platform
import re
import resource
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from harness import MEMPROF, as_user, c2c_json, memprof, need, run
from sharing import FALSE, announced, build, fault, need_two_cpus, record, samples

pytestmark = pytest.mark.live
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
OP_BITS, STORE, LOCKED = 0x1F, 0x4, 0x2 << 24


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("soft")
    trial = memprof("record", "--source", "soft", "-o", path / "trial", "--", "true", status=None)
    if trial.returncode and any(word in trial.stderr for word in ("paranoid", "seccomp")):
        pytest.skip("this machine does not permit perf events")
    return path


def slots_by_thread(path, data, event="soft-timer"):
    """For each thread, the offsets and sizes that it used in the data."""
    slots = {}
    for sample in samples(path):
        if sample["event"] == event and sample["addr"] in data:
            slots.setdefault(sample["tid"], set()).add((sample["addr"] - data[0], sample["size"]))
    return sorted(map(sorted, slots.values()))


@pytest.mark.parametrize("name, flags, options, size", [
    ("atomic_counters", ["-O2", "-s"], [], 8),
    ("atomic_counters", ["-O2", "-static"], [], 8),
    ("byte_counters", ["-O2"], [], 1),
    ("vector_stores", ["-O2"], [], 16),
    ("shared_memory", ["-O2"], ["-f"], 8),
    pytest.param("generated_code", ["-O2"], [], 8, marks=x86_only),
])
def test_each_thread_is_seen_on_its_own_bytes_only(folder, name, flags, options, size):
    data, = record(folder / "own", build(name, folder, *flags), "-s0.2", *options)
    assert slots_by_thread(folder / "own", data) == [[(0, size)], [(size, size)]]


def test_a_running_process_is_attached_to(folder):
    with subprocess.Popen([build("atomic_counters", folder, "-O2"), "-s60"], text=True,
                          stdout=subprocess.PIPE) as program:
        try:
            data, = announced(program.stdout.readline())
            for seconds in (0.2, 2, 10):
                record(folder / "attached", "sleep", seconds, flags=["--pid", program.pid])
                if len(slots := slots_by_thread(folder / "attached", data)) > 1:
                    break
        finally:
            program.kill()
    assert slots == [[(0, 8)], [(8, 8)]]


def test_an_atomic_update_is_a_locked_store_and_perf_agrees(folder):
    path = folder / "locked"
    data, = record(path, build("atomic_counters", folder, "-O2"), "-s0.1", flags=["-g"])
    ours = samples(path)
    assert {int(sample["data_src"], 16) & (OP_BITS | LOCKED) for sample in ours
            if sample["addr"] in data and sample["size"] == 8} == {STORE | LOCKED}
    rows = run(need("perf"), "script", "-i", path, "-G", "-F", "event,addr").stdout.splitlines()
    theirs = Counter((row.split()[0][:-1], int(row.split()[1], 16)) for row in rows)
    assert theirs == Counter((sample["event"], sample["addr"]) for sample in ours)
    assert "counters+0x8" in run("perf", "mem", "report", "-i", path, "--stdio").stdout


def test_unwanted_accesses_keep_their_time_and_lose_their_address(folder):
    data, = record(folder / "loads", build("atomic_counters", folder, "-O2"), "-s0.1",
                   flags=["-t", "load"])
    found = samples(folder / "loads")
    assert len(found) > 10
    assert not [sample for sample in found if int(sample["data_src"], 16) & STORE]


@pytest.mark.parametrize("source", ["soft", "ptrace"])
def test_watchpoints_can_be_turned_off(folder, source):
    """The same run must have hits without the option, or their absence would prove nothing."""
    def has_hits(seconds, *flags):
        record(folder / "off", build("cheap_writer", folder, "-O2"), f"-s{seconds}",
               flags=["--source", source, *flags])
        return "soft-evidence-watchpoint" in {sample["event"] for sample in samples(folder / "off")}

    seconds = next((seconds for seconds in (0.3, 2, 10) if has_hits(seconds)), None)
    if not seconds and "refused by the kernel" in str(c2c_json(folder / "off")):
        pytest.skip("this machine has no debug registers")
    assert seconds and not has_hits(seconds, "--no-watchpoints")


def test_the_rings_leave_room_for_watchpoints_or_a_warning_says_so(folder):
    """Without RLIMIT_MEMLOCK, a user's allowance is just what the usual rings take."""
    def said(*flags):
        done = run(shutil.copy(MEMPROF, home), "record", "--source", "soft", *flags, "--", program,
                   "-s1", **as_user(Path(home)),
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0)))
        return done.stderr

    with tempfile.TemporaryDirectory() as home:
        program = shutil.copy(build("cheap_writer", folder, "-O2"), home)
        assert "mlock" not in said()
        assert re.search("no room for any watchpoints.*ulimit -l", said("-m", "512K"))


@x86_only
def test_time_on_a_load_that_loses_its_pointer_goes_to_its_line_without_an_address(folder):
    path = folder / "blind"
    for seconds in (0.5, 2, 10):
        data, = record(path, build("own_link", folder, "-O2"), f"-s{seconds}")
        report = c2c_json(path, "--show-all")
        if "refused by the kernel" in str(report):
            pytest.skip("this machine has no debug registers")
        lines = [line for line in report["lines"] if line["share"] > 0.15]
        if len(lines) == 2:
            break
    assert sorted(int(line["address"], 16) - data[0] for line in lines) == [0, 128]
    assert [len({*line["tids"]}) for line in lines] == [1, 1]
    timed = [sample["addr"] in data for sample in samples(path) if sample["event"] == "soft-timer"]
    assert sum(timed) < sum(line["samples"] for line in lines) / 2


def test_kernel_code_is_refused(folder):
    done = memprof("record", "--source", "soft", "-K", "-o", folder / "k", "--", "true", status=2)
    assert "cannot see kernel code" in done.stderr


@pytest.mark.parametrize("name, flags", [("atomic_counters", ["-DPADDED"]), ("read_only", [])])
def test_a_program_without_contention_has_no_finding(folder, name, flags):
    ranges = record(folder / "clean", build(name, folder, "-O2", *flags), "-s0.3")
    assert fault(folder / "clean", ranges, None) is None


def test_false_sharing_is_found(folder):
    """A busy machine may take a while to run both threads at once."""
    need_two_cpus()
    for seconds in (0.3, 2, 10):
        ranges = record(folder / "false", build("atomic_counters", folder, "-O2"), f"-s{seconds}")
        if not (problem := fault(folder / "false", ranges, FALSE)):
            return
    pytest.fail(problem)
