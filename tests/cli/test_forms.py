"""Every form of the file gives the same samples and the same report."""
import gzip
import json
import os
import signal
import subprocess
import threading
from dataclasses import replace
from struct import pack, unpack_from

import pytest

from byte_order import big_endian
from harness import MEMPROF, SANITIZED, memprof, need, run, tool
from perf_file import COMPRESSED, COMPRESSED2, SAMPLE, ZSTD_FRAME, PerfFile, Record, zstd_block

MMAP2, PROT_EXEC, SAMPLE_IDENTIFIER = 10, 4, 1 << 16


def results(path, *flags, **options):
    """The samples in any order, and the findings."""
    flags = ("-i", path, "--itrace=M", "--format", "json", *flags)
    script = memprof("script", *flags, text=False, **options)
    report = memprof("c2c", "report", *flags, text=False, **options)
    assert script.stderr == b""
    return sorted(script.stdout.splitlines()), {**json.loads(report.stdout), "file": None}


def info(path, **options):
    return json.loads(memprof("info", "-i", path, "--format", "json", **options).stdout)


@pytest.fixture(scope="module", params=["pebs", "spe"])
def original(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("forms") / "perf.data"
    tool("simulate", request.param, path, "--samples", 2000, "--cpus", 4, "--planted", 2)
    samples, report = expected = results(path)
    assert len(samples) == 2000 and report["lines"]
    return PerfFile.load(path), expected


def zstd_frames(data):
    """Two frames with a skippable one between them."""
    def frame(part):
        return ZSTD_FRAME + b"".join(zstd_block(part[at:at + 9999])
                                     for at in range(0, len(part), 9999)) + b"\x01\0\0"
    return frame(data[:5]) + bytes.fromhex("502a4d18020000000000") + frame(data[5:])


def with_strangers(file):
    strangers = [Record(kind, 0, b"\xee" * 24) for kind in (50, 99, 4000)]
    return replace(file, records=strangers + file.records + strangers,
                   features={**file.features, 37: b"future" * 4, 255: b"\xff" * 8})


FORMS = {
    "pipe": lambda file: file.as_pipe(),
    "compressed": lambda file: file.compressed(COMPRESSED).as_file(),
    "compressed2": lambda file: file.compressed(COMPRESSED2).as_file(),
    "compressed pipe": lambda file: file.compressed(COMPRESSED).as_pipe(),
    "big-endian": lambda file: big_endian(file).as_file(),
    "big-endian 32-bit": lambda file: big_endian(file, long_size=4).as_file(),
    "big-endian pipe": lambda file: big_endian(file).as_pipe(),
    "perf 3.0": lambda file: b"PERFFILE" + file.with_attr_size(72).as_file()[8:],
    "long attrs": lambda file: file.with_attr_size(176).as_file(),
    "long attrs in a pipe": lambda file: file.with_attr_size(144).as_pipe(),
    "unknown records and features": lambda file: with_strangers(file).as_file(),
    "unknown records in a pipe": lambda file: with_strangers(file).as_pipe(),
    "gzip": lambda file: gzip.compress(file.as_file(), 1),
    "gzip members": lambda file: b"".join(gzip.compress(part, 1) for part in file.file_parts()),
    "zstd frames": lambda file: zstd_frames(file.compressed().as_pipe()),
}


@pytest.mark.parametrize("form", FORMS)
def test_form(original, tmp_path, form):
    file, expected = original
    (path := tmp_path / "naïve café.data").write_bytes(FORMS[form](file))
    samples, report = results(path)
    if form.startswith("unknown"):
        assert "Skipped 6 records and 2 header sections" in str(report["notes"].pop(0))
    assert (samples, report) == expected


@pytest.mark.parametrize("form", ["pipe", "compressed2", "gzip"])
def test_standard_input(original, form):
    file, expected = original
    assert results("-", input=FORMS[form](file)) == expected


@pytest.mark.parametrize("compress", [False, True])
def test_directory(original, tmp_path, compress):
    file, expected = original
    path = file.write_directory(tmp_path / "perf.data", compress=compress)
    assert results(path) == expected
    assert results(path / "data") == expected
    (path / "data.1").unlink()
    assert "Some are missing" in memprof("info", "-i", path).stderr


def test_offsets_beyond_4_gib(original, tmp_path):
    file, expected = original
    head, rest = file.file_parts(gap=5 << 30)
    with open(tmp_path / "sparse.data", "wb") as out:
        out.write(head)
        out.seek(5 << 30, os.SEEK_CUR)
        out.write(rest)
    assert results(out.name) == expected
    os.unlink(out.name)


@pytest.mark.parametrize("jobs", [1, 3, 16])
def test_any_number_of_threads(original, tmp_path, jobs):
    file, expected = original
    (tmp_path / "perf.data").write_bytes(file.as_file())
    assert results(tmp_path / "perf.data", "--jobs", jobs) == expected


def test_warnings_have_one_order_with_any_number_of_threads(tmp_path):
    """Each stretch of the file runs in another missing library, whose warning its worker adds."""
    tool("simulate", "pebs", path := tmp_path / "perf.data", "--samples", 60000)
    file = PerfFile.load(path)
    code = next(r for r in file.records if r.type == MMAP2 and r.body[56] & PROT_EXEC)
    samples = [record for record in file.records if record.type == SAMPLE]
    ip_at = 8 if unpack_from("<Q", file.events[0][0], 24)[0] & SAMPLE_IDENTIFIER else 0
    for number, name in enumerate(b"hgfedcba"):
        start = pack("<Q", number + 1 << 32)
        body = code.body[:8] + start + code.body[16:65] + bytes([name]) + code.body[66:]
        file.records.insert(file.records.index(code), replace(code, body=body))
        for sample in samples[number * 7500:][:7500]:
            sample.body = sample.body[:ip_at] + start + sample.body[ip_at + 8:]
    path.write_bytes(file.as_file())
    one, many = (memprof("mem", "report", "-i", path, "--sort", "symbol", "--jobs", jobs,
                         "--format", "json").stdout for jobs in (1, 8))
    assert len(notes := json.loads(one)["notes"]) >= 8 and notes == json.loads(many)["notes"]
    # One thread meets the libraries in the opposite order.
    missing = [str(note) for note in notes if code.body[66:].split(b"\0")[0].decode() in str(note)]
    assert len(missing) >= 8 and missing == sorted(missing)


def test_any_size_of_aux_chunks(tmp_path):
    found = []
    for size in (8, 56, 1000, 1 << 18):
        tool("simulate", "spe", tmp_path / "perf.data", "--samples", 2000, "--chunk", size)
        found.append(results(tmp_path / "perf.data"))
    assert found[0][1]["lines"] and all(other == found[0] for other in found)


@pytest.mark.parametrize("compress", [False, True])
def test_writer_that_died(original, tmp_path, compress):
    file, (samples, _) = original
    file = file.compressed() if compress else file
    head = bytearray(file.file_parts()[0])
    head[48:56] = bytes(8)
    (path := tmp_path / "perf.data").write_bytes(head + file.data())
    described = info(path)
    assert described["samples"]["memory_samples"] == len(samples)
    assert any("not finished" in text for text in described["warnings"])


def test_our_own_cut_file_still_names_its_machine(tmp_path):
    tool("simulate", "spe", path := tmp_path / "perf.data", "--samples", 2000)
    whole = info(path)
    os.truncate(path, path.stat().st_size // 2)
    cut = info(path)
    assert (cut["machine"], cut["nodes"]) == (whole["machine"], whole["nodes"])
    assert 0 < cut["samples"]["memory_samples"] < 2000


def test_old_recorders_name_tracepoints_in_event_types(original, tmp_path):
    attr, ids = original[0].events[0]
    file = PerfFile([(pack("<IIQ", 2, len(attr), 77) + attr[16:], ids)],
                    [Record(65, 0, pack("<Q24s", 77, b"sched:sched_switch"))], {})
    (tmp_path / "perf.data").write_bytes(file.as_pipe())
    assert info(tmp_path / "perf.data")["events"][0]["name"] == "sched:sched_switch"


def test_named_pipe(original, tmp_path):
    file, (samples, _) = original
    os.mkfifo(path := tmp_path / "fifo")
    threading.Thread(target=path.write_bytes, args=[file.as_pipe()], daemon=True).start()
    assert info(path)["samples"]["memory_samples"] == len(samples)


def test_ctrl_c_lets_a_live_recorder_finish(original):
    data = original[0].as_pipe() + Record(99, 0, bytes(60000)).encode() * 40
    with subprocess.Popen([MEMPROF, "info", "-i", "-", "--format", "json"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as child:
        # More than a pipe holds, so that the reader is known to have started.
        child.stdin.write(data)
        child.stdin.flush()
        child.send_signal(signal.SIGINT)
        described = json.loads(child.communicate()[0])
    assert described["samples"]["memory_samples"] == 2000
    assert any("Interrupted" in text for text in described["warnings"])


@pytest.mark.skipif(SANITIZED, reason="the sanitizer reserves more than the limit")
def test_a_stream_larger_than_memory(tmp_path):
    tool("simulate", "pebs", tmp_path / "perf.data", "--samples", 100, "--pipe")
    filler = gzip.compress(Record(9, 0, b"\xee" * 65520).encode() * 160, 1)
    data = gzip.compress((tmp_path / "perf.data").read_bytes(), 1) + filler * 20
    done = run("sh", "-c", 'ulimit -v 150000 && exec "$0" info --jobs 1 --format json -i -',
               MEMPROF, input=data, text=False)
    assert json.loads(done.stdout)["file"]["record_bytes"] > 200e6


@pytest.mark.live
@pytest.mark.parametrize("flags", [[], ["-z"], ["-o", "-"], ["-z", "-o", "-"], ["--threads"],
                                   ["--threads", "-z"]], ids=" ".join)
def test_files_that_perf_records(tmp_path, flags):
    perf, path = need("perf"), tmp_path / "perf.data"
    done = run(perf, "record", "-B", "-N", "--no-bpf-event", "-d", "-e", "page-faults:u", "-c", 1,
               "-o", path, *flags, "--", "true", text=False, status=None)
    if done.returncode:
        pytest.skip(f"perf cannot record here: {done.stderr[:200]}")
    if "-o" in flags:
        path.write_bytes(done.stdout)
    fields = ["script", "-i", path, "--ns", "-F", "tid,time,event,addr,ip"]
    ours, perfs = (sorted(map(str.split, run(program, *fields).stdout.splitlines()))
                   for program in (MEMPROF, perf))
    assert ours and ours == perfs


@pytest.mark.live
def test_tracepoint_formats_arrive_through_a_pipe():
    done = run(need("perf"), "record", "-e", "sched:sched_process_exec", "-o", "-", "--", "true",
               text=False, status=None)
    if done.returncode:
        pytest.skip(f"perf cannot record tracepoints here: {done.stderr[:200]}")
    assert b"filename=/" in memprof("script", "-i", "-", input=done.stdout, text=False).stdout
