"""The real recorder against the fake kernel: what is scripted comes out of the file."""
import json
import re
import resource

import pytest

import fake_machine as fake
from fake_machine import (FROM_PEER, HEAP, KERNEL_CODE, LOAD, OP_NA, STORE, alder_lake, epyc,
                          gracemont, graviton, power10, sapphire_rapids, skylake)
from harness import ROOT, c2c_json, memprof, need, run

FALSELY_SHARED, TRULY_SHARED, PRIVATE = HEAP + 0x1000, HEAP + 0x2000, HEAP + 0x10000


def plant(machine, rounds=150):
    """Two threads in different nodes fight over two lines, and keep others to themselves."""
    machine.step("task", thread=1)
    for turn in range(rounds):
        for thread, cpu in (0, 0), (1, 3):
            who = {"thread": thread, "cpu": cpu}
            for addr in FALSELY_SHARED + 32 * thread, TRULY_SHARED:
                machine.access(LOAD, addr, FROM_PEER, **who)
                machine.access(STORE, addr, **who)
            machine.access(LOAD, PRIVATE + 128 * turn + 64 * thread, **who)
    return {"loads": 6 * rounds, "stores": 4 * rounds, "contended": 4 * rounds}


def perf_c2c(path, display):
    text = run(need("perf"), "c2c", "report", "-i", path, "--stdio", "--no-source", "-d",
               display).stdout
    table = text.split("Shared Data Cache Line Table")[1].split("Pareto")[0]

    def total(label):
        return int(re.search(f"  {label} *: *(\\d+)", text)[1])

    return ({int(address, 16) for address in re.findall(r"^ +\d+ +(0x\w+)", table, re.M)},
            {"loads": total("Load Operations"), "stores": total("Store Operations"),
             "contended": total("Load HIT Local Peer") + total("Load Local HITM")})


def two_spe_units(root, **kernel):
    machine = fake.arm(root, **kernel)
    fake.add_spe(machine, "arm_spe_0", 8, (0, 1))
    fake.add_spe(machine, "arm_spe_1", 9, (2, 3), midr=0x411FD401)
    return machine


@pytest.mark.parametrize("make, kernel, flags, source", [
    (graviton, {}, "", "spe"),
    (graviton, {"privileged": 0}, "-z", "spe"),
    (two_spe_units, {}, "-a", "spe"),
    (skylake, {"version": 510}, "", "pebs"),
    (sapphire_rapids, {}, "-z", "pebs"),
    (alder_lake, {"privileged": 0}, "", "pebs"),
    (gracemont, {}, "", "pebs"),
    (epyc, {"privileged": 0}, "", "ibs"),
    (epyc, {"version": 601}, "", "ibs"),
    (power10, {}, "", "power"),
])
def test_both_reports_show_exactly_the_planted_lines(tmp_path, make, kernel, flags, source):
    """The buffers are small enough to wrap around several times."""
    machine = make(tmp_path, **kernel)
    planted = plant(machine)
    machine.record("-m", "16K,8K", *flags.split(), command=("c2c", "record"))
    report = c2c_json(machine.data)
    summary = report["summary"]
    assert report["source"] == source
    assert {int(line["address"], 16): (line["verdict"], line["evidence"], len(line["tids"]),
                                       line["nodes"]) for line in report["lines"]} == {
        FALSELY_SHARED: ("false-sharing", "hardware", 2, [0, 1]),
        TRULY_SHARED: ("true-sharing", "hardware", 2, [0, 1])}
    assert planted == {"loads": summary["loads"], "stores": summary["stores"],
                       "contended": summary["lcl_hitm"] + summary["lcl_peer"]}
    assert perf_c2c(machine.data, "peer" if source == "spe" else "tot") == (
        {FALSELY_SHARED, TRULY_SHARED}, planted)


@pytest.mark.parametrize("injected", [False, True])
def test_stores_of_the_wrong_path_count_in_the_totals_but_make_no_writer(tmp_path, injected):
    machine = graviton(tmp_path)
    machine.step("task", thread=1)
    for thread in (0, 1) * 200:
        who = {"thread": thread, "cpu": thread}
        machine.access(LOAD, HEAP + 8 * thread, FROM_PEER, **who)
        machine.access(STORE, HEAP + 8 * thread, **who)
        machine.access(STORE, HEAP + 8, wrong_path=1)
    machine.record()
    path = tmp_path / "injected" if injected else machine.data
    if injected:
        memprof("inject", "-i", machine.data, "-o", path, "--itrace=M")
    report = c2c_json(path)
    line, = report["lines"]
    assert [len(access["writer_tids"]) for access in line["accesses"]] == [1, 1]
    assert (line["verdict"], report["summary"]["stores"]) == ("false-sharing", 800)


@pytest.mark.parametrize("hops, same_node", [(1, True), (2, False)])
def test_another_core_complex_is_remote_in_the_totals_and_near_in_findings(
        tmp_path, hops, same_node):
    other_complex = {"data_src": 0x402 << 5 | 0x10 << 19 | 0xB << 33 | 1 << 37 | hops << 43,
                     "latency": 300}
    machine = epyc(tmp_path)
    machine.step("task", thread=1)
    for thread in (0, 1) * 100:
        machine.access(LOAD, HEAP + 8 * thread, other_complex, thread=thread, cpu=thread)
        machine.access(STORE, HEAP + 8 * thread, thread=thread, cpu=thread)
    machine.record()
    assert c2c_json(machine.data)["summary"]["rmt_hitm"] == 200
    text = memprof("c2c", "report", "-i", machine.data, "--format", "text").stdout
    assert ("same node" in " ".join(text.split())) == same_node


def test_a_trace_goes_through_a_pipe(tmp_path):
    machine = graviton(tmp_path)
    planted = plant(machine, 10)
    piped = machine.run("record", "-N", "-o", "-", "true", text=False).stdout
    for reader in fake.MEMPROF, need("perf"):
        rows = run(reader, "script", "--itrace=M", "-i", "-", input=piped, text=False).stdout
        assert len(rows.splitlines()) == planted["loads"] + planted["stores"]


def test_without_context_packets_switch_records_tell_threads_apart(tmp_path):
    machine = graviton(tmp_path, privileged=0)
    machine.step("task", thread=1)
    for thread in 0, 1, 1, 0:
        machine.access(LOAD, HEAP, thread=thread)
    machine.record()
    assert [sample["tid"] - sample["pid"] for sample in machine.samples()] == [0, 1, 1, 0]


def test_a_truncated_trace_is_resumed_and_accounted_for(tmp_path):
    machine = graviton(tmp_path)
    machine.step("stall", on=1)
    machine.access(LOAD, HEAP, count=2000, cpu=2)
    machine.step("stall", on=0)
    machine.access(LOAD, HEAP + 64, count=10, cpu=2)
    machine.step("loss", collision=1, cpu=1)
    said = machine.record("-m", ",64K").stderr
    assert "filled up (1, on CPU 2)" in said and "-m ,SIZE" in said and "collided" in said
    addresses = [int(sample["addr"], 16) for sample in machine.samples()]
    assert addresses == [HEAP] * (65536 // 56) + [HEAP + 64] * 10
    assert [(cpu["bytes"], cpu["truncations"], cpu["collisions"])
            for cpu in machine.info()["aux_buffers"]] == [
        (0, 0, 0), (0, 0, 1), (65536 + 560, 1, 0), (0, 0, 0)]


@pytest.mark.parametrize("flags, thinned", [([], True), (["-c", 16384], False)])
def test_a_flood_is_thinned_unless_the_user_chose_the_period(tmp_path, flags, thinned):
    """A buffer holds it all, so the recorder gets its 64 MiB at once, however slow it is."""
    machine = graviton(tmp_path, cpus=2)
    machine.step("flood", bytes=64 << 20, bytes_per_second=1 << 40)
    said = machine.record("-m", ",256M", *flags).stderr
    assert ("one SPE record in 2 was kept" in said) == thinned
    assert c2c_json(machine.data)["summary"]["samples"] == (1 << 20) // (2 if thinned else 1)


@pytest.mark.parametrize("version", [615, 519])
def test_lost_samples_are_counted_with_the_option_to_change(tmp_path, version):
    machine = skylake(tmp_path, version=version)
    machine.step("stall", on=1)
    machine.access(LOAD, HEAP, count=2000)
    machine.step("stall", on=0)
    machine.step("loss", throttle=1, dropped=7)
    assert "enlarge them with -m" in machine.record("-m", "64K").stderr
    overhead = machine.overhead()
    assert overhead["samples"] == len(machine.samples()) < 1000
    assert (overhead["samples"] + overhead["lost"], overhead["throttles"]) == (2007, 1)


def test_losses_that_no_record_reports_are_counted_too(tmp_path):
    machine = skylake(tmp_path)
    machine.step("stall", on=1)
    machine.access(LOAD, HEAP, count=2000)
    machine.record("-m", "64K")
    info = machine.info()
    assert not info["records"].get("LOST")
    assert info["overhead"]["samples"] + info["overhead"]["lost"] == 2000


def test_time_in_nmi_handlers_is_measured_and_kept_out_of_the_file(tmp_path):
    machine = skylake(tmp_path)
    machine.add_nmi_tracepoint()
    machine.access(LOAD, HEAP, count=400)
    assert "the kernel 1.5% of the run (measured)" in machine.record().stderr
    info = machine.info()
    assert (info["overhead"]["kernel_ns"], info["records"]["SAMPLE"]) == (400 * 1500, 400)
    assert any("(measured)" in note for note in c2c_json(machine.data)["notes"])


def test_the_precise_level_is_lowered_for_each_event(tmp_path):
    machine = sapphire_rapids(tmp_path)
    machine.record("-e", "cpu/mem-loads/ppp,cpu/mem-stores/ppp")
    assert [event["precise"] for event in machine.info()["events"]] == [3, 2, 3, 0]


@pytest.mark.parametrize("flags", [[], ["-g"]], ids=["fixed layout", "call chains"])
def test_the_stores_of_small_cores_are_stores_whatever_an_older_driver_says(tmp_path, flags):
    machine = alder_lake(tmp_path, version=608)
    machine.access(STORE, HEAP, count=3, cpu=3)
    machine.access(LOAD, HEAP, count=2, cpu=3)
    machine.record(*flags)
    summary = c2c_json(machine.data)["summary"]
    assert (summary["stores"], summary["loads"]) == (3, 2)


@pytest.mark.parametrize("flags", [[], ["-g"]], ids=["fixed layout", "call chains"])
def test_accesses_for_which_power_has_no_address_share_no_line(tmp_path, flags):
    machine = power10(tmp_path)
    machine.step("task", thread=1)
    for thread in (0, 1) * 50:
        machine.access(LOAD, 0, FROM_PEER, thread=thread, cpu=thread)
        machine.access(STORE, 0, thread=thread, cpu=thread)
    machine.record(*flags)
    report = c2c_json(machine.data)
    assert (report["lines"], report["summary"]["samples"]) == ([], 200)


@pytest.mark.parametrize("make", [skylake, epyc, power10])
def test_an_ordinary_user_gets_call_chains(tmp_path, make):
    machine = make(tmp_path, privileged=0)
    machine.access(LOAD, HEAP)
    assert "cannot be used" not in machine.record("-g").stderr
    assert len(machine.samples()) == 1


def test_ibs_without_addresses_gives_way_to_the_software_sampler(tmp_path):
    machine = epyc(tmp_path, version=515)
    said = machine.record().stderr
    assert "leaves the addresses out" in said and "recording with the software sampler" in said
    assert "Linux 6.1" in machine.record("--source", "ibs", status=1).stderr
    assert "leaves the addresses out" in str(machine.doctor()["ibs"])


def test_an_ibs_operation_that_loads_and_stores_is_a_writer(tmp_path):
    machine = epyc(tmp_path)
    machine.step("task", thread=1)
    for thread in (0, 1) * 100:
        machine.access(LOAD | STORE, HEAP + 8 * thread, FROM_PEER, thread=thread, cpu=thread)
    machine.access(LOAD, HEAP + 16, FROM_PEER, count=50)
    machine.record()
    report = c2c_json(machine.data)
    line, = report["lines"]
    assert [len(access["writer_tids"]) for access in line["accesses"]] == [1, 1, 0]
    assert (line["verdict"], report["summary"]["loads"]) == ("false-sharing", 250)


@pytest.mark.parametrize("zen, seen", [(5, 0), (6, 1)])
def test_an_ibs_latency_floor_warns_where_it_hides_hits_in_the_own_l3(tmp_path, zen, seen):
    machine = epyc(tmp_path, zen)
    machine.access(LOAD, HEAP, FROM_PEER)
    warned = "only loads that miss the L3" in machine.record("-t", "load", "--ldlat", 128).stderr
    assert (len(machine.samples()), warned) == (seen, not seen)
    assert "miss the L3" not in machine.record().stderr


@pytest.mark.parametrize("offset", [40000, 3], ids=["unknown ids", "ids of other threads"])
def test_spe_in_a_pid_namespace_has_the_thread_ids_of_that_namespace(tmp_path, offset):
    machine = graviton(tmp_path, host_tid_offset=offset)
    for thread in range(1, 5):
        machine.step("task", thread=thread)
    for thread in 0, 1, 1, 0:
        machine.access(LOAD, HEAP, thread=thread)
    machine.record()
    assert [sample["tid"] - sample["pid"] for sample in machine.samples()] == [0, 1, 1, 0]


@pytest.mark.parametrize("version", [615, 601])
@pytest.mark.parametrize("flags, kept", [
    ("", [0, 1, 3]), ("-t load", [0, 3]), ("-t store", [1]), ("-U", [0, 1]), ("-K", [3])])
def test_ibs_keeps_only_what_was_asked_for(tmp_path, version, flags, kept):
    machine = epyc(tmp_path, version=version)
    machine.access(LOAD, HEAP + 0)
    machine.access(STORE, HEAP + 1)
    machine.access(OP_NA, HEAP + 2)
    machine.access(LOAD, HEAP + 3, ip=KERNEL_CODE)
    machine.access(LOAD, HEAP + 4, stranger=1)
    machine.record(*flags.split())
    assert [int(sample["addr"], 16) - HEAP for sample in machine.samples()] == kept


def test_cpu_wide_ibs_follows_a_thread_from_its_fork_on_one_cpu_to_its_exit(tmp_path):
    machine = epyc(tmp_path, version=601)
    machine.access(LOAD, HEAP + 0, thread=1)
    machine.step("task", thread=1, cpu=3)
    machine.access(LOAD, HEAP + 1, thread=1)
    machine.step("task", thread=1, cpu=3, exits=1)
    machine.access(LOAD, HEAP + 2, thread=1)
    assert "only whole CPUs" in machine.record().stderr
    assert [int(sample["addr"], 16) - HEAP for sample in machine.samples()] == [1]
    assert machine.overhead()["filtered"] == 2


def test_cpu_wide_ibs_follows_an_exec_by_which_a_thread_replaces_its_leader(tmp_path):
    machine = epyc(tmp_path, version=601)
    machine.step("task", exits=1)
    machine.step("exec", name="successor")
    machine.access(LOAD, HEAP)
    machine.record()
    assert [sample["comm"] for sample in machine.samples()] == ["successor"]


@pytest.mark.parametrize("flags", [[], ["-g"], ["-g", "-a"]])
def test_pebs_through_pt(tmp_path, flags):
    machine = gracemont(tmp_path)
    machine.access(LOAD, HEAP + 8, count=3)
    machine.access(STORE, HEAP + 16, count=2)
    machine.record("--aux-output", *flags)
    expected = [HEAP + 8] * 3 + [HEAP + 16] * 2
    assert [int(sample["addr"], 16) for sample in machine.samples("o")] == expected
    assert not machine.info()["records"].get("SAMPLE")
    by_perf = run(need("perf"), "script", "-i", machine.data, "--itrace=o", "-F", "addr").stdout
    assert [int(word, 16) for word in by_perf.split()] == expected
    dump = run("perf", "script", "-D", "-i", machine.data, "--itrace=o").stdout
    assert re.search(r"numerator +176\s+TSC:CTC denominator +2\n", dump)


def test_privileges_that_the_kernel_denies_after_all_are_done_without(tmp_path):
    machine = graviton(tmp_path, privileged=0)
    machine.claim_privilege(True)
    machine.access(LOAD, HEAP)
    said = machine.record("-p").stderr
    assert "Physical addresses are left out" in said and "Only user code" in said
    assert len(machine.samples()) == 1


def test_buffers_shrink_until_the_kernel_locks_them(tmp_path):
    machine = graviton(tmp_path, lockable=4 * 516 << 10)
    machine.access(LOAD, HEAP)
    assert "to fit the mlock limit" in machine.record().stderr
    assert len(machine.samples()) == 1
    machine.kernel["lockable"] = 4096
    assert "mlock limit leaves no room" in machine.record(status=1).stderr


def test_the_software_sampler_takes_over_unless_a_source_is_forced(tmp_path):
    machine = fake.arm(tmp_path)
    fake.add_spe(machine, busy=1)
    said = machine.record().stderr
    assert "Arm SPE cannot be used" in said and "recording with the software sampler" in said
    assert "another profiler" in machine.record("--source", "spe", status=1).stderr


def test_256_cpus_fit_the_usual_descriptor_limit_or_say_what_they_need(tmp_path):
    def limit(soft, hard):
        return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))

    if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 2048:
        pytest.skip("the hard limit on descriptors is too low")
    machine = sapphire_rapids(tmp_path, cpus=256)
    machine.access(LOAD, HEAP, cpu=255)
    done = machine.run("record", "-Nm1", "-o", machine.data, "sh", "-c", "ulimit -n",
                       preexec_fn=limit(1024, 2048))
    assert (done.stdout, machine.samples()[0]["cpu"]) == ("1024\n", 255)
    said = machine.record(preexec_fn=limit(1024, 1024), status=1).stderr
    assert "needs 1040 file descriptors" in said and "ulimit -Hn" in said


def test_the_file_describes_the_machine_to_perf(tmp_path):
    machine = power10(tmp_path)
    machine.write("sys/devices/system/cpu/cpu0/cache/index0", {
        "level": 1, "type": "Data", "size": "32K", "coherency_line_size": 128,
        "shared_cpu_list": "0-3"})
    machine.access(LOAD, HEAP, ip=KERNEL_CODE + 16)
    machine.record()
    header = run(need("perf"), "report", "-i", machine.data, "--header-only", "-I").stdout
    for part in ("arch : ppc64le", "cpuid : 128,512", "node1 cpu list : 2-3", "cpu = 4",
                 "32K [0-3]", "1 [128M]: 3"):
        assert part in header
    assert machine.info()["machine"]["line_size"] == 128
    assert "[kernel.kallsyms]" in memprof("script", "-i", machine.data).stdout


def test_version_1_of_the_overhead_and_of_the_midrs_still_opens():
    """Two SPE units of different cores; the trace of CPU 3 was truncated once."""
    path = ROOT / "tests/formats/overhead-1.data"
    info = json.loads(memprof("info", "-f", "-i", path, "--format", "json").stdout)
    assert (info["overhead"]["watched_ns"], info["overhead"]["method"]) == (4 * 10**7, "estimated")
    assert info["aux_buffers"][3] == {"cpu": 3, "bytes": 8176, "truncations": 1, "collisions": 0}
    assert c2c_json(path, "-f")["summary"]["lcl_peer"] == 146
