# SPDX-License-Identifier: GPL-2.0-only
"""Runs the statements of Documentation/fleets.md against a ClickHouse of its own, on loopback."""
import json
import os
import re
import shutil
import socket
import subprocess
import time

import pytest
from harness import ROOT, c2c_json, need, run, tool

PAGE = (ROOT / "Documentation/fleets.md").read_text()
CREATE, RANK, REGRESSION, COVERAGE = re.findall(r"```sql\n(.*?)```", PAGE, re.S)
LOAD, = re.findall(r"```sh\n(.*?)```", PAGE, re.S)

CONFIG = """<yandex>
  <logger><level>warning</level><console>1</console></logger>
  <listen_host>127.0.0.1</listen_host><tcp_port>{port}</tcp_port>
  <path>{folder}/data/</path><mark_cache_size>1048576</mark_cache_size>
  <users_config>{folder}/config.xml</users_config>
  <profiles><default/></profiles><quotas><default/></quotas>
  <users><default>
    <password/><profile>default</profile><quota>default</quota>
    <networks><ip>127.0.0.1</ip></networks>
  </default></users>
</yandex>"""


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """A clickhouse-client that reaches only this server."""
    folder = tmp_path_factory.mktemp("clickhouse")
    server = shutil.which("clickhouse-server", path="/usr/sbin") or need("clickhouse-server")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "config.xml").write_text(CONFIG.format(port=port, folder=folder))
    wrapper = folder / "clickhouse-client"
    wrapper.write_text(f'#!/bin/sh\nexec {need(wrapper.name)} --host 127.0.0.1 --port {port} "$@"')
    wrapper.chmod(0o755)
    with subprocess.Popen([server, "--config-file", folder / "config.xml"], cwd=folder) as process:
        try:
            deadline = time.monotonic() + 120
            while run(wrapper, "--query", "SELECT 1", status=None).returncode:
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            yield wrapper
        finally:
            process.kill()


@pytest.fixture(scope="module")
def fleet(client, tmp_path_factory):
    """Release 1.5 has more findings than 1.4, on two of three hosts; a fourth is blind."""
    folder = tmp_path_factory.mktemp("fleet")
    (folder / "program.c").write_text("".join(
        f"void step_{n}(long *counter)\n{{\n\t++*counter;\n}}\n" for n in range(200)))
    run(need("cc"), "-g", "-O1", "-shared", "-fPIC", "-nostdlib", "-Wl,--build-id", "-o", "program",
        "program.c", cwd=folder)

    def report(planted, percent, samples=8000):
        tool("simulate", "pebs", folder / "perf.data", "--shape", "hot", "--samples", samples,
             "--planted", planted, "--percent", percent, "--binary", folder / "program")
        return c2c_json(folder / "perf.data")

    one, two, none, blind = report(1, 20), report(2, 20), report(0, 0), report(0, 0, samples=5)
    assert [each["conclusive"] for each in (one, two, none, blind)] == [True, True, True, False]
    for release, reports in {"1.4": [one, one], "1.5": [two, two, none, blind]}.items():
        (folder / "reports" / release).mkdir(parents=True)
        for number, each in enumerate(reports):
            (folder / "reports" / release / f"{number}.json").write_text(
                json.dumps({**each, "host": f"host's \"{number}\""}))
    need("jq")
    run(client, "--query", CREATE)
    run("sh", "-ec", LOAD, cwd=folder,
        env={**os.environ, "PATH": f"{client.parent}:{os.environ['PATH']}"})
    return [{finding["key"]: finding for finding in each["findings"]} for each in (one, two)]


def ask(client, query):
    return [row.split("\t") for row in run(client, "--query", query).stdout.splitlines()]


def mean_percent(finding):
    return pytest.approx(100 * finding["contended_share"] * 2 / 3, abs=0.051)


def test_findings_are_merged_by_key_and_ranked_by_their_mean_share(client, fleet):
    newer = fleet[1]
    rows = ask(client, RANK)
    percents = [float(row[-1]) for row in rows]
    assert sorted(row[0] for row in rows) == sorted(newer)
    assert len(set(percents)) > 1 and percents == sorted(percents, reverse=True)
    for key, verdict, name, hosts, percent in rows:
        assert (verdict, hosts) == (newer[key]["verdict"], "2") and name
        assert float(percent) == mean_percent(newer[key])


def test_a_new_finding_is_a_regression_and_one_that_shrank_is_none(client, fleet):
    older, newer = fleet
    rows = ask(client, REGRESSION)
    found = {key: (float(before), float(after)) for key, _, before, after in rows}
    assert found and set(newer) & set(older)
    assert found == {key: (0, mean_percent(newer[key])) for key in newer if key not in older}


def test_inconclusive_reports_are_counted_apart(client, fleet):
    assert ask(client, COVERAGE) == [["1.4", "2", "0", "0"], ["1.5", "4", "1", "1"]]
