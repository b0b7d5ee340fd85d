"""The events that `record` chooses on each kind of machine, and what it refuses."""
import json
import resource

import pytest

import fake_machine as fake
from fake_machine import alder_lake, epyc, gracemont, graviton, power10, sapphire_rapids, skylake

CALLCHAIN, PHYS_ADDR = 1 << 5, 1 << 19


def hardware(plan, *keys):
    return [tuple(event[key] for key in keys) for event in plan["events"]
            if event["pmu"] not in ("software", "tracepoint")]


def warned(plan, words):
    return any(words in warning for warning in plan["warnings"])


@pytest.mark.parametrize("make, flags, source, events", [
    (graviton, "", "spe", [("0x600010001", "0x0", "0x0")]),
    (graviton, "-t load", "spe", [("0x200010001", "0x0", "0x1e")]),
    (graviton, "-e spe-store", "spe", [("0x400010001", "0x0", "0x0")]),
    (graviton, "-e spe-load,spe-store -p", "spe", [("0x600010003", "0x0", "0x0")]),
    (graviton, "-e arm_spe_0/event_filter=0x8,min_latency=9/", "spe", [("0x1", "0x8", "0x9")]),
    (skylake, "", "pebs", [("0x1cd", "0x1e", "0x0"), ("0x82d0", "0x0", "0x0")]),
    (skylake, "-e loads --ldlat 64", "pebs", [("0x1cd", "0x40", "0x0")]),
    (skylake, "-e cpu/event=0xd1,umask=0x20/P,ldlat-stores", "pebs",
     [("0x82d0", "0x0", "0x0"), ("0x20d1", "0x0", "0x0")]),
    (sapphire_rapids, "-e cpu/mem-loads,ldlat=4/pp", "pebs",
     [("0x8203", "0x0", "0x0"), ("0x1cd", "0x4", "0x0")]),
    (epyc, "", "ibs", [("0x0", "0x0", "0x0")]),
    (epyc, "-t load --ldlat 256 -K", "ibs", [("0x0", "0x100", "0x1")]),
    (power10, "", "power", [("0x35340401e0", "0x0", "0x0"), ("0x353c0401e0", "0x0", "0x0")]),
    (graviton, "--source soft", "soft", []),
    (fake.x86, "", "soft", []),
])
def test_events(tmp_path, make, flags, source, events):
    plan = make(tmp_path).plan(*flags.split())
    assert (plan["source"], hardware(plan, "config", "config1", "config2")) == (source, events)


def test_a_field_may_be_split_over_several_ranges_of_bits(tmp_path):
    machine = skylake(tmp_path)
    machine.write("sys/bus/event_source/devices/cpu", {"format/event": "config:0-7,32-35"})
    assert hardware(machine.plan("-e", "cpu/event=0x1c2/"), "config") == [("0x1000000c2",)]


def test_each_kind_of_core_has_its_own_events_and_group(tmp_path):
    assert hardware(alder_lake(tmp_path).plan(), "config", "cpus", "leader") == [
        ("0x5d0", [2, 3], 0), ("0x6d0", [2, 3], 1),
        ("0x8203", [0, 1], 2), ("0x1cd", [0, 1], 2), ("0x2cd", [0, 1], 4)]


def test_a_cpu_list_leaves_out_the_other_kind_of_core_but_not_its_mappings(tmp_path):
    plan = alder_lake(tmp_path).plan("-C", "3", "-t", "load")
    assert [(event["pmu"], event["cpus"]) for event in plan["events"]] == [
        ("cpu_atom", [3]), ("software", [0, 1, 2, 3])]


def test_cpus_without_a_pmu_are_named(tmp_path):
    machine = fake.arm(tmp_path)
    fake.add_spe(machine, cpus=(2, 3))
    assert warned(machine.plan(), "CPU 0-1 is not sampled")


def test_a_machine_with_loads_only(tmp_path):
    machine = fake.x86(tmp_path)
    fake.add_intel_core(machine, stores=0)
    assert warned(machine.plan(), "loads only")
    assert "loads only" in machine.record("--source", "pebs", "-t", "store", status=1).stderr


@pytest.mark.parametrize("make, flags, period, warning", [
    (graviton, "-F 1000", 2999808, "1000 Hz became a period"),
    (graviton, "-c 100", 1024, "nearest that SPE allows"),
    (epyc, "-c 1001", 992, "nearest that IBS allows"),
])
def test_periods_are_made_legal(tmp_path, make, flags, period, warning):
    plan = make(tmp_path).plan(*flags.split())
    assert hardware(plan, "period", "frequency") == [(period, None)] and warned(plan, warning)


@pytest.mark.parametrize("cpus", [4, 192])
def test_the_default_period_keeps_a_busy_spe_machine_to_2_gb_a_minute(tmp_path, cpus):
    [(period,)] = hardware(graviton(tmp_path, cpus=cpus).plan("-a"), "period")
    assert 0.5e9 < cpus * 1e9 / period * 64 * 60 < 2e9


@pytest.mark.parametrize("flags, allowed, period", [
    ("", {"self": "0-191"}, 32768),
    ("", {"self": "0-11"}, 24576),
    ("", {"self": "4-5"}, 16384),
    ("--pid 7,8", {"self": "0", "7": "0-5", "8": "4-9"}, 20480),
    ("--tid 7", {"7": "0-191"}, 16384),
])
def test_the_default_spe_period_of_a_program_follows_the_cpus_that_it_may_use(
        tmp_path, flags, allowed, period):
    machine = graviton(tmp_path, cpus=192)
    machine.write("proc", {f"{task}/status": f"Cpus_allowed_list:\t{cpus}"
                           for task, cpus in allowed.items()})
    assert hardware(machine.plan(*flags.split()), "period") == [(period,)]


@pytest.mark.parametrize("make, flags, levels", [
    (sapphire_rapids, "", [2, 2, 3]),
    (sapphire_rapids, "-e ldlat-stores,cpu/event=0xd1,umask=0x20/P", [3, 2]),
    (gracemont, "", [2, 3]),
    (gracemont, "-t load", [3]),
    (gracemont, "-e ldlat-stores,cpu/mem-loads/ppp", [2, 3]),
    (alder_lake, "", [2, 3, 2, 2, 3]),
])
def test_one_event_of_a_core_at_most_is_confined_to_counter_0(tmp_path, make, flags, levels):
    assert hardware(make(tmp_path).plan(*flags.split()), "precise") == [(n,) for n in levels]


@pytest.mark.parametrize("flags, config, kernel", [
    ("", "0x401", True), ("-g", "0x2401", False), ("-g -a", "0xe601", False)])
def test_pt_traces_branches_only_for_callers(tmp_path, flags, config, kernel):
    plan = gracemont(tmp_path).plan("--aux-output", *flags.split())
    assert hardware(plan, "config", "kernel") == [(config, kernel), ("0x5d0", kernel),
                                                  ("0x6d0", kernel)]
    assert not any(int(fields, 16) & CALLCHAIN for fields, in hardware(plan, "sample_type"))


def test_an_ordinary_user_goes_without_the_kernel_and_physical_addresses(tmp_path):
    plan = graviton(tmp_path, privileged=0).plan("-p")
    assert hardware(plan, "config", "kernel") == [("0x600010001", False)]
    assert warned(plan, "Physical addresses") and warned(plan, "Only user code")


def test_c2c_record_has_its_own_letters_and_takes_options_after_the_dashes(tmp_path):
    machine = skylake(tmp_path)
    words = "c2c record --dry-run --format json -u -l 50 -- -F 99 true".split()
    plan = json.loads(machine.run(*words).stdout)
    assert hardware(plan, "config1", "kernel", "frequency")[0] == ("0x32", False, 99)
    assert int(plan["events"][0]["sample_type"], 16) & PHYS_ADDR


def test_an_ordinary_user_may_lock_an_allowance_for_each_cpu_beyond_ulimit(tmp_path):
    plan = json.loads(skylake(tmp_path, privileged=0, cpus=64).record(
        "--dry-run", "--format", "json", "-m", "2M",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_MEMLOCK, (65536, 65536))).stdout)
    assert plan["data_buffer_bytes"] == 512 << 10 and warned(plan, "mlock limit")


def test_buffer_sizes_are_rounded_up_to_powers_of_two(tmp_path):
    plan = graviton(tmp_path).plan("-m", "100K,3M")
    assert (plan["data_buffer_bytes"], plan["aux_buffer_bytes"]) == (128 << 10, 4 << 20)


@pytest.mark.parametrize("make, flags, reason", [
    (graviton, "-g", "Arm SPE records no call graphs"),
    (graviton, "--ldlat 5000", "12 bits"),
    (graviton, "-e arm_spe_0/jiter=1/", "did you mean 'jitter'"),
    (graviton, "-e arm_spe_0/inv_event_filter=2/", "that can be set"),
    (graviton, "-e spe-load,arm_spe_0//", "one event at a time"),
    (graviton, "-e spe-load -t store", "different kinds"),
    (graviton, "-e spe-load --source soft", "one source"),
    (graviton, "-e spe-lod", "did you mean 'spe-load'"),
    (graviton, "-e arm_spe_0/jitter=1", "is not pmu/terms/"),
    (epyc, "--ldlat 30", "from 128 to 2048"),
    (epyc, "--ldlat 128 -t store", "no store would be left"),
    (gracemont, "--aux-output -g -K", "those of user code"),
    (gracemont, "-e intel_pt// -g", "no data addresses and no call graphs"),
    (alder_lake, "--aux-output", "hybrid"),
    (skylake, "-C 4", "which are 0-3"),
    (skylake, "-c 1 -F 1", "give one"),
    (skylake, "-U -K", "nothing to sample"),
    (skylake, "--pid 1 -a", "cannot be combined"),
    (skylake, "--duration soon", "not a time"),
    (skylake, "-m 0", "count of pages"),
    (skylake, "-t laod", "did you mean 'load'"),
    (skylake, "--call-graph lbr", "use --call-graph dwarf"),
])
def test_what_cannot_work_is_refused_before_anything_is_written(tmp_path, make, flags, reason):
    machine = make(tmp_path)
    assert reason in machine.record(*flags.split(), status=2).stderr
    assert not machine.data.exists()


def test_the_list_of_tags_says_which_are_here(tmp_path):
    rows = [row.split() for row in epyc(tmp_path).run("record", "-e", "list").stdout.splitlines()]
    assert [row[0] for row in rows if "available" in row] == ["mem-ldst"]
    assert ["spe-load", "spe", "loads", "absent"] in rows
