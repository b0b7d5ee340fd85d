"""memprof layout, on a program whose use of its structs is known."""
import csv
import json
import re

import pytest

from harness import ROOT, memprof, need, run

pytestmark = pytest.mark.live


@pytest.fixture(scope="module", params=["soft", "ptrace"])
def path(tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("layout")
    run(need("cc"), "-g", "-O2", "-pthread", ROOT / "tests/time/types.c", "-o", folder / "types")
    memprof("record", "--source", request.param, "-o", folder / "perf.data", "--", folder / "types")
    return folder / "perf.data"


def types(path, *words):
    report = json.loads(memprof("layout", "-i", path, "--format", "json", *words).stdout)
    return {each["name"]: each for each in report["types"]}


def test_threads_with_objects_of_their_own_get_one_line(path):
    particle = types(path)["struct particle"]
    assert particle.items() >= {"hot_lines": 2, "hot_lines_needed": 1, "new_size": 256}.items()
    assert [member["name"] for member in particle["order"]] == ["x", "speed", "name", "history"]
    assert [(member["threads"], member["writers"]) for member in particle["members"]] == [
        (2, 2), (0, 0), (2, 0), (0, 0)]


def test_two_threads_writes_are_parted_in_a_nested_type(path):
    assert "struct link" not in types(path)
    link, = types(path, "link").values()
    assert (link["mixes_writers"], link["hot_lines"], link["hot_lines_needed"]) == (True, 1, 2)
    assert [(member["offset"], member["starts_line"]) for member in link["order"]] == [
        (0, False), (64, True)]


@pytest.mark.parametrize("name", ["particle", "port", "unused"])
def test_members_and_holes_are_paholes(path, name):
    listing = run(need("pahole"), "-C", name, path.with_name("types")).stdout
    ours, = types(path, f"struct {name}").values()
    assert [member["name"] for member in ours["members"]] == re.findall(
        r"(\w+)(?:\[\d+\]|:\d+)?; +/\*", listing)
    assert [(str(member["offset"]), str(member["size"])) for member in ours["members"]
            if not member["bit_size"]] == re.findall(r"; +/\* +(\d+) +(\d+) \*/", listing)
    assert [str(member["hole_after"]) for member in ours["members"][:-1]
            if member["hole_after"]] == re.findall(r"XXX (\d+) bytes? hole", listing)
    assert f"size: {ours['size']}," in listing


def test_text_page_and_csv(path):
    text = memprof("layout", "-i", path).stdout
    for part in "-- line 2 --", "(hole)", "retries:9", "Order: x, speed, name, history.":
        assert part in text
    assert max(map(len, text.splitlines())) <= 100
    for command in "layout", "summary":
        assert "x, speed, name" in memprof(command, "-i", path, "--format", "html").stdout
    table = memprof("layout", "-i", path, "particle", "--format=csv").stdout
    rows = csv.DictReader(table.splitlines())
    assert [(row["member"], row["new_offset"]) for row in rows] == [
        ("x", "0"), ("name", "16"), ("speed", "8"), ("history", "136")]


def test_an_unknown_type_gets_the_nearest_name(path):
    assert "did you mean 'particle'" in memprof("layout", "-i", path, "partcle", status=1).stderr
