"""The differences that Documentation/from-perf.md lists, where no other file tests them."""
import json
import re

from harness import ROOT, memprof
from listings import script_json, simulate


def test_c2c_totals_without_misses_are_numbers(tmp_path):
    totals = memprof("c2c", "report", "-i", simulate(tmp_path, "soft"), "--stats").stdout
    assert re.search(r"LLC Misses to Local DRAM +: +0\.0%", totals) and "nan" not in totals


def test_c2c_filters_a_pipe_without_numa_data(tmp_path):
    path = simulate(tmp_path, "pebs", "--pipe", "--nodes", "", "--percent", 50)
    done = memprof("c2c", "report", "-i", "-", "-C", "0-3", "--format", "json",
                   input=path.read_bytes(), text=False)
    report = json.loads(done.stdout)
    assert report["summary"]["samples"] == sum(s["cpu"] < 4 for s in script_json(path))
    assert {cpu for line in report["lines"] for cpu in line["cpus"]} == {0, 1, 2, 3}


def test_the_page_cites_tests_that_exist():
    page = (ROOT / "Documentation/from-perf.md").read_text()
    cited = re.findall(r"`((?:unit|cli)/\S+)` `(\w+)`", page)
    assert len(cited) > 20
    assert [(file, name) for file, name in cited
            if not re.search(rf"\b{name}\b", (ROOT / "tests" / file).read_text())] == []
