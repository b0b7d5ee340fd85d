import re
import subprocess

import pytest
from harness import BUILD, MEMPROF, memprof, need, run
from listings import perf_script, script, script_json, simulate

PROGRAM = BUILD / "tests/tools/simulate"
RECORDS = ["--show-task-events", "--show-mmap-events", "--show-switch-events"]


@pytest.fixture(scope="module")
def pebs(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("pebs"), "pebs", "-g", "-p", "--binary", PROGRAM)


@pytest.fixture(scope="module")
def spe(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("spe"), "spe", "--processes", 5, "--chunk", 1024)


def perf_record(folder, *words):
    path = folder / "live.data"
    done = run(need("perf"), "record", "-N", "-o", path, *words, status=None)
    return path if done.returncode == 0 else pytest.skip(f"perf cannot record {words} here")


@pytest.mark.parametrize("flags", [
    ["-F", "-data_src,-sym,-symoff"],
    ["-G", "--ns", "-F", "comm,pid,tid,cpu,misc,time,period,event,addr,weight,ins_lat,ip,dso"],
    ["-F", "raw:time,phys_addr,data_page_size", "--reltime"],
    ["-F", "time,ip", "--deltatime", "--max-stack", "2"],
    ["-F", "tid,time", "--tid", "101,103", "-C", "3"],
])
def test_pebs_lines_are_perfs(pebs, flags):
    assert script(pebs, *flags) == perf_script(pebs, *flags) != []


@pytest.mark.parametrize("flags", [
    [], ["--itrace=M", "-F", "+addr,+weight"], ["--itrace=fmtba"], ["--itrace=i7i"],
])
def test_spe_lines_are_perfs(spe, flags):
    assert script(spe, *flags) == perf_script(spe, *flags) != []


def test_side_band_lines_are_perfs(tmp_path):
    path = simulate(tmp_path, "ibs", "--switches", 20, "--mappings", 20)
    flags = ["-F", "tid,cpu,time", *RECORDS]
    assert script(path, *flags) == perf_script(path, *flags)


def test_a_live_recording_with_registers_is_listed_as_by_perf(tmp_path):
    path = perf_record(tmp_path, "-e", "page-faults:u", "-c1", "-d", "--user-regs", "true")
    flags = ["-F", "comm,tid,time,event,addr,ip,uregs"]
    assert script(path, *flags) == perf_script(path, *flags) != []


def test_tracepoints_have_their_fields(tmp_path):
    path = perf_record(tmp_path, "-e", "sched:sched_process_exec", "true")
    assert script(path) == perf_script(path)
    assert "filename=" in script_json(path)[0]["trace"]


def test_symbols_are_those_of_the_binary(pebs):
    functions = {int(line.split()[0], 16) + 0x555500000000: line.split()[2]
                 for line in run(need("nm"), "--defined-only", PROGRAM).stdout.splitlines()}
    lines = script(pebs, "-G", "-F", "ip,sym,symoff")
    right = sum(f"{functions[int(ip, 16)]}+0x0" == name for ip, name in map(str.split, lines))
    assert right > len(lines) * 0.8  # the others are aliases
    assert any(re.fullmatch(r"  \w+\.c:\d+", line) for line in script(pebs, "-F", "ip,srcline"))


def test_json_has_the_promised_keys_in_time_order(spe, pebs):
    samples = script_json(spe, "--itrace=M")
    assert len(samples) == 1505
    assert [s["time_ns"] for s in samples] == sorted(s["time_ns"] for s in samples)
    assert list(samples[0])[:12] == ["event", "comm", "pid", "tid", "cpu", "time_ns", "ip", "addr",
                                     "data_src", "weight", "symbol", "dso"]
    assert {s["comm"] for s in samples} == {"app", "short"}
    first = script_json(pebs)[0]
    assert [len(first["callchain"]), first["callchain"][0]["ip"]] == [3, first["ip"]]


def test_the_lines_are_the_same_on_one_thread(tmp_path):
    path = simulate(tmp_path, "pebs", samples=10000)
    assert script(path, "--jobs", 1) == script(path, "--jobs", 2) != []


def test_what_is_unknown_is_null(tmp_path):
    first = script_json(simulate(tmp_path, "spe", "--per-thread"), "--itrace=M")[0]
    assert [first["time_ns"], first["cpu"], first["symbol"]] == [None] * 3


@pytest.mark.parametrize("flags", [[], ["--format", "json"], ["-D"], RECORDS])
def test_names_from_the_file_stay_text(tmp_path, flags):
    path = simulate(tmp_path, "pebs", "--hostile", samples=32)
    text = memprof("script", "-i", path, *flags, text=False).stdout.decode()
    assert "</script>" in text and not re.search("[\x00-\x09\x0b-\x1f\u202e]", text)


@pytest.mark.parametrize("flags, status, words", [
    (["-F", "tim"], 2, "did you mean"),
    (["-F", "ip,+addr"], 2, "+ or -"),
    (["-F", "insn"], 2, "perf's field 'insn'"),
    (["-F", "cache:ip"], 2, "hw, sw"),
    (["-F", ""], 2, "no field"),
    (["-F", "+brstack"], 1, "no 'brstack' field"),
    (["-F", "trace:comm"], 1, "no such event"),
    (["-F", "ip", "--format", "json"], 2, "fixed fields"),
    (["-D", "--tid", "100"], 2, "no filter"),
    (["--reltime", "--deltatime"], 2, "exclude"),
    (["-s", "x.py"], 2, "--script: memprof does not have"),
    (["--header"], 2, "memprof info"),
])
def test_what_cannot_be_done_is_refused_by_name(pebs, flags, status, words):
    done = memprof("script", "-i", pebs, *flags, status=status)
    assert words.lower() in done.stderr.lower() and not done.stdout


def test_a_failed_write_is_an_error(spe):
    with open("/dev/full", "w") as full:
        done = subprocess.run([MEMPROF, "script", "-i", spe], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"No space left" in done.stderr


def packets(lines):
    return [line.rstrip() for line in lines if re.match(r"\.  [0-9a-f]{8}: ", line)]


def test_dumped_spe_packets_are_perfs(tmp_path):
    path = simulate(tmp_path, "spe", "-p", "--cpus", 1, samples=1100)
    assert packets(script(path, "-D")) == packets(perf_script(path, "-D")) != []


def test_a_dump_has_every_record_and_tells_of_a_cut(pebs, tmp_path):
    def summaries(lines):
        return sorted(line for line in lines if "PERF_RECORD_SAMPLE" in line)
    assert summaries(script(pebs, "-D")) == summaries(perf_script(pebs, "-D")) != []
    (cut := tmp_path / "cut.data").write_bytes(pebs.read_bytes()[:50001])
    done = memprof("script", "-D", "-i", cut)
    assert "PERF_RECORD_SAMPLE" in done.stdout and "whole record" in done.stderr
