"""summary and lock report, on programs that lose their time in known ways."""
import csv
import json
import os
import subprocess
import time

import pytest

from harness import MEMPROF, ROOT, memprof, need, run
from listings import simulate

SOURCES = ROOT / "tests/time"
pytestmark = pytest.mark.live


def build(folder, source, *flags):
    compiler = {"c": ["cc", "-D_GNU_SOURCE", "-pthread"], "cc": ["c++", "-std=c++17", "-pthread"],
                "rs": ["rustc", "--edition=2021"]}[source.split(".")[1]]
    run(need(compiler[0]), *compiler[1:], "-g", *flags, SOURCES / source, "-o", folder / "waits")
    return folder / "waits"


@pytest.fixture(scope="module")
def waits(tmp_path_factory):
    return build(tmp_path_factory.mktemp("time"), "waits.c", "-O2")


def record(folder, *words):
    memprof("record", "-q", "-o", folder / "perf.data", *words)
    return folder / "perf.data"


def ask(path, *command):
    return json.loads(memprof(*command, "-i", path, "--format", "json").stdout)


def line_of(comment):
    lines = (SOURCES / "waits.c").read_text().splitlines()
    return f"waits.c:{1 + next(n for n, line in enumerate(lines) if comment in line)}"


def main_lock(path):
    """One thread waits for it for most of a second, and no other lock matters."""
    lock, *others = ask(path, "lock", "report")["locks"]
    assert 0.6 < lock["wait_seconds"] < 1.1 and sum(each["wait_seconds"] for each in others) < 0.15
    return lock


@pytest.mark.parametrize("source", ["soft", "ptrace"])
@pytest.mark.parametrize("case", ["sleeping-holder", "robust", "inheriting"])
def test_a_sleeping_holder_is_named_by_the_function_that_locked(tmp_path, waits, case, source):
    lock = main_lock(record(tmp_path, "--source", source, "--", waits, case))
    assert (lock["data"], lock["kind"]) == ("db.mutex", "mutex")
    assert lock["waiters"][0].items() >= {"symbol": "query",
                                          "srcline": line_of("the query waits")}.items()
    assert lock["holders"][0].items() >= {"symbol": "flush", "inside": "write_to_disk",
                                          "asleep": True}.items()
    assert lock["holders"][0]["share"] > 0.8 and not lock["why_no_holder"]
    assert ask(tmp_path / "perf.data", "summary")["cause"] == "lock-waits"


@pytest.mark.parametrize("source", ["soft", "ptrace"])
def test_a_running_holder_is_found_in_its_samples(tmp_path, waits, source):
    path = record(tmp_path, "--source", source, "--", waits, "running-holder")
    # On a busy machine much of the wait is for a CPU, so its length is not asserted.
    holder = ask(path, "lock", "report")["locks"][0]["holders"][0]
    assert holder.items() >= {"symbol": "checkpoint", "inside": "compute", "asleep": False}.items()


def test_a_read_write_lock_names_its_writer_and_admits_to_readers(tmp_path, waits):
    lock = main_lock(record(tmp_path, "--", waits, "writer"))
    assert (lock["data"], lock["kind"]) == ("db.index", "read-write lock")
    assert (lock["waiters"][0]["symbol"], lock["holders"][0]["symbol"]) == ("look_up", "rebuild")
    lock = main_lock(record(tmp_path, "--", waits, "reader"))
    assert (lock["data"], lock["waiters"][0]["symbol"]) == ("db.index", "insert")
    assert "readers held it" in lock["why_no_holder"]


def test_a_lock_on_the_heap_is_named_by_its_allocation(tmp_path, waits):
    path = record(tmp_path, "--", waits, "heap")
    assert main_lock(path)["data"] is None
    assert "record with --heap" in memprof("lock", "report", "-i", path).stdout
    lock = main_lock(record(tmp_path, "--heap", "--", waits, "heap"))
    assert lock["data"] and lock["alloc_site"] == line_of("the lock's block")


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -static"])
@pytest.mark.parametrize("kind, name", [("mutex", "db.mutex"), ("shared", "db.index")])
def test_cxx_locks(tmp_path, flags, kind, name):
    lock = main_lock(record(tmp_path, "--", build(tmp_path, "waits.cc", *flags.split()), kind))
    assert (lock["data"], lock["waiters"][0]["symbol"].split("(")[0],
            lock["holders"][0]["symbol"].split("(")[0]) == (name, "query", "flush")


@pytest.mark.parametrize("kind, name", [("mutex", "ROWS"), ("read", "INDEX"), ("write", "INDEX")])
def test_rust_locks_have_no_holder(tmp_path, kind, name):
    lock = main_lock(record(tmp_path, "--", build(tmp_path, "waits.rs", "-O"), kind))
    assert lock["data"].endswith(name) and lock["waiters"][0]["symbol"].endswith("query")
    assert lock["holders"] == [] and "does not record who holds it" in lock["why_no_holder"]


def test_condition_variables_semaphores_and_barriers_are_no_locks(tmp_path, waits):
    path = record(tmp_path, "--", waits, "idle", 4)
    summary = ask(path, "summary")
    assert ask(path, "lock", "report")["locks"] == [] and summary["cause"] != "lock-waits"
    pool, = (pool for pool in summary["pools"] if pool["name"] == "other-N")
    assert pool["threads"] == 3 and 2.7 < pool["seconds"]["other_wait"] < 3.5


def test_a_process_that_is_already_running(tmp_path, waits):
    with subprocess.Popen([waits, "sleeping-holder"]) as program:
        time.sleep(0.1)
        path = record(tmp_path, "--pid", program.pid, "--duration", 0.4)
    summary, lock = ask(path, "summary"), ask(path, "lock", "report")["locks"][0]
    assert sum(summary["thread_seconds"].values()) == pytest.approx(3 * summary["elapsed_seconds"])
    assert lock["data"] == "db.mutex" and 0.25 < lock["wait_seconds"] <= summary["elapsed_seconds"]


def test_three_threads_on_one_cpu(tmp_path, waits):
    path = tmp_path / "perf.data"
    run(need("taskset"), "-c", min(os.sched_getaffinity(0)), MEMPROF, "record", "-o", path, "--",
        waits, "spin", 3)
    summary = ask(path, "summary")
    assert (summary["cause"], summary["cpus"]) == ("too-few-cpus", 1)
    assert 1.8 < summary["thread_seconds"]["runnable"] < 3.5


@pytest.mark.parametrize("case", ["spin", "tasks", "faults"])
def test_cpu_time_and_faults_agree_with_the_kernels_own_account(tmp_path, waits, case):
    """With "tasks" nearly all of it is in threads that end before their first poll."""
    timed = [need("time"), "-f", "%U %S %R", "-o", tmp_path / "times"]
    summary = ask(record(tmp_path, "--", *timed, waits, case), "summary")
    user, kernel, faults = map(float, (tmp_path / "times").read_text().split())
    assert summary["thread_seconds"]["user"] == pytest.approx(user, rel=0.1, abs=0.05)
    assert summary["thread_seconds"]["kernel"] == pytest.approx(kernel, rel=0.1, abs=0.05)
    assert summary["page_faults"]["count"] == pytest.approx(faults, rel=0.02, abs=500)


@pytest.mark.parametrize("source", ["soft", "ptrace"])
def test_page_faults_lead_to_their_code_and_buffer(tmp_path, waits, source):
    summary = ask(record(tmp_path, "--source", source, "--heap", "--", waits, "faults"), "summary")
    faults = summary["page_faults"]
    assert summary["cause"] == "page-faults" and faults["sites"][0]["symbol"] == "fill"
    assert faults["sites_estimated"] == (source == "ptrace")
    assert faults["memory"][0]["alloc_site"] == line_of("the scratch buffer")
    assert "reuse the buffer" in faults["advice"]


def test_every_form_has_the_lock(tmp_path, waits):
    path = record(tmp_path, "--", waits, "sleeping-holder")
    for command in ["summary"], ["lock", "report"]:
        text = memprof(*command, "-i", path).stdout
        assert "db.mutex" in text and max(map(len, text.splitlines())) <= 100
        assert "db.mutex" in memprof(*command, "-i", path, "--format", "html").stdout
    rows = csv.DictReader(memprof("lock", "report", "-i", path, "--format=csv").stdout.splitlines())
    assert {("db.mutex", "waiter", "query"), ("db.mutex", "holder", "flush")} <= {
        (row["data"], row["role"], row["symbol"]) for row in rows}
    rows = csv.DictReader(memprof("summary", "-i", path, "--format=csv").stdout.splitlines())
    assert {row["name"]: float(row["lock_wait"]) > 0.5 for row in rows} == {
        "waits": False, "first": False, "other-1": True}
    run(need("perf"), "report", "-i", path, "--stats")


def test_collecting_can_be_turned_off(tmp_path, waits):
    path = record(tmp_path, "--no-thread-times", "--", "true")
    assert ask(path, "summary")["thread_seconds"] is None


def test_a_recording_without_thread_times_shows_the_rest(tmp_path):
    path = simulate(tmp_path, "pebs", "--shape", "hot", "--planted", 1, "--percent", 60)
    summary, locks = ask(path, "summary"), ask(path, "lock", "report")
    assert summary["cause"].endswith("-sharing")
    assert (summary["thread_seconds"], summary["page_faults"]) == (None, None)
    assert (locks["locks"], locks["measured"]) == ([], False)
    for report in summary, locks:
        assert any("has no thread times" in warning for warning in report["warnings"])
    assert "cannot show lock waits" in memprof("lock", "report", "-i", path).stdout


def test_version_1_of_the_section_is_still_read():
    path = ROOT / "tests/formats/thread-times-1.data"
    summary, lock = ask(path, "summary"), ask(path, "lock", "report")["locks"][0]
    assert (summary["cause"], len(summary["threads"])) == ("lock-waits", 3)
    assert lock["kind"] == "mutex" and lock["holders"][0]["asleep"]
    assert lock["wait_seconds"] == pytest.approx(summary["thread_seconds"]["lock_wait"])


def test_run_leads_to_the_cause_when_no_line_is_contended(tmp_path, waits):
    text = memprof("run", "--", waits, "sleeping-holder", cwd=tmp_path).stdout
    opening = " ".join(text.split("\n\n")[0].split())
    assert opening.startswith("Thread time:") and "% locks" in opening
    assert "Main cause: LOCK WAITS" in text and "More: memprof lock report\n" in text
    page = memprof("run", "--format", "html", "--", waits, "sleeping-holder", cwd=tmp_path).stdout
    assert "LOCK WAITS" in page and "db.mutex" in page and "<h1>Layout</h1>" in page


def test_each_file_of_a_rotation_has_its_own_times(tmp_path, waits):
    record(tmp_path, "--switch-output=1s", "--", waits, "sleeping-holder", 2, 3)
    parts = sorted(tmp_path.glob("perf.data*"))
    summaries = [ask(part, "summary") for part in parts]
    assert len(parts) >= 3
    assert sum(each["elapsed_seconds"] for each in summaries) == pytest.approx(3.1, abs=0.4)
    assert sum(each["thread_seconds"]["lock_wait"] for each in summaries) == pytest.approx(
        2.6, abs=0.6)
    lock = ask(parts[1], "lock", "report")["locks"][0]
    assert (lock["data"], lock["holders"][0]["symbol"]) == ("db.mutex", "flush")
