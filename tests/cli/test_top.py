# SPDX-License-Identifier: GPL-2.0-only
"""`top` on live programs. Nothing here needs idle cores."""
import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import MEMPROF, memprof, need
from sharing import announced, build
from terminal import PROMPT, Terminal

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def counters(tmp_path_factory):
    return build("atomic_counters", tmp_path_factory.mktemp("top"), "-O2")


@contextlib.contextmanager
def started(*command, **options):
    with subprocess.Popen([str(word) for word in command], start_new_session=True, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def top(*words, **options):
    return started(MEMPROF, "top", "--format", "json", "--interval", 0.2, *words, **options)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return "\nState:\tZ" not in Path(f"/proc/{pid}/status").read_text()


def names_in(report):
    return {access["data"] for line in report["lines"] for access in line["accesses"]}


def test_each_interval_is_a_line_with_its_names_and_no_file_is_left(counters, tmp_path):
    places = {name: str(tmp_path) for name in ("TMPDIR", "HOME", "PERF_BUILDID_DIR")}
    with started(counters, "-s600") as server:
        assert announced(server.stdout.readline())
        with top("--show-all", "--pid", server.pid, cwd=tmp_path,
                 env={**os.environ, **places}) as watcher:
            named = 0
            for _, row in zip(range(100), watcher.stdout):
                report = json.loads(row)
                assert report["file"] is None
                named += "counters[0].hits" in names_in(report)
                if named == 3:
                    break
            watcher.send_signal(signal.SIGINT)
            watcher.communicate(timeout=60)
        assert (named, watcher.returncode, server.poll()) == (3, 0, None)
    assert not list(tmp_path.iterdir())


def test_a_short_command_gets_one_report_and_its_output_stays_out_of_the_json():
    done = memprof("top", "--format", "json", "--", "sh", "-c", "echo hello; exit 7", status=1)
    assert json.loads(done.stdout)["conclusive"] is False
    assert "hello" in done.stderr and "status 7" in done.stderr


def test_an_idle_target_gives_inconclusive_reports_in_text():
    text = memprof("top", "--interval", 0.2, "--duration", 2, "--", "sleep", 60).stdout
    assert text.count("--- ") == text.count("Inconclusive") > 1


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL", "closed pipe"])
def test_the_command_ends_with_top(ending):
    with top("--", "sh", "-c", "echo $$; exec sleep 600") as watcher:
        command = int(watcher.stderr.readline())
        watcher.stdout.readline()
        if ending == "closed pipe":
            watcher.stdout.close()
        else:
            watcher.send_signal(getattr(signal, ending))
        wait_until(lambda: not is_running(command))


def test_intervals_that_nobody_takes_are_dropped_and_counted():
    with top("--", "sleep", 600) as watcher:
        watcher.stdout.readline()
        descriptors = len(os.listdir(f"/proc/{watcher.pid}/fd"))
        watcher.send_signal(signal.SIGSTOP)
        time.sleep(2)
        watcher.send_signal(signal.SIGCONT)
        warnings = [json.loads(watcher.stdout.readline())["warnings"] for _ in range(15)]
        assert "not looked at" in str(warnings)
        assert len(os.listdir(f"/proc/{watcher.pid}/fd")) < descriptors + 10


@pytest.mark.parametrize("words, status, reason", [
    ([], 2, "nothing to watch"),
    (["-o", "x", "true"], 2, "keeps no recording"),
    (["--interval", 0.01, "true"], 2, "at least 0.1"),
    (["--", "/no/such/program"], 1, "/no/such/program"),
    (["--pid", 2**22 - 1], 1, str(2**22 - 1)),
])
def test_what_cannot_work_is_refused(words, status, reason):
    assert reason in memprof("top", *words, status=status).stderr


def test_the_browser_follows_pauses_opens_and_quits(counters, tmp_path):
    need("tmux")
    with Terminal(tmp_path, 100, 40) as terminal:
        command = f"memprof top --show-all --interval 0.5 {counters} -s600"
        terminal.tmux("send-keys", command, "Enter")
        title = terminal.wait("Live findings", "counters[").splitlines()[1]
        terminal.wait(lambda screen: screen.splitlines()[1] != title, "counters[")
        while "counters[" not in terminal.press("p", "Paused"):
            terminal.press("p", lambda screen: "Paused" not in screen, "counters[")
        terminal.press("Enter", "q back")
        terminal.press("q", "Paused")
        terminal.press("q", lambda screen: screen.rstrip().endswith(PROMPT))
