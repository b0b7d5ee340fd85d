"""Writes the first inputs of each fuzzer, and a machine to plan events for: seed.py FOLDER"""
import gzip
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from struct import pack

from byte_order import big_endian
from fake_machine import IBS, add_spe, sapphire_rapids
from harness import ROOT, tool
from perf_file import COMPRESSED2, PerfFile

COMMANDS = 8  # the file fuzzer chooses among them by the input's size
TEXTS = {
    "itrace": ["M", "i100us", "fmtbaMi3i", "g16l64e+o-l", "d+a s100 qq AZT", "y10t,o"],
    "event": ["cpu/mem-loads,ldlat=30/P", "{cpu/mem-loads-aux/,cpu/mem-loads/}:P", "ibs_op//",
              "arm_spe_0/load_filter=1,min_latency=0x20/u", "r1cd:pp", "ldlat-loads"],
}
INSTRUCTIONS = ["f0480fc107", "64488b042528000000", "f348a5", "ff24c500104000", "62f17c481007",
                "200040f9", "2000e0f8", "fd7bbfa9", "0070404c"]
# Bits and a target; an interrupt; an overflow; a PEBS block.
PT_FLOWS = ["aa2d0010fe", "3d00102d0020", "02f37d001040000000", "0263040400104000000000000233"]


def write_machine(folder):
    """One with every kind of PMU."""
    machine = sapphire_rapids(folder)
    add_spe(machine)
    machine.add_pmu("ibs_op", IBS, 11, {"format/cnt_ctl": "config:19"})


def shortened(record):
    payload = record.payload[:600]
    return replace(record, body=pack("<Q", len(payload)) + record.body[8:], payload=payload)


def simulated(scratch):
    path = Path(scratch) / "seed.data"
    for source, *flags in (["pebs", "-g"], ["pebs"], ["spe"], ["spe", "--switches", 4], ["soft"]):
        tool("simulate", source, path, "--samples", 24, "--cpus", 2, "--planted", 1,
             "--percent", 80, *flags)
        yield source, not flags and source != "soft", PerfFile.load(path)
    for source in ("pt", "bts"):
        tool("simulate_trace", source, path)
        file = PerfFile.load(path)
        file.records = file.records[:-8] + [shortened(file.records[-8])]
        yield source, False, file


def seeds(scratch):
    for source, swappable, file in simulated(scratch):
        forms = [file.as_file(), file.as_pipe(), file.compressed().as_file(),
                 file.compressed(COMPRESSED2).as_pipe()]
        forms += [big_endian(file).as_file()] if swappable else []
        yield from (("file", form + bytes(extra)) for form in forms for extra in range(COMMANDS))
        yield "file", gzip.compress(file.as_file(), mtime=0)
        yield from ((source, record.payload) for record in file.records if record.payload)
    for path in sorted((ROOT / "tests/formats").glob("*.data")):
        yield from (("file", path.read_bytes() + bytes(extra)) for extra in range(COMMANDS))
    yield from ((name, text.encode()) for name, texts in TEXTS.items() for text in texts)
    yield from (("pt_flow", bytes.fromhex(packets)) for packets in PT_FLOWS)
    yield from (("instruction", bytes.fromhex(code)) for code in INSTRUCTIONS)


def main(folder):
    write_machine(folder)
    with tempfile.TemporaryDirectory() as scratch:
        for number, (fuzzer, data) in enumerate(seeds(scratch)):
            (corpus := folder / "corpus" / fuzzer).mkdir(parents=True, exist_ok=True)
            (corpus / f"seed-{number}").write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
