"""Own code and unwound call chains, on live programs of one busy thread."""
import platform
import re
from collections import Counter

import pytest
from harness import ROOT, c2c_json, memprof, need, run
from sharing import record, samples

pytestmark = pytest.mark.live
SOURCES = ROOT / "tests/callers"
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


def build(folder, source, compiler):
    name, *flags = compiler.split()
    run(need(name), *flags, "-o", folder / "program", SOURCES / source, cwd=folder)
    return folder / "program"


def recorded(folder, source, compiler, *flags):
    record(folder / "perf.data", build(folder, source, compiler), flags=flags)
    return folder / "perf.data"


def marked(source):
    """The source's lines that say "own: FUNCTION", as (srcline, function)."""
    return {(f"{source}:{number}", found[1])
            for number, text in enumerate((SOURCES / source).read_text().splitlines(), 1)
            if (found := re.search(r"own: (\S+)", text))}


def shared_accesses(path, *flags):
    """Those of the busiest line that holds the variable `shared`."""
    return next(line["accesses"] for line in c2c_json(path, "--show-all", *flags)["lines"]
                if any("shared" in (each["name"] or "").lower() for each in line["objects"]))


def chains(text):
    """The functions of each sample that `script -F ip,sym` printed, innermost first."""
    return [tuple(row.split()[1] for row in frames.splitlines() if "(inlined)" not in row)
            for frames in re.findall(r"(?:^\t.*\n)+", text, re.M)]


def callers_of_locking(all_chains):
    return {chain[1:4] for chain in all_chains if "pthread_mutex_lock" in chain[0]
            and "@plt" not in chain[0]}


WHOLE = {("deposit", "serve", "run"), ("withdraw", "serve", "run")}
NO_FRAME_POINTERS = "cc -O2 -g -pthread -fomit-frame-pointer"


@pytest.mark.parametrize("source, compiler", [
    ("locks.c", NO_FRAME_POINTERS),
    ("locks.c", "cc -O0 -g -pthread"),
    ("locks.c", "cc -O2 -g -pthread -static"),
    ("locks.c", "cc -O2 -g -pthread -fno-asynchronous-unwind-tables"),
    ("templates.cc", "c++ -O2 -g"),
    ("templates.cc", "c++ -O0 -g"),
    ("locks.rs", "rustc -O -g"),
    ("locks.rs", "rustc -g"),
    ("locks.go", "go build"),
    ("locks.go", "go build -buildmode=pie"),
    ("locks.f90", "gfortran -O1 -g -fopenmp"),
])
def test_each_access_has_the_line_that_the_user_wrote(tmp_path, source, compiler):
    accesses = shared_accesses(recorded(tmp_path, source, compiler))
    found = {(access["own_srcline"], access["own_symbol"]) for access in accesses}
    assert {srcline for srcline, _ in found} == {srcline for srcline, _ in marked(source)}
    assert all(dict(marked(source))[srcline] in symbol for srcline, symbol in found)


def test_dwarf_gives_whole_chains_that_perf_reads(tmp_path):
    path = recorded(tmp_path, "locks.c", NO_FRAME_POINTERS, "--call-graph", "dwarf")
    ours = memprof("script", "-i", path, "-F", "ip,sym").stdout
    theirs = run(need("perf"), "script", "-i", path, "-F", "ip,sym", "--no-inline").stdout
    assert callers_of_locking(chains(ours)) == WHOLE
    assert callers_of_locking(chains(theirs)) == WHOLE


def test_frame_pointer_chains_keep_the_caller_of_a_library_function(tmp_path):
    path = recorded(tmp_path, "locks.c", "cc -O2 -g -pthread -fno-omit-frame-pointer", "-g")
    assert callers_of_locking(chains(memprof("script", "-i", path, "-F", "ip,sym").stdout)) == WHOLE


def test_perfs_stack_copies_are_unwound_as_perf_does(tmp_path):
    path = tmp_path / "perf.data"
    run(need("perf"), "record", "-e", "task-clock:u", "-F", 999, "--call-graph", "dwarf",
        "-o", path, build(tmp_path, "locks.c", NO_FRAME_POINTERS))
    ours = chains(memprof("script", "-i", path, "-F", "ip,sym").stdout)
    theirs = chains(run("perf", "script", "-i", path, "-F", "ip,sym", "--no-inline").stdout)
    assert callers_of_locking(ours) == WHOLE
    assert [len(chain) for chain in ours if "serve" in chain] == [
        len(chain) for chain in theirs if "serve" in chain]


def test_a_stripped_go_program_gives_addresses(tmp_path):
    found = [sample for sample in samples(recorded(tmp_path, "locks.go", "go build -ldflags=-s"))
             if sample["event"] == "soft-timer"]
    assert sum(bool(sample["addr"]) for sample in found) > len(found) / 2


@x86_only
def test_32_bit_code_keeps_its_time_and_gets_no_address(tmp_path):
    found = samples(recorded(tmp_path, "i386.S", "cc -m32 -nostdlib -static"))
    assert len(found) > 20
    assert {(sample["event"], sample["addr"]) for sample in found} == {("soft-timer", 0)}


def test_version_3_has_callers_that_divide_an_access():
    line, = c2c_json(ROOT / "tests/formats/soft-3.data", "--show-all")["lines"]
    assert [(access["module"], access["own_module"], access["own_module_offset"], access["stores"])
            for access in line["accesses"]] == [("libscenario.so.1", "app", "0x20", 2),
                                                ("libscenario.so.1", "app", "0x40", 1)]


def all_callers(callers):
    return set().union(*({each["symbol"], *all_callers(each["callers"])} for each in callers))


def test_the_report_leads_with_own_code_and_gives_each_caller_its_own_tree(tmp_path):
    path = recorded(tmp_path, "locks.c", NO_FRAME_POINTERS, "--call-graph", "dwarf")
    trees = {(access["own_symbol"],
              *sorted(all_callers(access["callers"]) & {"deposit", "withdraw", "run"}))
             for access in shared_accesses(path, "-g")
             if access["callers"] and "pthread_mutex_lock" in access["symbol"]}
    assert trees == {("deposit", "deposit", "run"), ("withdraw", "run", "withdraw")}
    text = memprof("c2c", "report", "-i", path, "--show-all", "--view", "accesses").stdout
    for srcline, function in marked("locks.c"):
        assert re.search(rf"\b{function} +{srcline}\b", text)


def test_a_stripped_program_is_shown_with_the_place_of_its_call(tmp_path):
    path = recorded(tmp_path, "locks.c", "cc -O2 -pthread -s")
    text = memprof("c2c", "report", "-i", path, "--show-all", "--view", "accesses").stdout
    assert len(set(re.findall(r"program\+(0x\w+) +via \w*pthread_mutex_lock", text))) == 2


def test_a_call_is_one_row_however_many_fields_of_the_lock_it_touches(tmp_path):
    path = recorded(tmp_path, "locks.c", NO_FRAME_POINTERS)
    text = memprof("c2c", "report", "-i", path, "--show-all", "--view", "accesses",
                   "--top", 1).stdout
    offsets = Counter(srcline for srcline, _ in
                      {(each["own_srcline"], each["offset"]) for each in shared_accesses(path)})
    assert max(offsets.values()) > 1
    assert {len(re.findall(rf"\b{srcline}\b", text)) for srcline in offsets} == {1}
