# SPDX-License-Identifier: GPL-2.0-only
"""An ordinary user records and judges programs on the emulated machine that boot.sh starts.

Emulated caches do not slow a contended access as real ones do, so this proves the sampling, the
addresses and the names. Each recording is left in results/guest of the build directory.
"""
import json
import platform
import shutil
from pathlib import Path

import pytest
from harness import BUILD, as_user, run
from sharing import FALSE, TRUE, announced

FOLDER = Path("/tmp/guest")
ENOUGH_SAMPLES = 1200
PARANOID = Path("/proc/sys/kernel/perf_event_paranoid")


@pytest.fixture(scope="module", autouse=True)
def folder():
    assert platform.machine() == "aarch64"
    FOLDER.mkdir()


def memprof(*words):
    return run(BUILD / "memprof", *words, **as_user(FOLDER))


class Recording:
    """A busy host runs the emulated CPUs seldom or in turns, so a recording may be made again."""

    def __init__(self, name, program, *flags, contends=True):
        self.path = FOLDER / f"{name}.data"
        for seconds in 1.5, 6, 24:
            command = [shutil.copy(BUILD / program, FOLDER), f"-s{seconds}"]
            done = memprof("record", "-N", "--overhead", 100, "-o", self.path, *flags, "--",
                           *command)
            self.said, self.data = done.stderr, announced(done.stdout)
            self.report = json.loads(
                memprof("c2c", "report", "-i", self.path, "--format", "json").stdout)
            is_long = self.report["summary"]["samples"] >= ENOUGH_SAMPLES
            if is_long and (self.verdicts() or not contends):
                break

    def verdicts(self):
        return [line["verdict"] for line in self.report["lines"]]

    def accesses(self, key):
        return {access[key] for access in self.report["lines"][0]["accesses"]}

    def slots_by_thread(self, event):
        """For each thread, the offsets and sizes that samples of the event have in the data."""
        rows = memprof("script", "-i", self.path, "--format", "json", "--show-evidence").stdout
        data, slots = self.data[0], {}
        for sample in map(json.loads, rows.splitlines()):
            if sample["event"] == event and (addr := int(sample["addr"] or "0", 16)) in data:
                slots.setdefault(sample["tid"], set()).add((addr - data[0], sample["size"]))
        return sorted(map(sorted, slots.values()))


def test_the_doctor_finds_the_software_sampler_and_no_spe():
    found = json.loads(memprof("doctor", "--format", "json").stdout)
    assert found["source"] == "soft"
    assert "virtual machine" in str(found["sources"][0])


@pytest.fixture(params=["soft", "ptrace"])
def sampler(request):
    """Where perf events are forbidden, as Debian has it, the ptrace sampler must take over."""
    PARANOID.write_text("3" if request.param == "ptrace" else "2")
    yield request.param
    PARANOID.write_text("2")


def test_the_timer_sees_each_thread_on_its_own_bytes(sampler):
    recording = Recording(f"timer-{sampler}", "workloads/plain_counters", "--no-watchpoints")
    assert ("ptrace" in recording.said) == (sampler == "ptrace")
    assert recording.slots_by_thread("soft-timer") == [[(0, 8)], [(8, 8)]]
    assert recording.verdicts() == [FALSE]


def test_watchpoints_find_a_writer_that_the_timer_misses(sampler):
    recording = Recording(f"watchpoints-{sampler}", "workloads/cheap_writer")
    assert [(8, 8)] in recording.slots_by_thread("soft-evidence-watchpoint")
    assert recording.verdicts() == [FALSE]
    assert recording.accesses("data") == {"shared.setting", "shared.statistic"}


@pytest.mark.parametrize("scene", ["ping_pong", "ignored_signals", "handled_signals", "transfers",
                                   "watched"])
def test_system_calls_that_ptrace_interrupts_go_on_unharmed(scene):
    """To resume them, the tracer rewrites registers, which each architecture has its own way of."""
    done = memprof("record", "-N", "--source", "ptrace", "-F", 5000, "-o", f"{scene}.data", "--",
                   BUILD / "workloads/disturbed", scene, 1)
    assert not done.stdout


def test_atomics_have_the_names_of_the_program_and_not_of_the_outlined_helper():
    recording = Recording("atomics", "workloads/atomic_counters")
    assert recording.verdicts() == [FALSE]
    assert recording.accesses("symbol") == {"__aarch64_ldadd8_relax"}
    assert recording.accesses("own_symbol") == {"work"}
    assert recording.accesses("data") - {None} == {"counters[0].hits", "counters[1].hits"}
    assert "__aarch64" not in recording.report["lines"][0]["advice"]


def test_one_counter_is_truly_shared():
    assert Recording("true", "workloads/one_counter").verdicts() == [TRUE]


def test_data_that_is_only_read_is_no_finding():
    recording = Recording("read", "workloads/read_only", contends=False)
    assert len(recording.slots_by_thread("soft-timer")) == 2
    assert recording.verdicts() == []


def test_the_heap_tracker_names_the_allocation():
    recording = Recording("heap", "workloads/heap_sums", "--heap")
    assert recording.verdicts() == [FALSE]
    assert recording.report["lines"][0]["objects"][0]["alloc_site"].startswith("heap_sums.c:")


def test_the_demo():
    recording = Recording("demo", "demo")
    assert recording.verdicts() == [FALSE]
    line = recording.report["lines"][0]
    assert recording.accesses("own_symbol") == {"handle_request"}
    assert "worker_stats[1].hits" in recording.accesses("data")
    assert "__aarch64" not in str([recording.accesses("data"), line["objects"], line["advice"]])
