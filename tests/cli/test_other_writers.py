"""Files laid out as simpleperf and hiperf write them open whole, and are not called damaged."""
import json
from dataclasses import replace
from struct import pack, unpack_from

import pytest

from harness import memprof, need, run, tool
from perf_file import PerfFile, Record

MMAP, COMM, MMAP2, TRACING_DATA, COMMAND_LINE = 1, 3, 10, 66, 11
NAME_OFFSETS = {COMM: 8, MMAP: 32, MMAP2: 64}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("writers") / "perf.data"
    tool("simulate", "pebs", path, "--samples", 200)
    return PerfFile.load(path)


def output(tmp_path, data, *words):
    (tmp_path / "perf.data").write_bytes(data)
    done = memprof(*words, cwd=tmp_path)
    assert not done.stderr
    return done.stdout


def listing(tmp_path, data):
    return output(tmp_path, data, "script", "-F", "comm,tid,ip,dso,addr")


def ending_with_name(record):
    if record.type not in NAME_OFFSETS:
        return record
    return replace(record, body=record.body[:record.body.index(0, NAME_OFFSETS[record.type]) + 1])


def test_hiperf(file, tmp_path):
    command = b"hiperf record -d 3\0"
    records = [*map(ending_with_name, file.records), *[Record(2**31 - 1, 0, bytes(13))] * 2]
    features = {**file.features, COMMAND_LINE: pack("<I", len(command)) + command, 192: bytes(4)}
    data = replace(file, records=records, features=features).as_file()
    assert listing(tmp_path, data) == listing(tmp_path, file.as_file())
    info = output(tmp_path, data, "info", "--format", "json")
    assert json.dumps("hiperf record -d 3") in info
    assert info.count("Skipped 2 records and 1 header section of unknown kinds") == 1


def test_nothing_is_said_of_a_file_that_we_know(file, tmp_path):
    assert "Skipped" not in output(tmp_path, file.as_file(), "info")


def tracing_record(kind, formats):
    return Record(kind, 0, pack("<I", len(formats)) + formats + bytes(-len(formats) % 64))


@pytest.mark.parametrize("form", [PerfFile.as_file, PerfFile.as_pipe])
def test_simpleperf_counts_tracing_data_in_its_record(file, tmp_path, form):
    changed = replace(file, records=[tracing_record(TRACING_DATA, bytes(2000)), *file.records])
    assert listing(tmp_path, form(changed)) == listing(tmp_path, file.as_file())


@pytest.mark.parametrize("kind", [TRACING_DATA, 32777])
def test_formats_in_simpleperfs_record_are_used(tmp_path, kind):
    path = tmp_path / "perf.data"
    if run(need("perf"), "record", "--no-bpf-event", "-BN", "-e", "sched:sched_process_exit", "-o",
           path, "true", status=None).returncode:
        pytest.skip("tracepoints are not permitted")
    file = PerfFile.load(path)
    formats = file.features.pop(1)
    # Without the kernel's printk strings, which simpleperf leaves out and no record could hold.
    end = formats.index(b"print fmt", formats.index(b"sched_process_exit"))
    formats = formats[:formats.index(b"\n", end) + 1] + bytes(16)
    file.records.insert(0, tracing_record(kind, formats))
    assert unpack_from("<I", file.events[0][0]) == (2,)
    assert "comm=true" in output(tmp_path, file.as_file(), "script", "-F", "trace")
