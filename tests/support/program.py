"""Builds real programs and makes up recordings of them, for tests of names."""
import re

from harness import ROOT, c2c_json, need, run, tool

SOURCES = ROOT / "tests/names"
BASE = 0x555500000000
HEAP = 0x7f0000000000
PAGE = 4096


class Program:
    """An ELF file, with its addresses as a process would see them."""

    def __init__(self, path, tools=""):
        self.path, self.tools = path, tools
        headers = run("readelf", "-hlnW", path).stdout
        self.base = BASE if re.search(r"Type: +DYN", headers) else 0
        self.build_id = "".join(re.findall(r"Build ID: (\w+)", headers))
        self.segments = re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) (\w+) (...)", headers)
        rows = [row.split() for row in run("nm", path).stdout.splitlines()]
        self.symbols = {row[2]: self.base + int(row[0], 16) for row in rows if len(row) == 3}
        self.listings = {}

    def atomic(self, function):
        """The address of the function's first atomic instruction."""
        if function not in self.listings:
            self.listings[function] = run(self.tools + "objdump", f"--disassemble={function}",
                                          self.path).stdout
        body = self.listings[function].split(f"<{function}>:\n")[1].split("\n\n")[0]
        return self.base + int(re.search(r"(\w+):.*\t(lock|ldadd|stadd)", body)[1], 16)

    def section(self, name):
        """Its offset in the file, and its size."""
        table = run("readelf", "-SW", self.path).stdout
        found = re.search(rf"{name} +\w+ +\w+ (\w+) (\w+)", table)
        return int(found[1], 16), int(found[2], 16)

    def patch(self, offset, replacement):
        with open(self.path, "r+b") as file:
            file.seek(offset)
            file.write(replacement)

    @staticmethod
    def srcline(text, source="layout.c"):
        rows = (SOURCES / source).read_text().splitlines()
        return f"{source}:{next(i for i, row in enumerate(rows, 1) if text in row)}"

    def mappings(self):
        """As a loader makes them: what the file lacks of a segment is anonymous."""
        for *numbers, flags in self.segments:
            offset, address, stored, size = (int(number, 16) for number in numbers)
            start, address = self.base + address // PAGE * PAGE, self.base + address
            middle, end = (-(-(address + part) // PAGE) * PAGE for part in (stored, size))
            yield mapping(start, middle - start, self.path,
                          "code" if "E" in flags else "data", offset // PAGE * PAGE, self.build_id)
            if end > middle:
                yield mapping(middle, end - middle, "//anon")


def build(path, *flags, source=SOURCES / "layout.c", compiler="gcc", tools=""):
    run(need(tools + compiler), "-g", "-pthread", source, *flags, "-o", path)
    return Program(path, tools)


def mapping(start, size, path, kind="data", offset=0, build_id=None):
    return f"map {start:x} {size:x} {offset:x} {kind} {build_id or '-'} {path}"


def record(path, mappings, stores, source="soft"):
    """Each store is (ip, address) or (ip, address, size)."""
    rows = [*mappings, mapping(HEAP, 1 << 20, "[heap]")]
    rows += ["store " + " ".join(f"{number:x}" for number in store) for store in stores]
    tool("tell_story", source, path, input="\n".join(rows) + "\n")
    return path


class Report:
    def __init__(self, path, *flags):
        self.whole = c2c_json(path, "--show-all", *flags)
        self.lines = {int(line["address"], 16): line for line in self.whole["lines"]}
        self.notes = " ".join(self.whole["warnings"] + self.whole["notes"])

    def line(self, address):
        return self.lines[address & ~63]

    def accesses(self, address):
        return [each for each in self.line(address)["accesses"] if each["offset"] == address % 64]

    def access(self, address):
        return self.accesses(address)[0]
