# SPDX-License-Identifier: GPL-2.0-only
"""Text, JSON, CSV and HTML tell the same story, and are what Documentation/output.md says."""
import csv
import io
import json
import re
from html.parser import HTMLParser

import pytest
from harness import ROOT, c2c_json, memprof

MANUAL = (ROOT / "Documentation/output.md").read_text()
VIEWS = "findings lines accesses functions threads cpus nodes timeline counters".split()


def report(recordings, *flags, name="perf.data", command="c2c"):
    return memprof(command, "report", "-i", recordings / name, *flags, errors="strict").stdout


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def documented(heading):
    """The names in the first column of the table under a heading."""
    table = MANUAL.split(f"### {heading}\n")[1].split("\n#")[0]
    return set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (.*?) \|", table, re.M))))


def test_the_json_has_the_documented_members(recordings):
    whole = c2c_json(recordings / "perf.data", "-g", "--latency", "--top", 1)
    line, = whole["lines"]
    assert whole["line_count"] == 60
    assert set(whole) == documented("The report of `c2c report`")
    assert set(line) == documented("A line")
    assert set(line["accesses"][0]) == documented("An access")
    assert set(line["objects"][0]) == documented("An object")
    assert set(line["counts"]) == set(whole["summary"]) == documented("Counters")
    memory = json.loads(report(recordings, "--format", "json", command="mem"))
    assert set(memory) | set(memory["events"][0]) == documented("The report of `mem report`")


@pytest.mark.parametrize("view", ["lines", "accesses", "functions", "threads", "timeline"])
def test_the_csv_has_the_documented_columns(recordings, view):
    rows = rows_of(report(recordings, "--format", "csv", "--view", view))
    columns = re.search(rf"^\| `{view}` \|(.*)", MANUAL.split("## CSV")[1], re.M)[1]
    assert list(rows[0]) == re.findall(r"`(\w+)`", columns)


def test_csv_and_json_agree(recordings):
    lines = c2c_json(recordings / "perf.data")["lines"]
    rows = rows_of(report(recordings, "--format", "csv"))
    assert [(row["address"], row["verdict"], int(row["samples"]), row["build_id"])
            for row in rows] == [(line["address"], line["verdict"], line["samples"],
                                  line["accesses"][0]["build_id"]) for line in lines]
    accesses = rows_of(report(recordings, "--format", "csv", "--view", "accesses"))
    assert sum(int(row["loads"]) + int(row["stores"]) for row in accesses) == \
        sum(line["samples"] for line in lines)


def test_the_findings_fit_100_columns_and_say_how_to_get_more(recordings):
    text = report(recordings, "-g", "--latency")
    assert max(map(len, text.splitlines())) <= 100
    assert re.findall(r"^(\d+)\. ", text, re.M) == [str(rank) for rank in range(1, 11)]
    assert "Not shown: 50 more findings" in text and "% <- step_" in text and "Latency: " in text
    assert "60. " in report(recordings, "--top", "all")


@pytest.mark.parametrize("name", ["hostile.data", "empty.data"])
def test_every_view_is_harmless_text_and_valid_json(recordings, name):
    for view in VIEWS:
        text = report(recordings, "--view", view, name=name)
        assert text and not re.search("[\0-\t\v-\x1f\u202e]", text)
        assert c2c_json(recordings / name, "--view", view)["schema"] == 1


@pytest.mark.parametrize("command", ["c2c", "mem"])
def test_hostile_names_are_neither_markup_nor_formulas(recordings, command):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    page = report(recordings, "--format", "html", name="hostile.data", command=command)
    parser.feed(page)
    assert "&#60;img src=x&#62;" in page
    assert [tag for tag, _ in tags if tag in ("script", "img", "link")] == ["script"]
    assert not [tag for tag, attributes in tags if {"src", "href"} & set(attributes)]
    rows = rows_of(report(recordings, "--format", "csv", name="hostile.data", command=command))
    cells = {cell for row in rows for cell in row.values()}
    assert any(cell.startswith("'=") for cell in cells)
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
