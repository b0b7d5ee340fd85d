"""c2c report on simulated recordings: the planted lines, and perf's numbers."""
import json
import re

import pytest

from harness import MEMPROF, c2c_json, memprof, need, run, tool


def simulate(folder, source, *flags):
    path = folder / f"{source}.data"
    truth = json.loads(tool("simulate", source, path, "--samples", 24000, "--lines", 2000,
                            "--planted", 3, *flags).stdout)
    return path, {line: verdict for line, verdict in truth["lines"].items() if "sharing" in verdict}


def verdicts(report):
    return {line["address"]: line["verdict"] for line in report["lines"]}


@pytest.mark.parametrize("words", ["spe", "spe --spe-version 2", "spe --switches 500", "pebs",
                                   "ibs", "power", "pebs --processes 300 --mappings 300"])
def test_finds_exactly_the_planted_lines(tmp_path, words):
    path, planted = simulate(tmp_path, *words.split())
    report = c2c_json(path)
    assert report["source"] == words.split()[0]
    assert verdicts(report) == planted
    assert {line["evidence"] for line in report["lines"]} == {"hardware"}


def test_inferred_sharing_adds_to_no_hardware_counter(tmp_path):
    path, _ = simulate(tmp_path, "ibs", "--inferred", "--percent", 40)
    report = c2c_json(path)
    assert {line["evidence"] for line in report["lines"]} == {"inferred"}
    assert not any(report["summary"][key] for key in ("lcl_hitm", "rmt_hitm", "lcl_peer"))
    assert "leave out --stdio" in memprof("c2c", "report", "-i", path, "--stdio").stderr


def tables(text):
    """Every word but the positions, which ties decide, and the names of the code."""
    totals, rest = text.split("c2c details")
    rows = [row.split() for row in rest.splitlines()]
    return (totals,
            sorted(row[1:] for row in rows if len(row) > 1 and row[0].isdigit()),
            sorted(row[:9] + row[12:14] for row in rows if row and row[0].endswith("%")))


@pytest.mark.parametrize("words", ["spe", "pebs", "pebs -d lcl", "pebs -d rmt"])
def test_stdio_has_perfs_numbers(tmp_path, words):
    source, *flags = words.split()
    path, _ = simulate(tmp_path, source, "--binary", MEMPROF)
    report = ("c2c", "report", "-i", path, "--stdio", "--no-source", *flags)
    theirs = tables(run(need("perf"), *report).stdout)
    assert len(theirs[1]) == 12
    assert tables(memprof(*report).stdout) == theirs


@pytest.fixture(scope="module")
def pebs(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("c2c"), "pebs", "--binary", MEMPROF, "--cpus", 4,
                    "--nodes", "0:0-1 8:2-3", "-p")[0]


def stdio(path, *flags):
    return memprof("c2c", "report", "-i", path, "--stdio", *flags).stdout


def test_stats_stops_after_the_totals(pebs):
    text = memprof("c2c", "report", "-i", pebs, "--stats").stdout
    assert "c2c details" in text and "Shared Data Cache Line Table" not in text


def test_coalescing_chooses_the_rows_and_columns(pebs):
    by_code, by_thread = stdio(pebs), stdio(pebs, "-c", "pid, tid,")
    assert "Source:Line" in by_code and "Source:Line" not in stdio(pebs, "--no-source")
    assert "offset,pid,tid\n" in by_thread and "Code address" not in by_thread
    rows = [len(re.findall(r"^ +[\d.]+%", text, re.M)) for text in (by_code, by_thread)]
    # Three lines of each kind, four threads, and one instruction each for loads and stores.
    assert rows == [3 * 4 * 2 + 3 * 2, 3 * 4 + 3 * 4]


def test_nodes_keep_their_numbers(pebs):
    assert re.search(r" 8\{ 2 +[\d.]+% +n/a\}", stdio(pebs, "-N"))
    assert " 0{0-1}  8{2-3}" in stdio(pebs, "-NN")


def test_show_all_adds_lines_without_a_verdict(pebs):
    report = c2c_json(pebs, "--show-all")
    assert sum(line["samples"] for line in report["lines"]) == report["summary"]["samples"]
    assert [line["verdict"] is None for line in report["lines"][:7]] == [False] * 6 + [True]


def test_an_empty_report_says_why(tmp_path):
    path, _ = simulate(tmp_path, "pebs", "--planted", 0)
    assert "--show-all" in memprof("c2c", "report", "-i", path).stdout


def test_ranking_by_what_the_file_lacks_warns(pebs):
    assert any("no peer snoops" in text for text in c2c_json(pebs, "-d", "peer")["warnings"])


def test_spe_events_that_repeat_an_access_are_not_counted_twice(tmp_path):
    path, _ = simulate(tmp_path, "spe")
    assert c2c_json(path, "--itrace=fMt")["summary"] == c2c_json(path)["summary"]
    for flag in ("--no-itrace", "--itrace=f"):
        assert "--itrace=M" in memprof("c2c", "report", "-i", path, flag, status=1).stderr
