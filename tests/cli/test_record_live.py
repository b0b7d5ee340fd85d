"""`record` on this machine's kernel. Page faults and timers stand in for a PMU."""
import contextlib
import functools
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from fake_machine import Machine
from harness import MEMPROF, as_user, memprof, need, need_whole_machine, run
from sharing import build

pytestmark = pytest.mark.live

FAULTS = ("-U", "-e", "software/config=2,period=1/")
SPIN = ("sh", "-c", "echo; while :; do :; done")
# A second thread touches 300 new pages when it reads a line. Both threads' ids are printed first.
TOUCHER = (sys.executable, "-S", "-c", """
import _thread, mmap, os
def touch():
    print(os.getpid(), _thread.get_native_id(), flush=True)
    os.read(0, 1)
    memory[::mmap.PAGESIZE] = bytes(300)
    os._exit(0)
memory = mmap.mmap(-1, 300 * mmap.PAGESIZE)
_thread.start_new_thread(touch, ())
os.read(os.pipe()[0], 1)
""")


@functools.cache
def doctor():
    return json.loads(memprof("doctor", "--format", "json").stdout)


@pytest.fixture
def data(tmp_path):
    if not doctor()["source"]:
        pytest.skip("this machine permits no sampling")
    return tmp_path / "perf.data"


def need_root():
    if os.geteuid():
        pytest.skip("it takes root")


@contextlib.contextmanager
def started(*command, **options):
    """Whatever is left of its process group is killed afterwards."""
    with subprocess.Popen([str(word) for word in command], start_new_session=True, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def info(data):
    return json.loads(memprof("info", "-i", data, "--format", "json").stdout)


def samples(data):
    text = memprof("script", "-i", data, "--format", "json").stdout
    return [json.loads(row) for row in text.splitlines()]


def samples_by_perf(data):
    return run(need("perf"), "script", "-i", data, "-F", "tid,addr").stdout.splitlines()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_children_are_followed_and_the_status_is_passed_on(data):
    done = memprof("record", *FAULTS, "-o", data, "sh", "-c", "cat /dev/null; exit 7", status=7)
    assert done.stderr.count("recording with") == 1
    taken = samples(data)
    assert {sample["comm"] for sample in taken} == {"sh", "cat"}
    assert len(taken) == len(samples_by_perf(data)) == info(data)["overhead"]["samples"]
    assert os.path.realpath(need("cat")) in run(need("perf"), "buildid-list", "-i", data).stdout


def test_the_file_before_is_kept_and_a_command_that_cannot_start_touches_neither(data):
    data.write_text("precious")
    for name, reason in ("no-such-command", "PATH"), (data, "Permission denied"), ("812", "--pid"):
        assert reason in memprof("record", "-o", data, name, status=1).stderr
    assert [path.read_text() for path in data.parent.iterdir()] == ["precious"]
    memprof("record", "-o", data, "true")
    assert data.with_suffix(".data.old").read_text() == "precious"


def test_a_missing_interpreter(data):
    script = data.with_name("script")
    script.write_text("#!/no/such/interpreter\n")
    script.chmod(0o755)
    assert "its interpreter" in memprof("record", *FAULTS, "-o", data, script, status=1).stderr
    assert info(data)["overhead"]


def test_a_command_that_is_killed(data):
    done = memprof("record", *FAULTS, "-o", data, "sh", "-c", "kill -9 $$", status=137)
    assert "killed by signal 9" in done.stderr and samples(data)


def test_a_second_build_under_one_path_carries_its_own_build_id(data):
    """The command waits for the first build's mapping to reach the file before it replaces it."""
    path = shutil.copy(need("true"), data.with_name("replaced"))
    command = (f"P={path.parent}/repla; ${{P}}ced;"
               f"until grep -q ${{P}}ced {data}; do sleep 0.02; done;"
               f"cp {need('echo')} $P; mv $P ${{P}}ced; ${{P}}ced")
    memprof("record", *FAULTS, "-o", data, "sh", "-c", command)
    [first] = [row["build_id"] for row in info(data)["build_ids"] if row["path"] == str(path)]
    dump = run(need("perf"), "script", "-i", data, "--show-mmap-events").stdout
    [second] = set(re.findall(r"<(\w{40})>", dump))
    assert first != second


@pytest.mark.parametrize("compress", [(), ("-z",)])
def test_a_pipe_keeps_the_commands_output_out(data, compress):
    done = memprof("record", *FAULTS, *compress, "-o", "-", "echo", "hello", text=False)
    assert b"hello\n" in done.stderr
    data.write_bytes(done.stdout)
    by_perf = run(need("perf"), "script", "-i", "-", input=done.stdout, text=False).stdout
    assert len(by_perf.splitlines()) == len(samples(data)) == info(data)["overhead"]["samples"] > 0


def test_binaries_are_kept_for_after_a_rebuild(data):
    program, cache = shutil.copy(need("true"), data.parent), data.with_name("cache")
    for flags, copies in (["-N"], 0), ([], 1):
        memprof("record", *FAULTS, *flags, "-o", data, program,
                env={**os.environ, "PERF_BUILDID_DIR": str(cache)})
        assert len(list(cache.glob(".build-id/*/*/elf"))) == copies


def test_waiting_for_the_reader_of_a_fifo_can_be_interrupted(data):
    os.mkfifo(data)
    with started(MEMPROF, "record", *FAULTS, "-o", data, "true") as recorder:
        recorder.stderr.readline()
        recorder.terminate()
        assert recorder.wait(60) == -signal.SIGTERM


def test_a_recorder_that_is_held_up_loses_nothing(data, tmp_path):
    """Here by a FIFO that nobody reads. The faults would fill the ring three times."""
    faults = """
import mmap, os, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
for _ in range(32):
    mmap.mmap(-1, 500 * mmap.PAGESIZE)[::mmap.PAGESIZE] = bytes(500)
    time.sleep(0.15)
print(flush=True)
"""
    os.mkfifo(data)
    with (started(MEMPROF, "record", *FAULTS, "-m", "256K", "-o", data,
                  sys.executable, "-S", "-c", faults) as recorder, data.open("rb") as fifo):
        recorder.stdout.readline()
        (whole := tmp_path / "whole.data").write_bytes(fifo.read())
        assert recorder.wait(60) == 0
    assert info(whole)["overhead"]["lost"] == 0 and len(samples(whole)) > 16000


def test_compression(data):
    memprof("record", *FAULTS, "-z", "-o", data, "ls")
    assert info(data)["file"]["compression"]
    assert len(samples_by_perf(data)) == len(samples(data)) > 0


@pytest.mark.parametrize("how", ["--pid", "--tid", "-a"])
def test_what_already_runs_has_its_names_and_mappings(data, how):
    if how == "-a":
        need_root()
        need_whole_machine()
    with started(*TOUCHER) as target:
        pid, tid = map(int, target.stdout.readline().split())
        chosen = {"--pid": [pid], "--tid": [tid], "-a": []}[how]
        with started(MEMPROF, "record", *FAULTS, "-m", "4M", "-o", data, how, *chosen,
                     "sh", "-c", "echo; exec sleep 60") as recorder:
            recorder.stdout.readline()
            target.communicate("\n")
            if how == "-a":
                recorder.terminate()
            assert recorder.wait(60) == 0
    mine = [sample for sample in samples(data) if sample["tid"] == tid]
    assert len(mine) >= 300
    assert all(sample["comm"].startswith("python") and sample["dso"] for sample in mine)


@pytest.fixture
def cgroup():
    """A new one, so that whole CPUs are watched and yet only the test's own programs sampled."""
    mounts = [row.split() for row in Path("/proc/mounts").read_text().splitlines()]
    roots = [row[1] for row in mounts if row[2] == "cgroup2"]
    if not roots or not os.access(roots[0], os.W_OK):
        pytest.skip("no unified cgroup hierarchy can be written")
    folder = Path(tempfile.mkdtemp(prefix="memprof-test-", dir=roots[0]))
    yield folder
    folder.rmdir()


def test_a_cgroup(data, cgroup):
    need_root()
    done = memprof("record", *FAULTS, "-o", data, "--cgroup", cgroup.name, "sh", "-c",
                   f"date; echo $$ >{cgroup}/cgroup.procs; exec ls", status=None)
    if done.returncode:
        assert "refuses" in done.stderr
        pytest.skip("this kernel has no perf events for cgroups")
    assert {sample["comm"] for sample in samples(data)} - {"sh"} == {"ls"}


def test_a_missing_cgroup_is_named(data):
    need_root()
    done = memprof("record", "-o", data, "-G", "no/such", "ls", status=1)
    assert "cannot open the cgroup" in done.stderr


def test_a_group_is_opened_and_inherited(data):
    """A made-up core PMU, whose load event is the page-fault event and needs a leader."""
    machine = Machine(data.parent)
    machine.write("sys", {
        "devices/system/cpu/online": Path("/sys/devices/system/cpu/online").read_text()})
    machine.write("sys/bus/event_source/devices/cpu", {
        "type": 1, "format/ldlat": "config1:0-15", "events/mem-loads": "config=2",
        "events/mem-loads-aux": "config=9"})
    memprof("record", "-U", "-t", "load", "-c", 1, "-o", data, "sh", "-c", "cat /dev/null; :",
            env={**os.environ, "SYSFS_PATH": str(data.with_name("sys"))})
    assert {(sample["event"], sample["comm"]) for sample in samples(data)} == {
        ("cpu/mem-loads,ldlat=30/P", "sh"), ("cpu/mem-loads,ldlat=30/P", "cat")}


@pytest.mark.parametrize("words", [
    "c2c record -p {pid}", "c2c record -up {pid} -q", "mem record -- -p {pid}",
    "c2c record -- -p {pid} --", "c2c record -t {pid}", "mem record -- -t {pid}"])
def test_attaching_as_in_perf(data, words):
    with started(*SPIN) as target:
        target.stdout.readline()
        first, second, *rest = words.format(pid=target.pid).split()
        done = memprof(first, second, "--source", "soft", "-o", data, *rest,
                       "sh", "-c", f"until [ $(wc -c <{data}) -gt 20000 ]; do sleep 0.05; done")
    assert "physical" not in done.stderr
    assert {sample["pid"] for sample in samples(data)} == {target.pid}


@pytest.mark.parametrize("words", ["c2c record -p --", "mem record -- -p", "mem record -p"])
def test_p_without_pids_asks_for_physical_addresses(data, words):
    first, second, *rest = words.split()
    done = memprof(first, second, "--source", "soft", "-o", data, *rest, "true")
    assert "no physical addresses" in done.stderr


@pytest.mark.parametrize("option, way", [
    ("-i x", "-o"), ("-x,", "mem report"), ("--dump-raw-samples", "mem report"),
    ("--hide-unresolved", "mem report"), ("--uid=root", "--pid"), ("--call-graph lbr", "dwarf"),
    ("-k sundial", "monotonic"), ("--source ptrace -k mono", "leave out -k")])
def test_what_perf_takes_and_memprof_lacks_is_refused_with_the_nearest_way(data, option, way):
    assert way in memprof("mem", "record", *option.split(), "true", status=2).stderr.split("\n")[1]


def test_the_clock_is_chosen_with_k(data):
    before = time.time_ns()
    memprof("mem", "record", "-k", "CLOCK_REALTIME", "--source", "soft", "-o", data,
            "sh", "-c", "i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done")
    times = [sample["time_ns"] for sample in samples(data)]
    assert before <= min(times) and max(times) <= time.time_ns()


def test_page_faults_by_name(data):
    with started(*TOUCHER) as target:
        pid, tid = map(int, target.stdout.readline().split())
        with started(MEMPROF, "record", "-e", "page-faults:u", "-o", data, "--pid", pid,
                     "sh", "-c", "echo; exec sleep 60") as recorder:
            recorder.stdout.readline()
            target.communicate("\n")
            assert "behave differently" not in recorder.communicate(timeout=60)[1]
    mine = [sample for sample in samples(data) if sample["tid"] == tid]
    assert {sample["event"] for sample in mine} == {"page-faults:u"}
    assert len({sample["addr"] for sample in mine}) >= 300


def test_stack_copies_let_perf_unwind(data):
    # Few enough faults that their stacks fit the ring, however late it is drained.
    memprof("record", "-U", "-e", "software/config=2,period=5/", "--call-graph", "dwarf,16384",
            "-o", data, "ls")
    assert "sample_stack_user: 16384" in run(need("perf"), "evlist", "-v", "-i", data).stdout
    assert "__libc_start" in run("perf", "script", "-i", data, "-F", "ip,sym").stdout


def test_the_program_to_record_is_not_overwritten(data):
    program = shutil.copy(need("true"), data)
    assert "the program to record" in memprof("record", "-o", data, program, status=2).stderr
    assert data.read_bytes() == Path(need("true")).read_bytes()


@pytest.mark.parametrize("source", ["soft", "ptrace"])
@pytest.mark.parametrize("number", [signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2])
def test_a_signal_for_the_command_may_go_to_the_whole_group(data, source, number):
    script = f"trap 'got=5' {int(number)}; echo; until [ $got ]; do :; done; exit $got"
    with started(MEMPROF, "record", "--source", source, "-o", data, "sh", "-c", script,
                 preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as recorder:
        recorder.stdout.readline()
        os.killpg(recorder.pid, number)
        assert recorder.wait(60) == 5
    assert info(data)["overhead"]["elapsed_ns"]


@pytest.mark.parametrize("source", ["soft", "ptrace"])
def test_a_daemon_that_is_left_behind_is_named(data, source):
    with started(MEMPROF, "record", "--source", source, "-o", data, "sh", "-c",
                 "sleep 60 >/dev/null 2>&1 & echo $!") as recorder:
        daemon, said = recorder.communicate(timeout=60)
    assert "still running" in said and f"--pid {int(daemon)}" in said
    said = memprof("record", "--source", source, "-o", data, "sh", "-c", "ls & wait").stderr
    assert "still running" not in said


@pytest.mark.parametrize("source", ["soft", "ptrace"])
def test_pid_takes_the_descendants_that_a_process_has(data, source):
    with started("sh", "-c", "sh -c \"sh -c 'echo \\$\\$; while :; do :; done'; :\"; :") as parent:
        grandchild = int(parent.stdout.readline())
        memprof("record", "--source", source, "-o", data, "--pid", parent.pid,
                "sh", "-c", f"until [ $(wc -c <{data}) -gt 20000 ]; do sleep 0.05; done")
    assert {(sample["pid"], sample["comm"]) for sample in samples(data)} == {(grandchild, "sh")}


@pytest.mark.parametrize("padding", [0, 20 << 20])
@pytest.mark.parametrize("when", ["before", "during"])
def test_a_binary_that_is_deleted_keeps_its_names(data, when, padding):
    """A large one is copied at the end, and a small one at once."""
    program = build("atomic_counters", data.parent, "-O2")
    os.truncate(program, program.stat().st_size + padding)
    cache = {"env": {**os.environ, "PERF_BUILDID_DIR": str(data.with_name("cache"))}}
    script = f"until [ $(wc -c <{data}) -gt 20000 ]; do sleep 0.05; done; rm -f {program}"
    with started(program, "-s60") as target:
        target.stdout.readline()
        if when == "before":
            program.unlink()
        memprof("record", "--source", "soft", "-o", data, "--pid", target.pid, "sh", "-c", script,
                **cache)
    assert "run_worker" in memprof("script", "-i", data, **cache).stdout


def test_targets_that_do_not_exist(data):
    assert "no process 4194304" in memprof("record", "--pid", 1 << 22, status=1).stderr
    assert "nothing to record" in memprof("record", status=2).stderr


def test_delay_and_duration(data):
    done = memprof("record", *FAULTS, "-o", data, "--delay", "1h", "true")
    assert "before --delay" in done.stderr
    assert not samples(data) and info(data)["records"]["MMAP2"]
    memprof("record", "-o", data, "--delay", "20", "--duration", "0.1", *SPIN)
    assert info(data)["overhead"]["elapsed_ns"] >= 1e8


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_command_and_leaves_a_whole_file(data, number):
    with started(MEMPROF, "record", *FAULTS, "-o", data, *SPIN) as recorder:
        recorder.stdout.readline()
        recorder.send_signal(number)
        assert "wrote" in recorder.communicate(timeout=60)[1] and recorder.returncode == 0
    assert len(samples_by_perf(data)) == info(data)["overhead"]["samples"] > 0


def test_after_sigkill_the_file_opens_with_a_warning(data):
    with started(MEMPROF, "record", *FAULTS, "-o", data, *SPIN) as recorder:
        recorder.stdout.readline()
        wait_until(lambda: memprof("script", "-i", data, status=None).stdout)
        recorder.kill()
    assert info(data)["warnings"] and samples(data)[0]["comm"] == "sh"


def test_a_full_disk_leaves_what_fitted(data):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    memprof("record", *FAULTS, "-o", data, "true")
    room = data.stat().st_size + 20000
    done = memprof("record", *FAULTS, "-o", data, "sh", "-c", "while :; do cat /dev/null; done",
                   preexec_fn=limit, status=1)
    assert "File too large" in done.stderr and "can be read" in done.stderr
    assert len(samples(data)) > 100
    assert "No space left" in memprof("record", "-o", "/dev/full", "true", status=1).stderr


def test_loss_while_the_recorder_is_stopped(data):
    command = "kill -STOP $PPID; cat /dev/null; ls; cat /dev/null; kill -CONT $PPID"
    done = memprof("record", *FAULTS, "-m", "1", "-o", data, "sh", "-c", f"{command}; sleep 0.1")
    assert "enlarge them with -m" in done.stderr and info(data)["overhead"]["lost"] > 0
    assert len(samples_by_perf(data)) == len(samples(data))


def test_an_ordinary_user(data):
    need_root()
    if doctor()["perf_event_paranoid"] != 2:
        pytest.skip("kernel.perf_event_paranoid is not 2")

    def no_mlock():
        resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0))

    with tempfile.TemporaryDirectory() as home:
        record = functools.partial(run, shutil.copy(MEMPROF, home), "record", **as_user(Path(home)))
        said = record("-e", FAULTS[2], "-p", "-m", "64M", "true", preexec_fn=no_mlock).stderr
        for warning in "Only user code", "Physical addresses", "mlock limit":
            assert warning in said
        assert "true" in memprof("script", "-f", cwd=home).stdout
        assert "wrote" in record("--source", "soft", "true").stderr
        assert "perf_event_paranoid=0" in record("-a", "true", status=1).stderr
        assert "another user" in record("--pid", os.getpid(), status=1).stderr
