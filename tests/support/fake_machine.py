"""Machines that the tests lack: a sysfs, a procfs, and a script for tests/fake_kernel."""
import json
import os

from harness import BUILD, MEMPROF, memprof, run

FAKE_MEMPROF = BUILD / "tests/fake_kernel/memprof"
SPE, INTEL, PT, IBS, POWER = range(1, 6)
CODE, HEAP, KERNEL_CODE = 0x400000, 0x7F0000000000, 0xFFFFFFFF81000000

# perf_mem_data_src, and the data source of a Neoverse core
OP_NA, LOAD, STORE = 0x1, 0x2, 0x4
L1_HIT = {"data_src": 0xA << 5 | 0x2 << 19 | 1 << 33, "spe_source": 0x0, "latency": 35}
FROM_PEER = {"data_src": 0x42 << 5 | 0x10 << 19 | 3 << 33, "spe_source": 0x9, "latency": 200}

NMI_FORMAT = """name: nmi_handler
ID: 77
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;

\tfield:void * handler;\toffset:8;\tsize:8;\tsigned:0;
\tfield:s64 delta_ns;\toffset:16;\tsize:8;\tsigned:1;

print fmt: "%lld", REC->delta_ns"""


class Machine:
    """It starts with a command that has just been run, on four CPUs in two nodes."""

    def __init__(self, root, arch="x86_64", cpuinfo="", cpus=4, **kernel):
        self.root, self.cpus, self.arch, self.data = root, cpus, arch, root / "perf.data"
        self.kernel = {"version": 615, "paranoid": 2, "privileged": 1, **kernel}
        self.pmus, self.steps = [], []
        self.write("sys/bus/event_source/devices/software", {"type": 1})
        self.write("sys/devices/system", {
            "cpu/online": f"0-{cpus - 1}", "memory/block_size_bytes": "8000000",
            "node/node0/cpulist": f"0-{cpus // 2 - 1}", "node/node0/memory2/online": 1,
            "node/node1/cpulist": f"{cpus // 2}-{cpus - 1}", "node/node1/memory3/online": 1})
        self.write("proc", {"cpuinfo": cpuinfo, "sys/kernel/perf_event_paranoid":
                            self.kernel["paranoid"], "kallsyms":
                            f"{KERNEL_CODE:x} T _text\n{KERNEL_CODE + 0x1000000:x} T _etext"})
        self.claim_privilege(self.kernel["privileged"])
        self.step("exec", name="server")
        self.step("mmap", start=CODE, size=0x10000, prot=5, inode=1, path=MEMPROF)
        self.step("mmap", start=HEAP, size=0x1000000, prot=3, path="//anon")

    def write(self, directory, files):
        for name, text in files.items():
            path = self.root / directory / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")

    def claim_privilege(self, claimed, seccomp=0):
        capabilities = (1 << 41) - 1 if claimed else 0
        self.write("proc", {"self/status": f"CapEff:\t{capabilities:016x}\nSeccomp:\t{seccomp}"})

    def add_pmu(self, name, driver, number, files, cpus=None, **traits):
        first, last = cpus or (0, self.cpus - 1)
        self.write(f"sys/bus/event_source/devices/{name}", {"type": number, **files})
        self.pmus.append(line("pmu", type=number, driver=driver, first_cpu=first, last_cpu=last,
                              **traits))

    def add_nmi_tracepoint(self):
        self.write("sys/kernel/tracing/events", {
            "header_page": "", "header_event": "", "nmi/nmi_handler/id": 77,
            "nmi/nmi_handler/format": NMI_FORMAT})

    def step(self, verb, **values):
        self.steps.append(line(verb, **values))

    def access(self, operation, addr, origin=L1_HIT, count=1, ip=CODE + 0x1000, **who):
        values = {**origin, "data_src": origin["data_src"] | operation}
        self.steps += [line("access", addr=addr, ip=ip, **values, **who)] * count

    def environment(self):
        script = [line("kernel", **self.kernel, arch=self.arch), *self.pmus, *self.steps]
        self.write(".", {"script": "\n".join(script)})
        return {**os.environ, "SYSFS_PATH": str(self.root / "sys"), "HOME": str(self.root),
                "PROCFS_PATH": str(self.root / "proc"), "FAKE_KERNEL": str(self.root / "script")}

    def run(self, *words, **options):
        return run(FAKE_MEMPROF, *words, env=self.environment(), **options)

    def record(self, *flags, command=("record",), **options):
        return self.run(*command, "-N", "-o", self.data, *flags, "--", "true", **options)

    def plan(self, *flags):
        return json.loads(self.record("--dry-run", "--format", "json", *flags).stdout)

    def doctor(self):
        found = json.loads(self.run("doctor", "--format", "json").stdout)
        return {source["name"]: source for source in found["sources"]}

    def info(self):
        return json.loads(memprof("info", "-i", self.data, "--format", "json").stdout)

    def overhead(self):
        return self.info()["overhead"]

    def samples(self, itrace="M"):
        text = memprof("script", "-i", self.data, "--format", "json", f"--itrace={itrace}").stdout
        return [json.loads(row) for row in text.splitlines()]


def line(verb, **values):
    return " ".join([verb, *(f"{key}={value}" for key, value in values.items())])


def add_spe(machine, name="arm_spe_0", number=8, cpus=None, midr=0x413FD0C1, **traits):
    first, last = cpus or (0, machine.cpus - 1)
    machine.add_pmu(name, SPE, number, {
        "cpumask": f"{first}-{last}", "caps/min_interval": 1024, "format/ts_enable": "config:0",
        "format/pa_enable": "config:1", "format/jitter": "config:16",
        "format/load_filter": "config:33", "format/store_filter": "config:34",
        "format/event_filter": "config1:0-63", "format/min_latency": "config2:0-11",
        "format/inv_event_filter": "config3:0-63"}, cpus, **traits)
    machine.write("sys/devices/system/cpu", {
        f"cpu{cpu}/regs/identification/midr_el1": f"{midr:#018x}"
        for cpu in range(first, last + 1)})


def arm(root, **kernel):
    return Machine(root, "aarch64", "CPU architecture: 8", **kernel)


def graviton(root, **kernel):
    machine = arm(root, **kernel)
    add_spe(machine)
    return machine


def x86(root, vendor="GenuineIntel", model=85, flags="fpu", **kernel):
    return Machine(root, "x86_64", f"vendor_id\t: {vendor}\ncpu family\t: 6\nmodel\t\t: {model}\n"
                   f"model name\t: a fake\nstepping\t: 7\nflags\t\t: {flags}", **kernel)


def add_intel_core(machine, name="cpu", number=4, cpus=None, loads=0x1CD, stores=0x82D0,
                   needs_aux=0):
    def alias(config):
        return f"event={config & 0xFF:#x},umask={config >> 8:#x}"

    files = {"format/event": "config:0-7", "format/umask": "config:8-15", "caps/max_precise": 3,
             "format/ldlat": "config1:0-15", "events/mem-loads": alias(loads) + ",ldlat=3",
             "events/mem-stores": stores and alias(stores),
             "events/mem-loads-aux": needs_aux and alias(0x8203),
             "cpus": cpus and f"{cpus[0]}-{cpus[1]}"}
    machine.add_pmu(name, INTEL, number, {file: text for file, text in files.items() if text}, cpus,
                    loads=loads, stores=stores, needs_aux=needs_aux, precise=3,
                    load_precise=3 - needs_aux, prefers_counter_0=int(stores != 0x82D0))


def skylake(root, **kernel):
    machine = x86(root, **kernel)
    add_intel_core(machine)
    return machine


def sapphire_rapids(root, **kernel):
    machine = x86(root, **kernel)
    add_intel_core(machine, stores=0x2CD, needs_aux=1)
    return machine


def alder_lake(root, **kernel):
    machine = x86(root, **kernel)
    add_intel_core(machine, "cpu_core", 4, (0, 1), stores=0x2CD, needs_aux=1)
    add_intel_core(machine, "cpu_atom", 10, (2, 3), loads=0x5D0, stores=0x6D0)
    return machine


def gracemont(root, **kernel):
    machine = x86(root, model=190, **kernel)
    add_intel_core(machine, loads=0x5D0, stores=0x6D0)
    machine.add_pmu("intel_pt", PT, 12, {
        "format/pt": "config:0", "format/cyc": "config:1", "format/mtc": "config:9",
        "format/tsc": "config:10", "format/noretcomp": "config:11", "format/branch": "config:13",
        "format/mtc_period": "config:14-17", "caps/mtc": 1, "tsc_art_ratio": "176:2"})
    return machine


def epyc(root, zen=5, **kernel):
    machine = x86(root, "AuthenticAMD", **kernel)
    files = {"format/cnt_ctl": "config:19"}
    if machine.kernel["version"] >= 614:
        files.update({"format/swfilt": "config2:0", "format/ldlat": "config1:0-11",
                      "caps/ldlat": 1})
    if zen > 5:
        files["caps/rmtsocket"] = 1
    machine.add_pmu("ibs_op", IBS, 11, files, zen5=int(zen == 5))
    return machine


def power10(root, **kernel):
    machine = Machine(root, "ppc64le", "cpu\t: POWER10\nrevision: 2.0 (pvr 0080 0200)", **kernel)
    loads, stores = 0x35340401E0, 0x353C0401E0
    machine.add_pmu("cpu", POWER, 4, {
        "format/event": "config:0-59", "events/mem-loads": f"event={loads:#x}",
        "events/mem-stores": f"event={stores:#x}"}, loads=loads, stores=stores)
    return machine
