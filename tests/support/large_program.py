"""A program of many units, made cheaply by linking one object again and again."""
import re

from harness import run
from program import Program, record

FIELDS = "".join(f"long field_{i}; " for i in range(16))


class LargeProgram:
    def __init__(self, folder, units, types):
        source, self.path = folder / "unit.c", folder / "large"
        source.write_text("".join(f"struct filler_{i} {{ {FIELDS}}};\n" for i in range(types)) + """
            struct stats { long hits, misses; };
            static _Alignas(64) struct stats all[4];
            __attribute__((used)) static void bump(void) { all[1].misses++; }
            __attribute__((weak)) int main(void) { return 0; }""")
        run("gcc", "-c", "-g", "-fno-eliminate-unused-debug-types", source, "-o", folder / "unit.o")
        run("gcc", *[folder / "unit.o"] * units, "-o", self.path)
        self.program = Program(self.path)
        table = run("nm", "-n", self.path).stdout
        self.functions, self.variables = (
            [self.program.base + int(at, 16) for at in re.findall(rf"(\w+) . {name}\n", table)]
            for name in ("bump", "all"))
        self.dwarf_start, self.dwarf_size = self.program.section(".debug_info")

    def record(self, path, pairs):
        """In each pair of units, the code of the first touches the data of the second."""
        stores = [(self.functions[code], self.variables[data] + 24, 8) for code, data in pairs]
        return record(path, self.program.mappings(), stores)

    def spoil_all_but(self, kept):
        """Makes other units unreadable past their heads, so that reading one gives a warning."""
        size = self.dwarf_size // len(self.functions)
        for unit in set(range(len(self.functions))) - set(kept):
            self.program.patch(self.dwarf_start + unit * size + 100, b"\xff" * (size - 100))
