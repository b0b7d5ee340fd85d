import json
import resource
import stat

import pytest
from harness import ROOT, c2c_json, memprof, need, run, tool
from listings import perf_script, script, script_json, simulate

FIELDS = ["--ns", "-F", "comm,pid,tid,cpu,time,period,addr,data_src,weight,ip,dso"]


def inject(path, *flags):
    memprof("inject", "-i", path, "-o", injected := path.with_suffix(".injected"), *flags)
    return injected


def records(path):
    return json.loads(memprof("info", "-i", path, "--format", "json").stdout)["records"]


@pytest.mark.parametrize("story, flags", [
    (["--processes", 20, "-p"], ["--strip"]),
    (["--switches", 200, "--spe-version", 2, "--pipe"], ["--jobs", 1]),
    (["--cpuid", "0x770f1230"], []),
    (["--per-thread"], []),
    ([], ["--itrace=fmM"]),
])
def test_samples_and_findings_are_those_of_the_trace(tmp_path, story, flags):
    path = simulate(tmp_path, "spe", *story, samples=3000)
    injected = inject(path, *flags)
    itrace = flags[0] if "--itrace=fmM" in flags else "--itrace=M"
    assert script_json(injected) == script_json(path, itrace) != []
    assert {**c2c_json(injected), "file": ""} == {**c2c_json(path), "file": ""}
    assert not records(injected).get("AUXTRACE")


def test_perf_reads_the_samples_that_it_would_decode(tmp_path):
    path = simulate(tmp_path, "spe", "--processes", 200, "--cpus", 2, samples=40000)
    fields = ["--ns", "-F", "comm,pid,tid,cpu,time,period,addr,weight,ip,dso"]
    assert perf_script(inject(path), *fields) == perf_script(path, "--itrace=M", *fields) != []


@pytest.mark.parametrize("trace, itrace, fields", [
    ("pt", "--itrace=M", "comm,tid,cpu,time,addr,weight,ip"),
    ("bts", "--itrace=b", "comm,tid,ip,addr"),
])
def test_intel_traces_are_injected_too(tmp_path, trace, itrace, fields):
    tool("simulate_trace", trace, path := tmp_path / "trace.data")
    injected = inject(path, itrace, "--strip")
    assert script_json(injected) == script_json(path, itrace) != []
    assert perf_script(injected, "-F", fields) == script(path, itrace, "-F", fields)


def test_perf_names_the_threads_of_samples_without_times(tmp_path):
    path = simulate(tmp_path, "spe", "--per-thread")
    fields = ["-F", "comm,tid,addr,ip,dso"]
    assert perf_script(inject(path), *fields) == script(path, "--itrace=M", *fields)


def test_the_default_output_is_a_pipe_that_perf_reads_in_silence(tmp_path):
    path = simulate(tmp_path, "spe")
    piped = memprof("inject", "-i", "-", input=path.read_bytes(), text=False).stdout
    perf = run(need("perf"), "script", "-i", "-", "-F", "event", input=piped, text=False)
    assert (perf.stdout.count(b"memory"), perf.stderr) == (1500, b"")
    ours = memprof("script", "-i", "-", *FIELDS, input=piped, text=False).stdout.decode()
    assert ours.splitlines() == script(path, "--itrace=M", *FIELDS)


def test_a_recording_without_a_trace_becomes_a_plain_file(tmp_path):
    path = simulate(tmp_path, "pebs", "-g", "--pipe", "--zstd", 1)
    assert script_json(inject(path)) == script_json(path) != []
    assert "no sample" in memprof("inject", "-i", path, "--strip", status=1).stderr


def test_nothing_is_lost(tmp_path):
    path = simulate(tmp_path, "spe")
    original = path.read_bytes()
    refusal = memprof("inject", "-i", path, "-o", path, status=2)
    assert f"replace {path}, the input" in refusal.stderr
    refusal = memprof("inject", "-i", path, "-o", tmp_path / "x", "--no-itrace", status=1)
    assert "would be lost" in refusal.stderr and not (tmp_path / "x").exists()
    assert "--jit" in memprof("inject", "-i", path, "-j", status=2).stderr
    first = inject(path).read_bytes()
    second = inject(path).stat()
    assert (stat.S_IMODE(second.st_mode), second.st_mtime) == (0o600, path.stat().st_mtime)
    assert (tmp_path / "spe.injected.old").read_bytes() == first and path.read_bytes() == original


@pytest.mark.parametrize("output, status, words", [
    ("/dev/null", 0, ""), ("/dev/full", 1, "No space left"), ("/", 1, "Is a directory"),
])
def test_outputs_that_are_no_files(tmp_path, output, status, words):
    path = simulate(tmp_path, "spe")
    assert words in memprof("inject", "-i", path, "-o", output, status=status).stderr


def test_a_full_disk_is_an_error_and_leaves_a_readable_file(tmp_path):
    path, out = simulate(tmp_path, "spe"), tmp_path / "out.data"
    done = memprof("inject", "-i", path, "-o", out, status=1,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000)))
    kept = script_json(out)
    assert "File too large" in done.stderr
    assert len(kept) > 400 and kept == script_json(path, "--itrace=M")[:len(kept)]


@pytest.mark.parametrize("name", ["injected-1.data", "injected-1-pipe.data"])
def test_files_of_version_1_open_whole(name):
    path = ROOT / "tests/formats" / name
    samples = [s for s in script_json(path) if s["event"] == "memory"]
    report = c2c_json(path)
    assert [(s["weight2"], s["weight3"]) for s in samples] == [(3, 1)] * 16
    assert (report["source"], report["summary"]["samples"]) == ("spe", 16)
    assert any("0x770f1230" in warning for warning in report["warnings"])


def test_an_unfinished_file_of_version_1_keeps_its_early_features():
    samples = script_json(ROOT / "tests/formats/unfinished-1.data")
    assert {s["event"] for s in samples} == {"memory"}
