"""memprof info."""
import json
from dataclasses import replace
from struct import pack

import pytest

from harness import memprof, tool
from perf_file import PerfFile, Record


def string(text):
    return pack("<I32s", 32, text.encode())


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("info") / "perf.data"
    tool("simulate", "pebs", path, "--samples", 400, "--cpus", 4)
    file = PerfFile.load(path)
    lost = Record(2, 0, pack("<QQIIQQQ", 1, 17, 100, 100, 5, 0, 1))
    caches = [pack("<4I", 1, 128, 64, 8) + string("Data") + string("32K") + string(cpus)
              for cpus in ("0-1", "2-3")]
    features = {
        3: string("host\x1b[2J"),
        10: pack("<Q", 1 << 20),
        11: pack("<I", 2) + string("perf") + string("a b"),
        13: pack("<I", 1) + string("0-3") + pack("<I", 2) + string("0-1") + string("2-3"),
        20: pack("<II", 1, 2) + b"".join(caches),
    }
    file = replace(file, records=file.records + [lost, Record(99, 0, b"")],
                   features={**file.features, **features})
    path.write_bytes(file.compressed().as_file())
    return path


def test_json(path):
    info = json.loads(memprof("info", "-i", path, "--format", "json").stdout)
    assert info["records"].items() >= {"SAMPLE": 400, "AUXTRACE": 0, "LOST": 1,
                                       "UNKNOWN": 1}.items()
    assert "COMPRESSED" not in info["records"]
    assert info["file"].items() >= {"form": "file", "compression": "zstd records",
                                    "bytes": path.stat().st_size,
                                    "command_line": "perf 'a b'"}.items()
    assert info["machine"].items() >= {"sockets": 1, "cores": 2, "cpus_online": 4, "cpu_name": None,
                                       "memory_bytes": 1 << 30, "line_size": 128}.items()
    assert [node["cpus"] for node in info["nodes"]] == ["0-1", "2-3"]
    assert info["caches"] == [{"level": 1, "type": "Data", "size": "32K", "ways": 8,
                               "line_size": 128, "count": 2}]
    assert [event["config"] for event in info["events"]] == ["0x1cd", "0x82d0"]
    assert sum(event["samples"] for event in info["events"]) == 400
    assert (info["samples"]["source"], info["samples"]["memory_samples"]) == ("pebs", 400)
    assert 0 < info["samples"]["first_ns"] < info["samples"]["last_ns"]
    assert (info["loss"]["lost_records"], info["overhead"]) == (17, None)


def test_text(path):
    done = memprof("info", "-i", path)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert {"Event cpu/mem-stores/P", "SAMPLE 400", "lost records 17", "memory 1.0 GiB",
            "1 Data 32K 8 128 2"} <= set(lines)
    assert "\x1b" not in done.stdout and "Overhead" not in lines
    assert "17 records were lost" in done.stderr


def test_overhead(path, tmp_path):
    body = pack("<8QII", 2 * 10**9, 10**9, 10**6, 10**7, 400, 0, 0, 0, 1, 1)
    body += pack("<II3Q", 3, 0, 4096, 0, 0)
    file = PerfFile.load(path)
    file.features[240] = pack("<IIQ", 1, 1, len(body)) + body
    (tmp_path / "perf.data").write_bytes(file.as_file())
    info = json.loads(memprof("info", "--format", "json", cwd=tmp_path).stdout)
    assert info["overhead"].items() >= {"elapsed_ns": 2 * 10**9, "kernel_share": 0.01,
                                        "method": "estimated"}.items()
    assert info["aux_buffers"] == [{"cpu": 3, "bytes": 4096, "truncations": 0, "collisions": 0}]
    assert "1.00%" in memprof("info", cwd=tmp_path).stdout


def test_caches_of_one_size_and_different_ways_stay_apart(path, tmp_path):
    caches = [pack("<4I", 2, 64, 32768 // ways, ways) + string("Unified") + string("2048K")
              + string(cpus) for ways, cpus in ((16, "0"), (8, "1"), (16, "2-3"))]
    file = PerfFile.load(path)
    file.features[20] = pack("<II", 1, len(caches)) + b"".join(caches)
    (tmp_path / "perf.data").write_bytes(file.as_file())
    info = json.loads(memprof("info", "--format", "json", cwd=tmp_path).stdout)
    assert [(cache["ways"], cache["count"]) for cache in info["caches"]] == [(8, 1), (16, 2)]
