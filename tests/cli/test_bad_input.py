"""What is not a whole recording gets a message that names the cause."""
import gzip
import os
from dataclasses import replace
from struct import pack

import pytest

from harness import memprof, tool
from perf_file import COMPRESSED, ZSTD_FRAME, PerfFile, Record, zstd_block, zstd_run


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("bad") / "perf.data"
    tool("simulate", "pebs", path, "--samples", 200)
    return PerfFile.load(path)


def complaint(tmp_path, data, status, *flags):
    (tmp_path / "bad.data").write_bytes(data)
    return memprof("info", "-i", tmp_path / "bad.data", *flags, status=status).stderr


def patched(data, offset, value):
    return data[:offset] + pack("<Q", value) + data[offset + 8:]


def with_feature(file, bit, body):
    return replace(file, features={**file.features, bit: body}).as_file()


def nodes(count, cpus):
    return pack("<I", count) + b"".join(pack("<IQQI16s", n, 0, 0, 16, cpus) for n in range(count))


def flipped(data, offset):
    return data[:offset] + bytes([data[offset] ^ 0x55]) + data[offset + 1:]


def zeroed(data, count):
    return data[:-count] + bytes(count)


def with_stream(file, stream):
    return replace(file, records=file.records + [Record(COMPRESSED, 0, stream)]).as_pipe()


REFUSALS = {
    "is empty": lambda file: b"",
    "is not a perf.data file": lambda file: b"hello, world\n",
    "it is a program": lambda file: b"\x7fELF" + bytes(200),
    "compressed with xz": lambda file: b"\xfd7zXZ\0" + bytes(200),
    "cut short inside its header": lambda file: file.as_file()[:50],
    "list of events is missing": lambda file: file.as_file()[:200],
    "describes no event": lambda file: file.as_pipe()[:16],
    "events claim to be 8 bytes": lambda file: patched(file.as_file(), 16, 8),
    "before its first record": lambda file: patched(file.as_file(), 40, 1 << 62),
    "as gzip": lambda file: flipped(gzip.compress(file.as_file()), -6),
    "none of it unpacks": lambda file: gzip.compress(file.as_file())[:11],
    "cannot be told apart": lambda file: replace(
        file, events=[file.events[0], (patched(file.events[1][0], 24, 1), b"")]).as_file(),
    "more than 16384 events": lambda file: replace(file, events=file.events * 8193).as_pipe(),
    "more than 65536 CPUs": lambda file: with_feature(file, 7, pack("<II", 1 << 30, 1)),
    "65536 CPUs, which is memprof's limit": lambda file: with_feature(
        file, 14, nodes(4000, b"0-65535")),
    "more than 4096 NUMA nodes": lambda file: with_feature(file, 14, nodes(5000, b"")),
    "ranges of physical memory": lambda file: with_feature(
        file, 22, pack("<6Q", 1, 4096, 1, 0, 0, 8 << 19) + b"\x55" * (1 << 19)),
    "more than 1000 times its size": lambda file: with_stream(
        file, ZSTD_FRAME + zstd_run(0x30, 1 << 17) * 16000),
}

WARNINGS = {
    "bytes of records": lambda file: file.as_file()[:5000],
    "after its records": lambda file: file.as_file()[:-10],
    "zeros, as after a power cut. What": lambda file: zeroed(file.as_file(), 300),
    "Its last records are lost": lambda file: zeroed(file.as_file(), 12000),
    "inside a record": lambda file: file.as_pipe()[:-3],
    "gzip data": lambda file: gzip.compress(file.as_file())[:-2],
    "the NUMA nodes": lambda file: with_feature(file, 14, pack("<I", 1 << 31)),
    "the command line": lambda file: with_feature(file, 11, pack("<II", 1 << 31, 1 << 31)),
    "the event names": lambda file: with_feature(file, 12, pack("<II", 1 << 31, 128)),
    "memprof's own sections": lambda file: with_feature(file, 240, pack("<IIQ", 4, 1, 1 << 20)),
    "compressed data": lambda file: with_stream(file, b"not zstd"),
    "does not announce": lambda file: replace(
        file.compressed(), features=file.features).as_file(),
    "impossible size": lambda file: with_stream(file, ZSTD_FRAME + zstd_run(0, 4096)),
    "cannot be compressed": lambda file: with_stream(
        file, ZSTD_FRAME + zstd_block(Record(COMPRESSED, 0, bytes(8)).encode())),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_refusal(file, tmp_path, cause):
    assert cause in complaint(tmp_path, REFUSALS[cause](file), 1)


@pytest.mark.parametrize("cause", WARNINGS)
def test_warning(file, tmp_path, cause):
    assert cause in complaint(tmp_path, WARNINGS[cause](file), 0)


def test_paths_that_hold_no_recording(tmp_path):
    assert "memprof record" in memprof("info", cwd=tmp_path, status=1).stderr
    assert "No such file" in memprof("info", "-i", tmp_path / "none", status=1).stderr
    assert "no file 'data'" in memprof("info", "-i", tmp_path, status=1).stderr
    assert "standard input is empty" in memprof("info", "-i", "-", status=1).stderr
    assert "not a perf.data" in memprof("info", "-i", "/dev/zero", status=1).stderr


def test_a_fifo_in_a_directory_is_not_waited_for(file, tmp_path):
    path = file.write_directory(tmp_path / "perf.data")
    os.mkfifo(path / "data.3")
    assert "data.3 is not a regular file" in memprof("info", "-i", path, status=1).stderr


def test_no_room_to_unpack(file, tmp_path):
    done = memprof("info", "-i", "-", input=file.as_pipe(), text=False, status=1,
                   env={**os.environ, "TMPDIR": str(tmp_path / "none")})
    assert b"TMPDIR" in done.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_root_needs_force_for_the_file_of_another_user(file, tmp_path):
    (path := tmp_path / "perf.data").write_bytes(file.as_file())
    try:
        os.chown(path, 4321, -1)
    except OSError as error:
        pytest.skip(f"cannot give a file away: {error}")
    assert "add -f" in memprof("info", "-i", path, status=1).stderr
    memprof("info", "-f", "-i", path)
