"""Intel PT's control flow, on traces that are encoded from single-stepped runs of real programs."""
import json
import platform
import random
import re
import shutil
from pathlib import Path
from struct import pack

import pytest

from harness import memprof, need, run
from listings import perf_script, script, script_json
from perf_file import PerfFile
from pt_recording import (CONFIG_MTC, CONFIG_NO_COMPRESSION, CONFIG_TSC, DISABLE, ENABLE, FUP, PSB,
                          TIP, Maps, Recording, single_step, slices, steps_of, with_callers)

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="it needs an x86-64 host")
HOLE, START = 4000, 0x401000
TIMED = CONFIG_TSC | CONFIG_MTC
GAP = re.compile(r" instruction trace error type 1 time \S+ cpu (\S+) pid \S+ tid (\S+) "
                 r"ip (\S+) code (\d+): ")


@pytest.fixture(scope="module")
def gzip_run(tmp_path_factory):
    """From the dynamic linker's first instruction, through the mapping of libc, to the exit."""
    folder = tmp_path_factory.mktemp("gzip")
    (folder / "text").write_bytes(Path(__file__).read_bytes()[:300])
    return single_step(folder, shutil.copy(need("gzip"), folder), folder / "text")


@pytest.fixture(scope="module")
def whole(gzip_run, tmp_path_factory):
    return one_thread(gzip_run, tmp_path_factory.mktemp("whole"))


@pytest.fixture(scope="module")
def brief_run(gzip_run):
    """The stretch with the most call sites, as a run of its own. Its last step is interrupted."""
    maps = [step for step in gzip_run if isinstance(step, Maps)]
    steps = steps_of(gzip_run)
    starts = [at for at in range(0, len(steps) - 9000, 1000)
              if "syscall" not in (steps[at + HOLE - 1].kind, steps[at + 8999].kind)]
    start = max(starts, key=lambda at: len({step.return_ip for step in steps[at:at + 9000]}))
    return maps + steps[start:start + 9000]


def one_thread(steps, path, chunk_bytes=1 << 22, **options):
    recording = Recording(**options)
    recording.play(steps)
    return recording.write(path / "pt.data", chunk_bytes)


def two_processes(steps, path, config=TIMED):
    """Both run the same steps, and take turns on three CPUs."""
    recording = Recording(cpus=3, config=config)
    for number, part in enumerate(slices(steps, 97)):
        recording.play(part, 100, number % 3)
        recording.play(part, 200, number // 2 % 3)
    return recording.write(path / "pt.data")


def quiet_script(path, *flags):
    done = memprof("script", "-i", path, *flags)
    assert done.stderr == ""
    return done.stdout.splitlines()


def instructions(path, *flags, lister=quiet_script):
    return [int(line, 16) for line in lister(path, "--itrace=i1i", "-F", "ip", *flags)]


def ips(steps):
    return [step.ip for step in steps_of(steps)]


def chains(path, *flags):
    return [[int(frame["ip"], 16) for frame in sample["callchain"]]
            for sample in script_json(path, *flags)]


def true_chains(steps):
    return [[step.ip, *stack] for step, stack in with_callers(steps)]


def assemble(folder, name, code):
    (folder / f"{name}.s").write_text(f".globl _start; _start: {code}\n")
    run("cc", "-nostdlib", "-static", "-no-pie", folder / f"{name}.s", "-o", folder / name)
    return folder / name


def gaps(path, *flags):
    """The code, address, thread and CPU of each."""
    found = GAP.findall("\n".join(script(path, "--itrace=e", *flags)))
    return [(int(code), int(ip, 0), int(tid), int(cpu)) for cpu, tid, ip, code in found]


def assert_same(ours, theirs):
    """pytest would take minutes to describe the difference of two such lists."""
    place = next((n for n, (a, b) in enumerate(zip(ours, theirs)) if a != b), None)
    if place is not None:
        assert (place, ours[place:place + 3]) == (place, theirs[place:place + 3])
    assert len(ours) == len(theirs) > 0


@pytest.mark.parametrize("options", [
    {}, {"psb_bytes": 50}, {"bits_per_packet": 47}, {"defers_targets": True},
    {"config": CONFIG_NO_COMPRESSION}, {"config": TIMED}, {"chunk_bytes": 24}], ids=str)
def test_every_instruction_is_the_one_that_ran(gzip_run, tmp_path, options):
    assert len(gzip_run) > 50000
    assert_same(instructions(one_thread(gzip_run, tmp_path, **options)), ips(gzip_run))


@pytest.mark.parametrize("itrace, fields", [
    ("b", "comm,pid,tid,period,event,ip,addr,dso"), ("c", "ip,addr"), ("r", "ip,addr"),
    ("cr", "ip,addr"), ("bi1i", "event,ip"), ("i97i", "period,event,ip"), ("i100t", "period,ip"),
    ("i3us", "period,ip"), ("i311il", "ip,brstack"), ("i31il3", "ip,brstack"), ("i31ig", "ip"),
    ("i31ig3", "ip"), ("bs100", "ip,addr")])
def test_samples_are_those_of_perf(whole, itrace, fields):
    flags = [f"--itrace={itrace}", "-F", fields, "--no-inline"]
    ours, perfs = quiet_script(whole, *flags), perf_script(whole, *flags)
    if "g" in itrace:  # perf names the frames unasked
        ours, perfs = ([line.split()[:1] for line in lines] for lines in (ours, perfs))
    assert_same(ours, perfs)


@pytest.mark.parametrize("config", [CONFIG_TSC, TIMED])
def test_threads_and_times_are_those_of_perf(brief_run, tmp_path, config):
    path = two_processes(brief_run, tmp_path, config)
    flags = ["--itrace=b", "--ns", "-F", "comm,tid,cpu,time,ip,addr"]
    assert_same(quiet_script(path, *flags), perf_script(path, *flags))


def test_threads_keep_their_instructions_and_callers_from_cpu_to_cpu(brief_run, tmp_path):
    path, expected = two_processes(brief_run, tmp_path), true_chains(brief_run)[:-1]
    assert max(map(len, expected)) > 4
    assert_same(instructions(path, "--tid", "200"), ips(brief_run)[:-1])
    for jobs in (1, 3):
        assert_same(chains(path, "--itrace=i1ig99", "--tid", "100", "--jobs", jobs), expected)


def test_an_exec_changes_the_code_and_ends_the_callers(tmp_path):
    """Both programs lie at one address."""
    second = assemble(tmp_path, "second", "nop; nop; call 1f; ud2; 1: xor %edi, %edi;"
                                          "mov $60, %eax; syscall")
    first = assemble(tmp_path, "first", "call 1f; ud2; 1: lea 2f(%rip), %rdi; mov $59, %eax;"
                                        f'syscall; 2: .asciz "{second}"')
    steps = single_step(tmp_path, first)
    assert ips(steps).count(START) == 2
    assert_same(chains(one_thread(steps, tmp_path, config=TIMED), "--itrace=i1ig"),
                true_chains(steps))
    assert "before an exec" in memprof("script", "-i", one_thread(steps, tmp_path)).stderr


def with_hole(steps, tmp_path, damage):
    """The 1000 steps from HOLE on are lost. `damage` adds what the trace has in their place."""
    recording, maps = Recording(), len(steps) - len(steps_of(steps))
    recording.play(steps[:maps + HOLE], stops=False)
    recording.cpus[0].flush()
    recording.cpus[0].next_ip = steps[maps + HOLE].ip
    damage(recording, recording.cpus[0])
    recording.cpus[0].psb_at = None
    recording.play(steps[maps + HOLE + 1000:])
    return recording.write(tmp_path / "pt.data")


def fill_buffer(recording, cpu):
    """The trace ends in good order, so only the AUX record tells of the loss."""
    cpu.put_ip(FUP, cpu.next_ip)
    cpu.put(b"\x01")
    recording.side_band(11, 0, pack("<3Q", 0, len(cpu.out), 1), 100, 0)


@pytest.mark.parametrize("code, damage", [
    (7, lambda recording, cpu: cpu.put(b"\x02\xf3")),
    (3, lambda recording, cpu: cpu.put(b"\x02\xff\x06\x06")),
    (8, lambda recording, cpu: None),
    (8, fill_buffer)], ids=["overflow", "bad-packet", "silent-stop", "full-buffer"])
def test_a_gap_is_told_and_decoding_goes_on(brief_run, tmp_path, code, damage):
    path, truth = with_hole(brief_run, tmp_path, damage), true_chains(brief_run)[:-1]
    got, rest = chains(path, "--itrace=i1ig99"), truth[HOLE + 1000:]
    before, after = got[:-len(rest)], got[-len(rest):]
    assert HOLE - 100 < len(before) <= HOLE + 100
    assert_same(before, truth[:len(before)])
    assert len(after[0]) == 1
    assert_same(after, [true[:len(chain)] for chain, true in zip(after, rest)])
    (gap,) = gaps(path)
    assert (gap[0], *gap[2:]) == (code, 100, -1)
    assert gap[1] in [0, *ips(brief_run)[len(before):len(before) + 20]]
    assert "1 gap" in memprof("script", "-i", path, "--itrace=b").stderr


def test_an_overflow_can_resume_at_once(gzip_run, tmp_path):
    recording, steps = Recording(), steps_of(gzip_run)
    calls = [at for at, step in enumerate(steps) if step.kind == "syscall"]
    steps = steps[next(a for a, b in zip(calls, calls[1:]) if b - a > 1002) + 1:]
    recording.play([step for step in gzip_run if isinstance(step, Maps)])
    cpu = recording.cpus[0]
    cpu.enable(steps[0].ip)
    for number, step in enumerate(steps[:500] + steps[900:1000]):
        if number == 500:
            cpu.put(b"\x02\xf3")
            cpu.last_ip = 0
            cpu.returns.clear()
            cpu.put_ip(FUP, step.ip)
        cpu.execute(step)
    cpu.interrupt(steps[1000].ip)
    path = recording.write(tmp_path / "pt.data")
    flags = ["--itrace=be", "-F", "ip,addr"]
    assert_same(script(path, *flags), perf_script(path, *flags))
    assert instructions(path, lister=script)[-100:] == ips(steps[900:1000])


def test_missing_code_is_named_and_symfs_finds_it(gzip_run, whole, tmp_path):
    ranges = {found for step in gzip_run if isinstance(step, Maps) for found in step.ranges}
    start, end, _, program = next(found for found in ranges if found[3].endswith("/gzip"))
    path, truth = whole, ips(gzip_run)
    for *_, name in ranges:
        if name.startswith("/"):
            (tmp_path / "root" / name[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(name, tmp_path / "root" / name[1:])
    Path(program).rename(tmp_path / "away")
    try:
        assert_same(instructions(path, "--symfs", tmp_path / "root"), truth)
        assert f"in {program}, " in memprof("script", "-i", path).stderr
        found, got = gaps(path), instructions(path, lister=script)
    finally:
        (tmp_path / "away").rename(program)
    assert found[0][:2] == (5, next(ip for ip in truth if start <= ip < end))
    remaining = iter(truth)
    assert all(ip in remaining for ip in got)
    assert len(got) > truth.index(found[0][1]) + 100


def test_a_thread_gets_no_stale_callers_after_another_cpu_lost_data(brief_run, tmp_path):
    recording = Recording(cpus=2, config=TIMED, psb_bytes=100)
    for number, part in enumerate(slices(brief_run, 97)):
        recording.play(part, 100, number % 2)
    path = recording.write(tmp_path / "pt.data", 256, dropped=[(1, 512), (1, 768), (1, 1280)])
    assert [gap[0] for gap in gaps(path) if gap[0] != 3] == [8, 8]
    got, remaining = chains(path, "--itrace=i1ig99"), iter(true_chains(brief_run))
    assert len(brief_run) / 2 < len(got) < len(brief_run) - 1000
    assert all(any(true[:len(chain)] == chain for true in remaining) for chain in got)


def test_nor_after_another_cpu_s_buffer_stayed_full(brief_run, tmp_path):
    recording, kept = Recording(cpus=2, config=TIMED), None
    for number, part in enumerate(slices(brief_run, 97)):
        recording.play(part, 100, number % 2)
        if number == 1:
            kept = len(recording.cpus[1].out)
            recording.side_band(11, 0, pack("<3Q", 0, kept, 1), 100, 1)
    del recording.cpus[1].out[kept:]
    got = chains(recording.write(tmp_path / "pt.data"), "--itrace=i1ig99")
    remaining = iter(true_chains(brief_run))
    assert len(got) > 2000
    assert all(any(true[:len(chain)] == chain for true in remaining) for chain in got)


def test_what_two_snapshots_share_is_decoded_once(brief_run, tmp_path):
    recording = Recording()
    recording.play(brief_run)
    path = recording.write(tmp_path / "pt.data", 256, overlap=96)
    assert_same(instructions(path), ips(brief_run)[:-1])


def by_hand(tmp_path, code, **options):
    """A recording that maps `code` at START, its stream, and the addresses of its labels."""
    program, recording = assemble(tmp_path, "program", code), Recording(**options)
    recording.play([Maps(True, {(START, START + 4096, 4096, str(program))})])
    rows = map(str.split, run("nm", program).stdout.splitlines())
    return recording, recording.cpus[0], {row[2]: int(row[0], 16) for row in rows}


def branches(path, *flags, lister=quiet_script):
    return [tuple(int(end, 16) for end in line.split("=>"))
            for line in lister(path, "--itrace=b", "-F", "ip,addr", *flags)]


def test_a_loop_without_end_is_a_gap(tmp_path):
    recording, cpu, _ = by_hand(tmp_path, "nop; 1: nop; jmp 2f; 2: jmp 1b")
    cpu.enable(START)
    cpu.put_bit(True)
    assert [gap[0] for gap in gaps(recording.write(tmp_path / "pt.data"))] == [10]


def test_branches_while_tracing_is_off_are_a_gap(tmp_path):
    recording, cpu, _ = by_hand(tmp_path, "syscall")
    cpu.enable(START)
    cpu.put(bytes([DISABLE]))
    cpu.put_ip(TIP, START)
    cpu.put(bytes([DISABLE]))
    path = recording.write(tmp_path / "pt.data")
    assert [gap[0] for gap in gaps(path)] == [6]
    assert instructions(path, lister=script) == [START, START]


def test_an_interrupt_is_a_call_in_a_trace_that_starts_while_running(tmp_path):
    recording, cpu, at = by_hand(tmp_path, "call f; back: ud2; f: nop; hit: nop; end: nop;"
                                           "handler: iretq")
    cpu.put_psb(START)
    for opcode, label in ((FUP, "hit"), (TIP, "handler"), (TIP, "hit")):
        cpu.put_ip(opcode, at[label])
    cpu.interrupt(at["end"])
    path = recording.write(tmp_path / "pt.data")
    assert branches(path) == branches(path, lister=perf_script) == [
        (START, at["f"]), (at["hit"], at["handler"]), (at["handler"], at["hit"]), (at["end"], 0)]
    assert chains(path, "--itrace=i1ig") == [
        [START], [at["f"], at["back"]], [at["handler"], at["hit"], at["back"]],
        [at["hit"], at["back"]]]


def test_a_far_jump_changes_the_mode(tmp_path):
    """In 64-bit code each inc would be a prefix."""
    recording, cpu, at = by_hand(tmp_path, "ljmp *(%rax); .code32; a: inc %eax; b: inc %eax;"
                                           "c: call d; d: nop; end: nop")
    cpu.enable(START)
    cpu.put(b"\x99\x02")
    cpu.put_ip(TIP, at["a"])
    cpu.interrupt(at["end"])
    assert chains(recording.write(tmp_path / "pt.data"), "--itrace=i1ig") == [
        [START], *([at[label]] for label in "abcd")]


def test_an_address_filter_ends_the_trace_at_a_direct_call(tmp_path):
    recording, cpu, at = by_hand(tmp_path, "call f; back: ud2; f: call outside; on: nop; end: nop;"
                                           "outside: ud2")
    cpu.enable(START)
    cpu.put_ip(DISABLE, at["outside"])
    cpu.put_ip(ENABLE, at["on"])
    cpu.interrupt(at["end"])
    path = recording.write(tmp_path / "pt.data")
    assert branches(path)[2:4] == [(at["f"], at["outside"]), (0, at["on"])]
    assert chains(path, "--itrace=i1ig")[-1] == [at["on"], at["back"]]


def test_an_aborted_transaction_is_marked_as_in_perf(tmp_path):
    recording, cpu, at = by_hand(tmp_path, "xbegin undo; jmp inside; inside: nop; hit: nop;"
                                           "undo: nop; end: nop")
    cpu.enable(START)
    for mode, ip in ((0x21, START), (0x22, at["hit"])):
        cpu.put(bytes([0x99, mode]))
        cpu.put_ip(FUP, ip)
    cpu.put_ip(TIP, at["undo"])
    cpu.interrupt(at["end"])
    flags = [recording.write(tmp_path / "pt.data"), "--itrace=i1il", "-F", "ip,brstack"]
    last = quiet_script(*flags)[-1]
    assert "/-/A/" in last and "/X/-/" in last and last == perf_script(*flags)[-1]


def test_code_that_is_mapped_anew_is_read_anew(tmp_path):
    recording, cpu, _ = by_hand(tmp_path, "nop; nop; syscall", config=TIMED)
    other = assemble(tmp_path, "other", "xor %eax, %eax; syscall")
    for _ in range(2):
        cpu.enable(START)
        cpu.put(bytes([DISABLE]))
        recording.map(Maps(False, {(START, START + 4096, 4096, str(other))}), 100, 0)
        recording.side_band(3, 0, pack("<ii8s", 100, 100, b"renamed"), 100, 0)
    path = recording.write(tmp_path / "pt.data")
    assert instructions(path) == [START, START + 1, START + 2, START, START + 2]
    assert [line.split()[::2] for line in script(path, "--itrace=i1i", "-F", "comm,ip,dso")] == (
        [["stepped", f"({tmp_path}/program)"]] * 3 + [["renamed", f"({other})"]] * 2)


def test_a_trace_that_restarts_just_before_its_switch_record_is_the_new_thread_s(tmp_path):
    recording, cpu, _ = by_hand(tmp_path, "nop; syscall", cpus=1, config=CONFIG_TSC)
    recording.side_band(7, 0, pack("<4IQ", 100, 100, 101, 100, 0), 100, 0, 101)
    for tid in (100, 101, 100):
        cpu.enable(START)
        recording.switch(0, 100, tid=tid)
        cpu.put(bytes([DISABLE]))
        recording.switch(0, 100, out=True, tid=tid)
    samples = script_json(recording.write(tmp_path / "pt.data"), "--itrace=i1i")
    assert [sample["tid"] for sample in samples] == [100, 100, 101, 101, 100, 100]


@pytest.mark.parametrize("seed", range(3))
def test_damage_ends_in_gaps_and_keeps_the_pebs_samples(brief_run, tmp_path, seed):
    path, _ = with_pebs(brief_run, tmp_path)
    data, dice = bytearray(path.read_bytes()), random.Random(seed)
    start, end = data.index(PSB), data.rindex(PSB)
    header = data.index(pack("<IHH", 71, 0, 48), start)
    # A packet that swallows a PSB costs the plain scan more than one that looks for PSBs first.
    spared = {at for psb in re.finditer(re.escape(PSB), data)
              for at in range(psb.start() - 20, psb.start() + 50)}
    for at in dice.sample(sorted({*range(start, header), *range(header + 48, end)} - spared), 200):
        data[at] = dice.randrange(256)
    path.write_bytes(data)
    fields = ["-F", "tid,time,ip,addr", "-G"]
    assert_same(sorted(script(path, "--itrace=Mg", *fields)),
                sorted(script(path, "--itrace=M", *fields)))
    assert len(gaps(path)) > 10
    assert_same(*(script(path, "--itrace=bi5igleM", "--jobs", jobs) for jobs in (1, 2)))


def test_script_and_report_have_the_defaults_of_perf(whole):
    path = whole
    assert_same(quiet_script(path), quiet_script(path, "--itrace=ce"))
    default = memprof("report", "-i", path, "--stdio").stdout
    assert "instructions" in default
    assert default == memprof("report", "-i", path, "--stdio", "--itrace=i100usg").stdout


def test_report_counts_every_instruction(brief_run, tmp_path):
    path = two_processes(brief_run, tmp_path)
    text = memprof("report", "-i", path, "--itrace=i1ie", "-s", "pid", "--format", "json").stdout
    assert [row["sample"] for row in json.loads(text)["events"][0]["rows"]] == [8999, 8999]


@pytest.mark.parametrize("itrace, fields", [
    ("be", "tid,cpu,time,ip,addr"), ("i50il4", "tid,time,period,ip,brstack"),
    ("i50ig", "tid,time,ip,sym")])
def test_inject_keeps_the_samples_for_both_tools(brief_run, tmp_path, itrace, fields):
    path, out = two_processes(brief_run, tmp_path), tmp_path / "out.data"
    memprof("inject", "-i", path, "-o", out, f"--itrace={itrace}")
    flags = ["--ns", "-F", fields, "--no-inline"]
    expected = quiet_script(path, f"--itrace={itrace}", *flags)
    assert_same(quiet_script(out, *flags), expected)
    words = 1 if "g" in itrace else None  # of two names for a function, perf may choose the other
    assert_same(*([line.split()[:words] for line in lines]
                  for lines in (perf_script(out, *flags), expected)))


def test_perf_names_injected_samples_that_have_no_time_though_their_thread_exits(tmp_path):
    recording, cpu, _ = by_hand(tmp_path, "nop; syscall")
    cpu.enable(START)
    cpu.put(bytes([DISABLE]))
    recording.side_band(4, 0, pack("<4IQ", 100, 100, 100, 100, recording.now), 100, 0)
    memprof("inject", "-i", recording.write(tmp_path / "pt.data"), "-o", tmp_path / "out.data")
    lines = perf_script(tmp_path / "out.data", "-F", "comm,ip,dso")
    assert lines[-1].split() == ["stepped", f"{START + 1:x}", f"({tmp_path}/program)"]
    kinds = [record.type for record in PerfFile.load(tmp_path / "out.data").records]
    assert [kind for kind in kinds if kind in (4, 9)][-2:] == [9, 4]  # a SAMPLE, then the EXIT


def test_inject_keeps_the_gaps(brief_run, tmp_path):
    path = with_hole(brief_run, tmp_path, lambda recording, cpu: cpu.put(b"\x02\xf3"))
    memprof("inject", "-i", path, "-o", tmp_path / "out.data")
    assert gaps(tmp_path / "out.data") == gaps(path) != []
    assert script(path, "--itrace=e")[0] in perf_script(tmp_path / "out.data", "-F", "ip")


def with_pebs(steps, tmp_path, form="fup"):
    """Two threads run the same steps. Each 7th is an access, to a word of the thread's own."""
    recording, sampled = Recording(cpus=2, config=TIMED, pebs=form), []
    # A return shows its caller even where the call came before the trace.
    chosen = {id(step): [step.ip, *([step.to] * (step.kind == "ret" and step.to not in stack)),
                         *stack] for step, stack in list(with_callers(steps))[::7]}

    def access(step, tid):
        if id(step) in chosen:
            sampled.append((tid, chosen[id(step)]))
            return 0x7000 + 8 * (tid - 100)
        return 0

    for number, part in enumerate(slices(steps, 149)):
        recording.play(part, 100, number % 2, lambda step: access(step, 100))
        if not number:
            recording.side_band(7, 0, bytes([100, 0, 0, 0] * 2 + [101, 0, 0, 0, 100] + [0] * 11),
                                100, 0, 101)
        recording.play(steps_of(part), 100, number // 3 % 2, lambda step: access(step, 101), 101)
    return recording.write(tmp_path / "pt.data"), sampled


@pytest.mark.parametrize("form", ["fup", "plain"])
def test_pebs_samples_get_their_callers_from_the_flow(brief_run, tmp_path, form):
    path, sampled = with_pebs(brief_run, tmp_path, form)
    assert_same(chains(path, "--itrace=Mg99"), [chain for _, chain in sampled])
    plain = script_json(path)
    assert [(sample["tid"], int(sample["ip"], 16)) for sample in plain] == [
        (tid, chain[0]) for tid, chain in sampled]
    assert "callchain" not in plain[0]
    assert_same(instructions(path, "--tid", "101"), ips(brief_run)[:-1])


def test_reports_show_those_callers(brief_run, tmp_path):
    path, _ = with_pebs(brief_run, tmp_path)
    out = tmp_path / "out.data"
    memprof("inject", "-i", path, "-o", out, "--itrace=Mg1000")
    for command in (["c2c", "report", "--show-all"], ["mem", "report", "--stdio"]):
        plain, with_them, injected = (memprof(*command, "-i", *words).stdout
                                      for words in ([path], [path, "-g"], [out, "-g"]))
        assert with_them.count("<- ") > 3 and "<- " not in plain
        assert with_them == injected


@pytest.mark.parametrize("config, reason",
                         [(1, "branch=0"), (1 << 55, "notnt"), (1 << 31, "event")])
def test_a_trace_that_has_no_flow_says_why(gzip_run, tmp_path, config, reason):
    path = one_thread(gzip_run[:100], tmp_path, config=config)
    done = memprof("script", "-i", path, "--itrace=b")
    assert done.stdout == "" and reason in done.stderr
