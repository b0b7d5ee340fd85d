"""Writes the first inputs of each fuzzer, and a machine to plan events for: seed.py FOLDER"""
import gzip
import sys
import tempfile
from pathlib import Path

from harness import tool
from perf_file import COMPRESSED2, PerfFile, big_endian

COMMANDS = 8  # the file fuzzer chooses among them by the input's size
TEXTS = {
    "itrace": ["M", "i100us", "fmtbaMi3i", "g16l64e+o-l", "d+a s100 qq AZT", "y10t,o"],
    "event": ["cpu/mem-loads,ldlat=30/P", "{cpu/mem-loads-aux/,cpu/mem-loads/}:P", "ibs_op//",
              "arm_spe_0/load_filter=1,min_latency=0x20/u", "r1cd:pp", "ldlat-loads"],
}
INSTRUCTIONS = ["f0480fc107", "64488b042528000000", "f348a5", "ff24c500104000", "62f17c481007",
                "200040f9", "2000e0f8", "fd7bbfa9", "0070404c"]
PMUS = {
    "cpu": {"type": 4, "format/event": "config:0-7", "format/umask": "config:8-15",
            "format/ldlat": "config1:0-15", "events/mem-loads": "event=0xcd,umask=0x1,ldlat=3",
            "events/mem-loads-aux": "event=0x03,umask=0x82", "events/mem-stores": "event=0xd0"},
    "ibs_op": {"type": 11, "format/cnt_ctl": "config:19", "format/swfilt": "config2:0"},
    "arm_spe_0": {"type": 8, "cpumask": "0-3", "caps/min_interval": 1024,
                  "format/ts_enable": "config:0", "format/load_filter": "config:33",
                  "format/store_filter": "config:34", "format/min_latency": "config2:0-11,20"},
}


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def write_sysfs(root):
    write(root / "devices/system/cpu/online", b"0-3")
    for pmu, files in PMUS.items():
        for name, text in files.items():
            write(root / "bus/event_source/devices" / pmu / name, str(text).encode())


def simulated(scratch):
    path = Path(scratch) / "seed.data"
    for source, *flags in (["pebs", "-g"], ["pebs"], ["spe"], ["spe", "--switches", 4], ["soft"]):
        tool("simulate", source, path, "--samples", 48, "--cpus", 2, "--planted", 1,
             "--percent", 80, *flags)
        yield source, not flags and source != "soft", PerfFile.load(path)
    for source in ("pt", "bts"):
        tool("simulate_trace", source, path)
        file = PerfFile.load(path)
        file.records = file.records[:-7]
        yield source, False, file


def seeds(scratch):
    for source, swappable, file in simulated(scratch):
        forms = [file.as_file(), file.as_pipe(), file.compressed().as_file(),
                 file.compressed(COMPRESSED2).as_pipe()]
        forms += [big_endian(file).as_file()] if swappable else []
        yield from (("file", form + bytes(extra)) for form in forms for extra in range(COMMANDS))
        yield "file", gzip.compress(file.as_file(), mtime=0)
        yield from ((source, record.payload[:600]) for record in file.records if record.payload)
    yield from ((name, text.encode()) for name, texts in TEXTS.items() for text in texts)
    yield from (("instruction", bytes.fromhex(code)) for code in INSTRUCTIONS)


def main(folder):
    write_sysfs(folder / "sysfs")
    with tempfile.TemporaryDirectory() as scratch:
        for number, (fuzzer, data) in enumerate(seeds(scratch)):
            write(folder / "corpus" / fuzzer / f"seed-{number}", data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
