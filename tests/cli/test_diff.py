"""c2c diff, the gate and run, as commands. How changes are judged is in diff_test.c."""
import csv
import json

import pytest
from harness import memprof, tool


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diff")
    shapes = {"slow": [], "again": ["--seed", 1], "slower": ["--percent", 40],
              "clean": ["--planted", 0], "short": ["--planted", 0, "--samples", 30],
              "hostile": ["--hostile"]}
    for name, flags in shapes.items():
        tool("simulate", "pebs", folder / name, "--samples", 20000, "--planted", 1, "--cpus", 4,
             *flags)
    return folder


def diff(files, old, new, *flags, **options):
    return memprof("c2c", "diff", files / old, files / new, *flags, **options)


@pytest.mark.parametrize("old, new, change, status", [
    ("slow", "again", "same", 0), ("slow", "clean", "fixed", 0), ("clean", "slow", "new", 3),
    ("slow", "slower", "worse", 3), ("slower", "slow", "better", 0), ("slow", "short", "same", 1)])
def test_changes_and_the_gate(files, old, new, change, status):
    done = diff(files, old, new, "--format", "json", "--fail-on", "false-sharing", status=status)
    findings = json.loads(done.stdout)["findings"]
    assert [finding["change"] for finding in findings] == [change] * 2
    assert {(finding["before"] or finding["after"])["verdict"] for finding in findings} == {
        "false-sharing", "true-sharing"}
    assert ("too few to show" in done.stderr) == (new == "short")


def test_the_other_formats(files):
    assert "2 fixed" in diff(files, "slow", "clean").stdout
    rows = list(csv.DictReader(diff(files, "slow", "clean", "--format", "csv").stdout.splitlines()))
    assert [(row["change"], row["after_share"]) for row in rows] == [("fixed", "")] * 2
    assert all(float(row["before_share"]) > 0.01 for row in rows)
    assert ">fixed<" in diff(files, "slow", "clean", "--format", "html").stdout


@pytest.mark.parametrize("form", ["text", "json", "csv", "html"])
def test_hostile_names_stay_text(files, form):
    done = diff(files, "clean", "hostile", "--format", form, "--fail-on", "false-sharing", status=3)
    assert "\x1b" not in done.stdout + done.stderr


@pytest.mark.parametrize("flags, status", [
    (["false-sharing"], 3), (["false-sharing:1"], 3), (["false-sharing:50%"], 0),
    (["false-sharing", "--ignore", "*"], 0), (["false-sharing", "--ignore", "other"], 3),
    (["true-sharing"], 2), (["false-sharing:"], 2), (["false-sharing:101"], 2),
    (["false-sharing:nan"], 2), (["false-sharing:5x"], 2)])
def test_the_gate_on_a_report(files, flags, status):
    memprof("c2c", "report", "-i", files / "slow", "--fail-on", *flags, status=status)


def test_wrong_operands(files):
    assert "two recordings" in memprof("c2c", "diff", files / "slow", status=2).stderr
    assert "missing" in diff(files, "slow", "missing", status=1).stderr


def test_run_reports_on_a_failed_command_and_keeps_its_output_out_of_json(tmp_path):
    done = memprof("run", "--format", "json", "--", "sh", "-c", "echo chatter; exit 7",
                   cwd=tmp_path, status=1)
    assert "The command failed, with status 7." in json.loads(done.stdout)["warnings"]
    assert "chatter" in done.stderr and (tmp_path / "perf.data").exists()


@pytest.mark.parametrize("flags", [["-o", "-", "true"], []])
def test_run_refuses(tmp_path, flags):
    memprof("run", *flags, cwd=tmp_path, status=2)
