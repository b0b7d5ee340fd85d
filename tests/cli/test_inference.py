"""Sharing that is inferred from timing, in simulated recordings and in a kept one."""
import json

import pytest
from harness import ROOT, c2c_json, memprof, tool
from sharing import samples


@pytest.mark.parametrize("source", ["spe", "ibs", "soft"])
def test_every_planted_line_is_found_in_samples_on_a_regular_grid(tmp_path, source):
    path = tmp_path / "perf.data"
    truth = json.loads(tool("simulate", source, path, "--samples", 24000, "--lines", 2000,
                            "--planted", 3, "--inferred", "--percent", 40).stdout)
    wanted = {line: verdict for line, verdict in truth["lines"].items() if "sharing" in verdict}
    assert len(wanted) == 6
    assert {line["address"]: line["verdict"] for line in c2c_json(path)["lines"]} == wanted


def test_version_1_of_the_software_samplers_additions_opens_whole():
    path = ROOT / "tests/formats/soft-1.data"
    assert [(sample.get("evidence"), sample.get("size")) for sample in samples(path)] == [
        (None, 8), ("nearby", 1), ("watchpoint", 4)]
    report = memprof("c2c", "report", "-i", path)
    assert "Watchpoints were refused" in report.stdout + report.stderr


def test_version_2_has_a_presumed_address_that_only_c2c_uses():
    path = ROOT / "tests/formats/soft-2.data"
    traced, presumed = (sample["addr"] for sample in samples(path))
    report = c2c_json(path, "--show-all")
    assert presumed == 0
    assert [(int(line["address"], 16), line["samples"]) for line in report["lines"]] == [
        (traced, 2)]
    assert "Another 50.0% are charged" in str(report)
