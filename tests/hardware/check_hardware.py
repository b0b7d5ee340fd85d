# SPDX-License-Identifier: GPL-2.0-only
"""Usage: check_hardware.py [SOURCE]

Tries this machine's PMU on programs whose sharing is known, and ends with a text for a bug report.
Each check returns what it saw, or fails an assertion. Only these programs are ever recorded.
"""
import functools
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter
from pathlib import Path

from harness import BUILD, MEMPROF, ROOT, as_user, c2c_json, memprof, run
from sharing import FALSE, TRUE, announced

RESULTS = BUILD / "hardware"
INTEL_PT = Path("/sys/bus/event_source/devices/intel_pt")
LOAD, STORE = 0x2, 0x4
SECONDS = 2


class DoesNotApply(Exception):
    pass


def only_if(condition, otherwise):
    if not condition:
        raise DoesNotApply(otherwise)


def ask(*words):
    return json.loads(memprof(*words, "--format", "json").stdout)


@functools.cache
def program(name):
    source, = ROOT.glob(f"tests/workloads/*/{name}.c")
    run("cc", "-D_GNU_SOURCE", "-O2", "-g", "-fno-omit-frame-pointer", "-pthread", source,
        "-o", RESULTS / name)
    return RESULTS / name


class Recording:
    def __init__(self, name, command, *flags, within=(), seconds=SECONDS):
        self.path = RESULTS / f"{name}.data"
        done = run(*within, MEMPROF, "record", "-U", "-o", self.path, *flags, "--", command,
                   f"-s{seconds}")
        self.data = announced(done.stdout)

    @functools.cached_property
    def report(self):
        return c2c_json(self.path)

    @functools.cached_property
    def samples(self):
        rows = memprof("script", "-i", self.path, "--itrace=M", "--format", "json").stdout
        return [json.loads(row) for row in rows.splitlines()]

    def expect_first(self, verdict, data):
        assert self.report["lines"], f"no finding in {self.report['summary']['samples']} samples"
        line = self.report["lines"][0]
        seen = (f"{line['verdict']} of {line['accesses'][0]['data']} by {len(line['tids'])} "
                f"threads, evidence {line['evidence']}")
        assert seen.startswith(f"{verdict} of {data}") and len(line["tids"]) == 2, seen
        return seen


@functools.cache
def recording(source, name):
    return Recording(name, BUILD / "demo" if name == "demo" else program(name), "--source", source)


def the_demo_has_samples_at_the_default_rate(source):
    report = recording(source, "demo").report
    summary = report["summary"]
    seen = (f"{report['source']}: {summary['loads']} loads, {summary['stores']} stores, "
            f"{summary['locked']} locked")
    assert report["source"] == source and summary["samples"] >= 300, seen
    return seen


def false_sharing_of_atomics(source):
    return recording(source, "demo").expect_first(FALSE, "worker_stats")


def false_sharing_of_increments_in_place(source):
    return recording(source, "in_place").expect_first(FALSE, "counters")


def true_sharing(source):
    return recording(source, "one_counter").expect_first(TRUE, "total")


def loads_and_stores_are_told_apart(source):
    """One thread only loads the first word, and the other only stores to the second."""
    made = recording(source, "cheap_writer")
    data = made.data[0]
    pairs = ((int(each["addr"] or "0", 16), int(each["data_src"], 16)) for each in made.samples)
    kinds = Counter((addr - data[0], bits & (LOAD | STORE)) for addr, bits in pairs if addr in data)
    right = kinds[0, LOAD], kinds[8, STORE]
    seen = f"{right[0]} loads, {right[1]} stores, {sum(kinds.values()) - sum(right)} wrong"
    # The software sampler's timer seldom meets this writer.
    assert sum(right) == sum(kinds.values()) and (any if source == "soft" else all)(right), seen
    return seen


def snoops_are_reported(source):
    only_if(source != "soft", "the software sampler sees none")
    summary = recording(source, "plain_counters").report["summary"]
    snoops = {key: summary[key] for key in ("lcl_hitm", "rmt_hitm", "lcl_peer", "rmt_peer")}
    only_if(any(snoops.values()) or source != "ibs", "none, as is right for Zen 3")
    assert any(snoops.values()), "none: is this core's data source unknown?"
    return ", ".join(f"{count} {key}" for key, count in snoops.items())


def the_events_do_not_take_turns(source):
    """An event that shared its counter would get at most half of its rate."""
    only_if(source == "pebs", "only for PEBS")
    events = ask("info", "-i", recording(source, "plain_counters").path)["events"]
    stores = [event for event in events if "mem-stores" in event["name"]]
    only_if(stores, "there is no store event")
    share = sum(event["samples"] for event in stores) / (2 * SECONDS * stores[0]["frequency"])
    seen = f"stores came at {share:.0%} of their rate, at precise level {stores[0]['precise']}"
    assert share > 0.65, seen
    return seen


def speculation_is_no_sharing(source):
    """Each thread's loop ends just before the other's part, where the wrong path goes on."""
    only_if(source == "spe", "only for SPE")
    lines = recording(source, "array_parts").report["lines"]
    wrong = [line["verdict"] for line in lines if line["verdict"] in (TRUE, "mixed")]
    assert not wrong, ", ".join(wrong)
    return f"{len(lines)} lines, none truly shared"


def threads_have_their_ids_in_a_pid_namespace(source):
    only_if(os.geteuid() == 0, "it takes root")
    within = ["unshare", "--pid", "--fork", "--mount-proc"]
    only_if(not run(*within, "true", status=None).returncode, "no namespace can be made")
    made = Recording("namespace", program("atomic_counters"), "--source", source, within=within)
    tids = made.report["lines"][0]["tids"] if made.report["lines"] else []
    assert len(tids) == 2 and max(tids) < 100, f"the threads are {tids}"
    return made.expect_first(FALSE, "counters")


def callers_of_count(path):
    lines = c2c_json(path, "-g")["lines"]
    assert lines, "no finding"
    callers = str([access["callers"] for access in lines[0]["accesses"]])
    assert "run_worker" in callers, f"the callers are {callers}"
    return "they reach run_worker"


def an_ordinary_user_gets_callers(source):
    only_if(source != "spe", "SPE records none")
    only_if(ask("doctor")["perf_event_paranoid"] <= 2, "perf_event_paranoid forbids it")
    with tempfile.TemporaryDirectory() as folder:
        copies = [shutil.copy(path, folder) for path in (MEMPROF, program("in_place"))]
        done = run(copies[0], "record", "--source", source, "-g", "-N", "--", copies[1],
                   status=None, **as_user(Path(folder)))
        only_if("run as root, or use Linux" not in done.stderr, "this driver needs root")
        assert not done.returncode, done.stderr
        return callers_of_count(shutil.copyfile(f"{folder}/perf.data", RESULTS / "callers.data"))


def perf_finds_as_many_samples(source):
    only_if(shutil.which("perf"), "perf is not installed")
    only_if(source != "soft", "perf counts the software sampler's evidence too")
    made = recording(source, "demo")
    theirs = run("perf", "script", "-i", made.path, "--itrace=M", "-F", "tid,addr").stdout
    counts = len(made.samples), len(theirs.splitlines())
    assert counts[0] == counts[1], f"{counts[0]}, and perf {counts[1]}"
    return f"{counts[0]}"


def compare_branches(path):
    ours, theirs = (run(reader, "script", "-i", path, "--itrace=b", "-F", "ip,addr").stdout.split()
                    for reader in (MEMPROF, "perf"))
    differs = next((at for at, (a, b) in enumerate(zip(ours, theirs)) if a != b), None)
    gaps = memprof("script", "-i", path, "--itrace=e").stdout
    assert theirs and ours == theirs, (
        f"{len(ours) // 3} branches, and perf {len(theirs) // 3}; they part at word {differs}. "
        + gaps)
    return f"{len(ours) // 3} branches, {len(gaps.splitlines())} gaps"


def pt_branches_are_those_that_perf_finds():
    only_if(shutil.which("perf"), "perf is not installed")
    path = RESULTS / "branches.data"
    run("perf", "record", "-e", "intel_pt//u", "-m", ",64M", "-o", path, "--", "ls", "-l", "/")
    return compare_branches(path)


def through_pt(name, *flags):
    trial = memprof("record", "--aux-output", "-o", RESULTS / "trial.data", "true", status=None)
    only_if(not trial.returncode, "this processor cannot send PEBS through PT")
    return Recording(name, program("in_place"), "--aux-output", *flags, seconds=0.3)


def pebs_through_pt():
    return through_pt("pebs-pt").expect_first(FALSE, "counters")


def callers_come_from_the_trace():
    return callers_of_count(through_pt("pebs-pt-callers", "-g").path)


SOURCE_CHECKS = [
    the_demo_has_samples_at_the_default_rate, false_sharing_of_atomics,
    false_sharing_of_increments_in_place, true_sharing, loads_and_stores_are_told_apart,
    snoops_are_reported, the_events_do_not_take_turns, speculation_is_no_sharing,
    threads_have_their_ids_in_a_pid_namespace, an_ordinary_user_gets_callers,
    perf_finds_as_many_samples]
PT_CHECKS = [pt_branches_are_those_that_perf_finds, pebs_through_pt, callers_come_from_the_trace]


def attempt(check, *arguments):
    title = check.__name__.replace("_", " ")
    print(f"Checking: {title}", file=sys.stderr, flush=True)
    try:
        return "ok", title, check(*arguments)
    except DoesNotApply as why:
        return "-", title, str(why)
    except (AssertionError, OSError, subprocess.TimeoutExpired) as failure:
        # A failed command's message starts with its words, which hold this user's paths.
        return "FAILED", title, str(failure).split("): exit ")[-1]


def describe_machine(doctor, source):
    """Nothing here names the host or its user."""
    wanted = ("model name", "cpu family", "model", "CPU implementer", "CPU part", "cpu", "revision")
    rows = (row.split(":", 1) for row in Path("/proc/cpuinfo").read_text().splitlines())
    cpu = dict.fromkeys(f"{row[0].strip()} {row[1].strip()}" for row in rows
                        if row[0].strip() in wanted)
    yield f"{memprof('--version').stdout.strip()}, Linux {platform.release()} {platform.machine()}"
    yield f"{os.cpu_count()} CPUs: {'; '.join(cpu)}"
    yield (f"{'root' if os.geteuid() == 0 else 'an ordinary user'}, perf_event_paranoid "
           f"{doctor['perf_event_paranoid']}, "
           f"{'a virtual machine' if doctor['virtual_machine'] else 'bare metal'}")
    if not source:
        yield from (f"{each['name']}: {each['reason']}" for each in doctor["sources"]
                    if not each["usable"])
        return
    planned = memprof("record", "--dry-run", "--source", source, "true", status=None)
    yield (planned.stdout or planned.stderr).splitlines()[0]


def main():
    doctor = ask("doctor")
    best = doctor["source"] if doctor["source"] not in ("soft", "ptrace") else None
    source = sys.argv[1] if len(sys.argv) > 1 else best
    RESULTS.mkdir(exist_ok=True)
    results = [attempt(check, source) for check in SOURCE_CHECKS if source]
    results += [attempt(check) for check in PT_CHECKS if INTEL_PT.exists()]
    counts = Counter(outcome for outcome, _, _ in results)
    print(f"\nThe recordings are in {RESULTS}. For a bug report, paste what follows.\n")
    print(*describe_machine(doctor, source), sep="\n")
    for outcome, title, seen in results:
        print(f"{outcome:6} {title}: {textwrap.shorten(seen, 240)}")
    print(f"{counts['ok']} passed, {counts['FAILED']} failed, {counts['-']} do not apply"
          + ("" if results else ": no hardware source is usable here"))
    sys.exit(bool(counts["FAILED"] or not counts["ok"]))


if __name__ == "__main__":
    main()
