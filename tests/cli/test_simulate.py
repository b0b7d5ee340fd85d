"""Other tests trust the simulator, so perf checks what it writes."""
import json
import re

import pytest
from harness import need, run, tool
from listings import perf_script, simulate


@pytest.mark.parametrize("source", ["pebs", "spe", "ibs", "power"])
def test_perf_finds_the_planted_lines(tmp_path, source):
    path = tmp_path / "planted.data"
    truth = json.loads(tool("simulate", source, path, "--samples", 8000, "--percent", 50).stdout)
    report = run(need("perf"), "c2c", "report", "-i", path, "--stdio", "--no-source").stdout
    assert re.search(r"Total records +: +8000\n", report)
    assert set(re.findall(r"^ +\d+ +(0x7f\w+) ", report, re.M)) == {
        line for line, verdict in truth["lines"].items() if verdict != "read-only"}


@pytest.mark.parametrize("form", [["--zstd", 1], ["--pipe"], ["--pipe", "--zstd", 3]])
def test_perf_reads_every_form_alike(tmp_path, form):
    plain = perf_script(simulate(tmp_path, "soft", samples=5000))
    assert perf_script(simulate(tmp_path, "soft", *form, samples=5000)) == plain != []
