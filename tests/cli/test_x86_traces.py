"""Intel PT and BTS on simulated recordings, beside perf."""
import json
import random
import re

import pytest

from harness import MEMPROF, c2c_json, memprof, need, run, tool

GRACEMONT, CRESTMONT = "GenuineIntel,6,190,0", "GenuineIntel,6,175,0"
PSB = bytes.fromhex("0282") * 8


def simulate(tmp_path, kind, *words, **options):
    tool("simulate_trace", kind, tmp_path / "trace.data", *words, **options)
    return tmp_path / "trace.data"


def both_scripts(path, *flags):
    return [[line.split() for line in done.stdout.splitlines()]
            for done in (memprof("script", "-i", path, *flags),
                         run(need("perf"), "script", "-i", path, *flags))]


def test_pebs_blocks_give_the_samples_of_perf(tmp_path):
    ours, perfs = both_scripts(simulate(tmp_path, "pt"), "--itrace=o", "--ns", "-F",
                               "comm,pid,tid,cpu,time,period,event,ip,addr,weight,ins_lat")
    assert len(ours) == 1024
    assert ours == perfs


@pytest.mark.parametrize("cpuid", [GRACEMONT, CRESTMONT])
def test_loads_have_the_data_sources_of_perf(tmp_path, cpuid):
    path = simulate(tmp_path, "pt", cpuid)
    ours, perfs = both_scripts(path, "--itrace=o", "-F", "event,data_src")
    if len({words[1] for words in perfs}) == 1:
        pytest.skip("this perf does not decode data sources in a PT trace")
    # Of Crestmont's five-bit code perf reads four, and it calls stores loads.
    pairs = [(a[1], b[1]) for number, (a, b) in enumerate(zip(ours, perfs))
             if "loads" in a[0] and (cpuid == GRACEMONT or not number // 2 & 16)]
    assert len(set(pairs)) >= 64
    assert all(a == b for a, b in pairs)


def test_c2c_finds_false_sharing_in_a_pt_trace(tmp_path):
    report = c2c_json(simulate(tmp_path, "pt"))
    assert (report["source"], report["warnings"]) == ("pt", [])
    assert (report["summary"]["loads"], report["summary"]["stores"]) == (818, 206)
    assert [(line["address"], line["verdict"], line["evidence"], line["tids"])
            for line in report["lines"]] == [("0x7f0000000040", "false-sharing", "hardware",
                                              [100, 101])]


def test_a_trace_without_blocks_is_told_so(tmp_path):
    path = simulate(tmp_path, "packets", input=PSB + b"\x02\x23\x06", text=False)
    assert "no PEBS blocks" in memprof("c2c", "report", "-i", path, status=None).stderr


def test_bts_gives_the_branches_of_perf_and_the_last_of_each_buffer(tmp_path):
    ours, perfs = both_scripts(simulate(tmp_path, "bts"), "--itrace=b", "-F",
                               "comm,pid,tid,period,event,ip,addr")
    assert len(ours) == 1024
    assert sorted(words for n, words in enumerate(ours) if n % 128 != 127) == sorted(perfs)


def test_bts_has_no_memory_samples(tmp_path):
    path = simulate(tmp_path, "bts")
    assert "Intel BTS" in memprof("c2c", "report", "-i", path, status=1).stderr
    info = json.loads(memprof("info", "-i", path, "--format", "json").stdout)
    assert (info["samples"]["trace"], info["samples"]["memory_samples"]) == ("Intel BTS", 0)


def dumped_packets(*command):
    text = run(*command, status=None).stdout.partition("data: size")[2]
    return re.findall(r"^\.  [0-9a-f]{8}:  .*", text.partition("\n\n")[0], re.M)


def every_kind_of_packet():
    """Each first byte, each byte after 02 and each item of a block, with random payloads."""
    generator = random.Random(7)
    heads = [bytes([byte]) for byte in range(256)] + [bytes([2, byte]) for byte in range(256)]
    heads += [bytes([2, 0x63, size | 5, item << 3 | 4]) for size in (0, 128) for item in range(32)]
    heads += [bytes([0x99, mode]) for mode in range(256)] + [b"\x02\xc3\x88", PSB]
    return b"".join(head + generator.randbytes(9) + bytes(11) + b"\x02\x23" for head in heads)


def assert_dump_is_that_of_perf(path):
    ours = dumped_packets(MEMPROF, "script", "-D", "-i", path)
    assert len(ours) > 100
    assert ours == dumped_packets(need("perf"), "script", "-D", "-i", path)


def test_pt_dump(tmp_path):
    assert_dump_is_that_of_perf(simulate(tmp_path, "packets", input=every_kind_of_packet(),
                                         text=False))


def test_bts_dump(tmp_path):
    assert_dump_is_that_of_perf(simulate(tmp_path, "bts"))
