"""Rotated files, --control and --max-size, on live programs."""
import contextlib
import json
import os
import signal
import subprocess
import time

import pytest
from harness import MEMPROF, memprof, need, run
from sharing import build, samples

pytestmark = pytest.mark.live
each_source = pytest.mark.parametrize("source", ["soft", "ptrace"])


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build("atomic_counters", tmp_path_factory.mktemp("long"), "-O2")


@pytest.fixture
def data(tmp_path):
    return tmp_path / "perf.data"


@contextlib.contextmanager
def recording(data, program, *flags, **options):
    """The program is a shell's child, and has started when this yields."""
    words = [MEMPROF, "record", "-o", data, *flags, "sh", "-c", f"{program} -s100 2>&-; :"]
    with subprocess.Popen([str(word) for word in words], start_new_session=True, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as recorder:
        try:
            recorder.stdout.readline()
            yield recorder
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(recorder.pid, signal.SIGKILL)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def let_it_grow(data):
    size = data.stat().st_size
    wait_until(lambda: data.stat().st_size > size + 10000)


def parts(data):
    return sorted(data.parent.glob("perf.data." + "[0-9]" * 16))


def info(path):
    return json.loads(memprof("info", "-i", path, "--format", "json").stdout)


def ticks(path):
    return [sample for sample in samples(path) if sample["event"] == "soft-timer"]


@each_source
def test_each_part_has_its_own_samples_names_and_account(data, program, source):
    with recording(data, program, "--source", source, "--switch-output") as recorder:
        for count in 1, 2:
            let_it_grow(data)
            recorder.send_signal(signal.SIGUSR2)
            wait_until(lambda: len(parts(data)) == count and data.exists())
        let_it_grow(data)
        recorder.terminate()
        assert recorder.wait(60) == 0
    assert len(parts(data)) == 3 and not data.exists()
    latest_ns = 0
    for part in parts(data):
        taken = ticks(part)
        assert taken[0]["time_ns"] >= latest_ns
        latest_ns = taken[-1]["time_ns"]
        assert (program.name[:15], "run_worker") in {(s["comm"], s["symbol"]) for s in taken}
        assert not info(part)["warnings"]
        assert "run_worker" in run(need("perf"), "script", "-i", part).stdout
    assert sum(info(part)["overhead"]["samples"] for part in parts(data)) == sum(
        len(ticks(part)) for part in parts(data))


def test_parts_by_size_of_which_the_newest_are_kept_until_the_limit(data, program):
    with recording(data, program, "--source", "soft", "--switch-output=40K",
                   "--switch-max-files", 2, "--max-size", "300K") as recorder:
        assert recorder.wait(60) == 0
        assert "reached --max-size" in recorder.stderr.read()
    older, _ = parts(data)
    assert 40 << 10 <= older.stat().st_size < 300 << 10


def test_parts_by_time(data):
    memprof("record", "-o", data, "--switch-output=1s", "sleep", 1.5)
    assert info(parts(data)[0])["overhead"]["elapsed_ns"] > 0.9e9 and len(parts(data)) >= 2


@each_source
@pytest.mark.parametrize("kind", ["fifo", "fd"])
def test_samples_come_only_while_it_is_enabled(data, program, source, kind):
    def ask(command):
        before = time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW)
        os.write(fds[0], command)
        assert os.read(fds[1], 5) == b"ack\n\0"
        return before

    fifos = [data.with_name(name) for name in ("ctl", "ack")]
    fds = [os.mkfifo(path) or os.open(path, os.O_RDWR) for path in fifos]
    channels = ",".join(map(str, fifos if kind == "fifo" else fds))
    spans = []
    with recording(data, program, "--source", source, "-D", -1, "--control", f"{kind}:{channels}",
                   pass_fds=fds) as recorder:
        for _ in range(2):
            time.sleep(0.3)
            begin_ns = ask(b"enable\n")
            let_it_grow(data)
            ask(b"disable")
            # The tracer learns of it a moment later.
            spans.append(range(begin_ns, ask(b"ping\r\n") + 100_000_000))
        time.sleep(0.3)
        ask(b"dance\n")
        ask(b"stop\n")
        assert recorder.wait(60) == 0 and "ignored 'dance'" in recorder.stderr.read()
    counts = [sum(sample["time_ns"] in span for sample in ticks(data)) for span in spans]
    assert all(counts) and sum(counts) == len(ticks(data))
    assert info(data)["overhead"]["elapsed_ns"] < sum(map(len, spans))


@pytest.mark.parametrize("words, status, cause", [
    ("-D -1", 2, "--control"),
    ("--control pipe:a", 2, "fifo:COMMANDS"),
    ("--control fd:x", 2, "descriptor"),
    ("--control fifo:/dev/null", 1, "not a FIFO"),
    ("--control fifo:missing", 1, "No such file"),
    ("--switch-output=5", 2, "sizes end in"),
    ("--switch-output=99999999999G", 2, "sizes end in"),
    ("--switch-output -o /dev/null", 2, "plain file"),
    ("--switch-max-files 2", 2, "needs --switch-output"),
    ("--max-size 1.5", 2, "not a size"),
    ("--overhead 0", 2, "more than 0"),
])
def test_what_cannot_work_is_refused(data, words, status, cause):
    assert cause in memprof("record", "-o", data, *words.split(), "true", status=status).stderr
    assert not list(data.parent.iterdir())
