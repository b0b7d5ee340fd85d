"""Findings, their keys, and a gate that says when it could not see."""
import csv
import json
import os
import platform

import pytest
from harness import MEMPROF, c2c_json, memprof, need, run, tool
from sharing import FALSE, build, need_two_cpus, record

STRICT = "--fail-on", "false-sharing,inconclusive"
I386 = """
_Alignas(64) volatile int counter;
void _start(void)
{
    for (int i = 0; i < 40000000; i++)
        __sync_fetch_and_add(&counter, 1);
    __asm__ volatile("int $0x80" : : "a"(1), "b"(0));
}
"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    shapes = {"slow": ["--planted", 2], "clean": ["--planted", 0],
              "short": ["--planted", 0, "--samples", 40]}
    for name, flags in shapes.items():
        tool("simulate", "pebs", folder / name, "--samples", 20000, "--cpus", 4, *flags)
    return folder


@pytest.mark.parametrize("name, flags, status, reason", [
    ("slow", [], 3, "false sharing in 2 findings"),
    ("clean", [], 0, ""),
    ("short", [], 4, "too short"),
    ("slow", ["--tid", 100], 4, "Only one thread"),
    ("slow", ["--tid", 99], 4, "No sample passes the filters")])
def test_the_strict_gate_passes_only_what_it_could_see(files, name, flags, status, reason):
    report = "c2c", "report", "-i", files / name, *flags
    strict = memprof(*report, *STRICT, status=status)
    assert reason in strict.stderr and bool(strict.stderr) == bool(reason)
    plain = memprof(*report, "--fail-on", "false-sharing", status=3 if status == 3 else 0)
    assert reason in plain.stderr and ("proves little" in plain.stderr) == (status == 4)
    answer = c2c_json(files / name, *flags)
    assert answer["conclusive"] == (status != 4)
    assert (answer["why_inconclusive"] is None) == answer["conclusive"]


def test_each_word_of_the_gate_stands_alone(files):
    memprof("c2c", "report", "-i", files / "slow", "--fail-on", "inconclusive")
    memprof("c2c", "report", "-i", files / "short", "--fail-on", "inconclusive", status=4)
    memprof("c2c", "report", "-i", files / "slow", "--fail-on", " inconclusive, false-sharing:1",
            status=3)
    for wrong in ("inconclusive:5", ",", "false-sharing,unclear"):
        memprof("c2c", "report", "-i", files / "slow", "--fail-on", wrong, status=2)


@pytest.mark.parametrize("flags", [["--format", form] for form in ("text", "json", "csv", "html")]
                         + [["--view", "lines"], ["--view", "threads", "--format", "json"]])
def test_every_form_says_that_it_is_inconclusive(files, flags):
    done = memprof("c2c", "report", "-i", files / "short", *flags)
    assert "too short to judge" in done.stdout + done.stderr
    assert "No contended cache lines" not in done.stdout


def test_a_diff_that_cannot_be_decided_exits_with_4_only_on_request(files):
    diff = "c2c", "diff", files / "slow", files / "short"
    memprof(*diff, *STRICT, status=4)
    memprof(*diff, "--fail-on", "false-sharing", status=1)
    memprof("c2c", "diff", files / "clean", files / "short", *STRICT, status=4)
    memprof("c2c", "diff", files / "slow", files / "clean", *STRICT)


def test_a_key_exempts_its_finding_and_no_other(files):
    keys = [finding["key"] for finding in c2c_json(files / "slow")["findings"]
            if finding["verdict"] == FALSE]
    gate = "c2c", "report", "-i", files / "slow", *STRICT
    assert "in 1 finding " in memprof(*gate, "--ignore", keys[0], status=3).stderr
    memprof(*gate, "--ignore", keys[0], "--ignore", keys[1])


def test_a_baseline_fails_on_new_findings_only(files, tmp_path):
    keys = [finding["key"] for finding in c2c_json(files / "slow")["findings"]
            if finding["verdict"] == FALSE]
    path = tmp_path / "accepted, so far.txt"
    gate = "c2c", "report", "-i", files / "slow", *STRICT, "--baseline", path
    path.write_text("")
    memprof(*gate, status=3)
    path.write_text(f"# ours\n{keys[0]}\n")
    assert f"(key {keys[1]})" in memprof(*gate, status=3).stderr
    path.write_text(f"{keys[0]} \r\n\r\n {keys[1]}\r\nfalse-sharing:gone", encoding="utf-8-sig")
    assert "such as false-sharing:gone" in " ".join(memprof(*gate).stdout.split())
    path.write_text(f'"{keys[0]}"\n')
    assert "is not the key of a finding" in memprof(*gate, status=2).stderr
    path.write_text(keys[0], encoding="utf-16")
    assert "UTF-16" in memprof(*gate, status=2).stderr


def test_lines_and_their_rows_agree_with_the_findings(files):
    report = c2c_json(files / "slow")
    rows = csv.DictReader(memprof("c2c", "report", "-i", files / "slow", "--format",
                                  "csv").stdout.splitlines())
    assert [(int(row["finding"]), row["key"]) for row in rows] == [
        (line["finding"], line["key"]) for line in report["lines"]]
    assert [finding["finding"] for finding in report["findings"]] == [1, 2, 3, 4]
    for finding in report["findings"]:
        lines = [line for line in report["lines"] if line["key"] == finding["key"]]
        assert finding["samples"] == sum(line["samples"] for line in lines)
        assert 0 < finding["contended_share"] <= finding["share"]
        assert finding["contended_from_ns"] < finding["contended_until_ns"] <= report["duration_ns"]


def report_once(path, program, is_done):
    """A busy machine may take a while to run both threads at once."""
    need_two_cpus()
    for seconds in (0.5, 2, 10):
        record(path, program, f"-s{seconds}")
        if is_done(report := c2c_json(path)):
            break
    return report


@pytest.mark.live
@pytest.mark.parametrize("name, key", [("changing_slots", "slots"), ("wide_table", "table")])
def test_one_cause_has_one_key_however_it_is_built(tmp_path, name, key):
    for flags in (["-O2"], ["-O1", "-no-pie"]):
        report = report_once(tmp_path / "data", build(name, tmp_path, *flags),
                             lambda report: report["conclusive"] and report["findings"])
        assert [finding["key"] for finding in report["findings"]] == [f"{FALSE}:{key}"]


@pytest.mark.live
def test_a_clean_result_that_is_luck_says_so(tmp_path):
    for flags, lucky in (([], True), (["-DPADDED"], False)):
        report = report_once(tmp_path / "data", build("lucky_neighbours", tmp_path, "-O2", *flags),
                             lambda report: report["conclusive"]
                             and lucky == ("only by luck" in str(report)))
        assert report["findings"] == []
        assert ("counters.sent and struct counters.received" in str(report["notes"])) == lucky


@pytest.mark.live
def test_threads_on_one_cpu_are_inconclusive(tmp_path):
    done = run(need("taskset"), "-c", min(os.sched_getaffinity(0)), MEMPROF, "run", *STRICT,
               "--format", "json", "--", build("atomic_counters", tmp_path, "-O2"), "-s0.1",
               cwd=tmp_path, status=4)
    assert "one CPU" in json.loads(done.stdout)["why_inconclusive"]


@pytest.mark.live
@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
def test_code_that_cannot_be_decoded_is_inconclusive(tmp_path):
    (tmp_path / "old.c").write_text(I386)
    run(need("cc"), "-m32", "-O2", "-fno-pie", "-no-pie", "-nostdlib", "-static", "-o", "old",
        "old.c", cwd=tmp_path)
    assert "32-bit" in memprof("run", *STRICT, "--", "./old", cwd=tmp_path, status=4).stderr
