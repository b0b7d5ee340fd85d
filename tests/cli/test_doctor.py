"""`doctor` gives the reason and the remedy for each way in which sampling is commonly denied."""
import errno

import pytest

import fake_machine as fake
from harness import tool


def diagnosis(machine, source):
    found = machine.doctor()[source]
    assert not found["usable"]
    return f"{found['reason']}; {found['remedy']}"


@pytest.mark.parametrize("make, source", [
    (fake.graviton, "spe"), (fake.alder_lake, "pebs"), (fake.epyc, "ibs"), (fake.power10, "power")])
def test_each_machine_has_its_own_source(tmp_path, make, source):
    machine = make(tmp_path)
    usable = [name for name, found in machine.doctor().items() if found["usable"]]
    software = [] if source == "power" else ["soft"]
    # The ptrace sampler is real, and so works only where the made-up machine is of this one's kind.
    assert [name for name in usable if name != "ptrace"] == [source, *software]
    assert f"\n{source:7}usable" in machine.run("doctor").stdout


@pytest.mark.parametrize("files, reason, remedy", [
    ({}, "arm_spe_pmu module is not loaded", "modprobe arm_spe_pmu"),
    ({"devices/system/cpu/vulnerabilities/meltdown": "Mitigation: PTI"}, "isolation", "kpti=off"),
    ({"class/dmi/id/sys_vendor": "Amazon EC2", "class/dmi/id/product_name": "c7g.large"},
     "virtual machine", "metal"),
    ({"class/dmi/id/sys_vendor": "Amazon EC2", "class/dmi/id/product_name": "c7g.metal",
      "module/arm_spe_pmu/refcnt": 0}, "driver is loaded", "firmware"),
])
def test_arm_without_spe(tmp_path, files, reason, remedy):
    machine = fake.arm(tmp_path)
    machine.write("sys", files)
    said = diagnosis(machine, "spe")
    assert reason in said and remedy in said


@pytest.mark.parametrize("vendor, source", [("GenuineIntel", "pebs"), ("AuthenticAMD", "ibs")])
def test_a_virtual_machine(tmp_path, vendor, source):
    machine = fake.x86(tmp_path, vendor, flags="fpu hypervisor")
    assert "virtual machine" in diagnosis(machine, source)
    assert "virtual machine" in machine.record("--source", source, status=1).stderr


def test_paranoid_3(tmp_path):
    machine = fake.skylake(tmp_path, paranoid=3, privileged=0)
    assert "kernel.perf_event_paranoid=2" in diagnosis(machine, "soft")
    assert "kernel.perf_event_paranoid=2" in machine.record("--source", "soft", status=1).stderr

    def without_ptrace(*words, **options):
        # The leak sanitizer needs ptrace itself.
        env = {**machine.environment(), "LSAN_OPTIONS": "detect_leaks=0"}
        return tool("deny", "ptrace", fake.FAKE_MEMPROF, *words, env=env, **options)

    said = without_ptrace("record", "-o", machine.data, "true", status=1).stderr
    assert "kernel.perf_event_paranoid=2" in said
    assert "cannot record here" in without_ptrace("doctor").stdout


def test_a_container_whose_filter_blocks_the_call(tmp_path):
    machine = fake.x86(tmp_path, errno=errno.EPERM)
    machine.claim_privilege(False, seccomp=2)
    said = diagnosis(machine, "soft")
    assert "seccomp" in said and "PERFMON" in said


def test_old_ibs_needs_root(tmp_path):
    assert "run as root" in diagnosis(fake.epyc(tmp_path, version=601, privileged=0), "ibs")


def test_the_limits_of_a_usable_source(tmp_path):
    found = fake.graviton(tmp_path, privileged=0, lockable=1 << 20).doctor()["spe"]
    limits = " ".join(found["warnings"])
    assert found["usable"] and "mlock limit" in limits and "Only user code" in limits
