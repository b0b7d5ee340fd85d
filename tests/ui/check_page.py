# SPDX-License-Identifier: GPL-2.0-only
"""Opens the HTML reports in headless Chromium. `make check-page` runs it."""
import html
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import MEMPROF, memprof, run, tool

PROBE = Path(__file__).with_name("probe.js").read_text()


def open_page(page, folder):
    """What probe.js finds in the page, and the messages on the console."""
    path = folder / "report.html"
    path.write_text(page.replace("</body>", f"<script>{PROBE}</script></body>"))
    done = run(os.environ.get("CHROMIUM") or shutil.which("chromium") or "chromium",
               "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
               "--disable-background-networking", "--disable-component-update", "--disable-sync",
               "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={folder}/profile",
               *(["--no-sandbox"] if os.geteuid() == 0 else []),
               "--enable-logging=stderr", "--dump-dom", path.as_uri())
    found = re.search('<pre id="probe">(.*?)</pre>', done.stdout, re.S)
    console = [line for line in done.stderr.splitlines() if ":CONSOLE" in line]
    return json.loads(html.unescape(found[1])), console


def report(folder, command, *flags):
    tool("simulate", "pebs", folder / "perf.data", "--samples", 20000, "-g", *flags)
    return memprof(command, "report", "--format", "html", cwd=folder).stdout


@pytest.mark.parametrize("command", ["c2c", "mem"])
def test_tables_sort_and_the_console_stays_empty(tmp_path, command):
    found, console = open_page(report(tmp_path, command, "--binary", MEMPROF), tmp_path)
    assert console == []
    assert len(set(found["once"])) > 1
    assert found["once"] == sorted(found["once"], reverse=True)
    assert found["twice"] == sorted(found["once"])
    assert found["deadLinks"] == found["requests"] == 0
    assert (found["links"] > 0) == (command == "c2c")


def test_hostile_names_make_no_elements(tmp_path):
    found, console = open_page(report(tmp_path, "c2c", "--hostile"), tmp_path)
    assert console == []
    assert "</script><b>" in found["text"] and "<img src=x>" in found["text"]
    assert found["images"] == 0


def test_an_error_would_be_noticed(tmp_path):
    page = report(tmp_path, "c2c").replace("<main>", "<main><script>missing()</script>")
    assert "missing" in open_page(page, tmp_path)[1][0]
