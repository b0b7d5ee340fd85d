"""Finding the right file for a recording's binaries, and what happens without it."""
import copy
import os
import platform
import random
import re
import shutil
import tarfile

import pytest
from harness import MEMPROF, memprof, need, run, tool
from large_program import LargeProgram
from program import HEAP, Report, build, mapping, record

NAMED = ("by_address", "all[1].misses")
KERNEL = 0xffffffff81000000

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="looks for x86 atomics")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PERF_BUILDID_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return build(tmp_path_factory.mktemp("binaries") / "layout", "-O2")


class Recorded:
    """A copy of the program in the test's folder, and a recording of that."""

    def __init__(self, folder, program):
        self.program, self.path = copy.copy(program), folder / "app"
        self.program.path = self.path
        self.address = program.symbols["all"] + 32
        self.entry = f".build-id/{program.build_id[:2]}/{program.build_id[2:]}"
        shutil.copy(program.path, self.path)
        stores = [(program.atomic("by_address"), self.address),
                  (program.atomic("by_loop"), HEAP + 8)]
        self.data = record(folder / "perf.data", self.program.mappings(), stores)

    def names(self, *flags):
        self.report = Report(self.data, *flags)
        access = self.report.access(self.address)
        return access["symbol"], access["data"]

    def split(self, debug_file, *flags):
        debug_file.parent.mkdir(parents=True, exist_ok=True)
        run("objcopy", "--only-keep-debug", *flags, self.path, debug_file)
        run("strip", self.path)

    def share_with_dwz(self, shared):
        shutil.copy(self.path, "twin")
        run(need("dwz"), "-m", shared, self.path, "twin")


@pytest.fixture
def app(tmp_path, original):
    return Recorded(tmp_path, original)


def move(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)


def test_a_stale_binary_is_refused_aloud(app):
    build(app.path, "-O1")
    assert app.names() == (None, None)
    assert "is not the build that was recorded" in " ".join(app.report.whole["warnings"])


def test_a_file_that_is_no_binary_is_not_called_missing(app):
    app.path.write_text("#!/bin/sh\nexec ./app.real\n")
    assert app.names() == (None, None)
    assert "app is not an ELF file" in app.report.notes
    assert "it is not an ELF file" in memprof("archive", status=1).stderr


def test_without_a_build_id_a_newer_binary_gets_a_warning(tmp_path):
    app = Recorded(tmp_path, build(tmp_path / "plain", "-Wl,--build-id=none"))
    os.utime(app.data, (1, 1))
    assert app.names() == NAMED
    assert "is newer than the recording" in app.report.notes


def test_a_stripped_binary_shows_offsets_and_the_remedy(app):
    run("strip", app.path)
    assert app.names() == (None, None)
    access = app.report.access(app.address)
    assert access["module"] == "app"
    assert int(access["module_offset"], 16) == app.program.atomic("by_address") - app.program.base
    assert "is stripped" in app.report.notes


def test_symbols_alone_give_the_variable_and_an_offset(app):
    run("strip", "-g", app.path)
    assert app.names() == ("by_address", "all+0x20")
    assert "Build it with -g" in app.report.notes


def test_a_debug_link_is_followed_but_not_to_another_build(tmp_path, app):
    debug_file = tmp_path / ".debug/app.debug"
    app.split(debug_file, "--compress-debug-sections")
    run("objcopy", f"--add-gnu-debuglink={debug_file}", app.path)
    assert app.names() == NAMED
    build(debug_file, "-O1")
    assert app.names() == (None, None)


def test_symfs_holds_the_binary_and_its_debug_file(tmp_path, app):
    root = tmp_path / "root"
    app.split(root / f"usr/lib/debug/{app.entry}.debug")
    move(app.path, root / app.path.relative_to("/"))
    assert app.names("--symfs", root) == NAMED
    assert app.names() == (None, None)
    assert "was not found" in app.report.notes


def test_the_build_id_cache_stands_in_for_a_rebuilt_binary(app, cache):
    move(app.path, cache / app.entry / "elf")
    build(app.path, "-O1")
    assert app.names() == NAMED


def test_dwz_file_is_used_and_missed(tmp_path, app):
    app.share_with_dwz(tmp_path / "shared.debug")
    assert app.names() == NAMED
    os.remove("shared.debug")
    os.mkfifo("shared.debug")
    assert app.names() == ("by_address", "all+0x20")
    assert "needs the dwz file" in app.report.notes


def test_a_fifo_in_place_of_a_binary_or_dwo_file_is_not_opened(tmp_path):
    app = Recorded(tmp_path, build(tmp_path / "split", "-gsplit-dwarf"))
    for victim, names in (next(tmp_path.glob("*.dwo")), ("by_address", "all+0x20")), \
                         (app.path, (None, None)):
        victim.unlink()
        os.mkfifo(victim)
        assert app.names() == names


def test_debuginfod_is_asked_only_when_it_is_set_up(tmp_path, app, monkeypatch):
    served = tmp_path / "server/buildid" / app.program.build_id
    app.split(served / "debuginfo")
    move(app.path, served / "executable")
    monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(tmp_path / "downloads"))
    assert app.names() == (None, None)
    monkeypatch.setenv("DEBUGINFOD_URLS", (tmp_path / "server").as_uri())
    assert app.names() == NAMED


def test_jit_code_is_named_by_its_map(tmp_path):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp/perf-100.map").write_text(
        "junk\n10000 20 Lapp/Main;::run (tier 2)\n10040 0 x\n")
    data = record(tmp_path / "perf.data", [mapping(0x10000, 4096, "//anon", "code")],
                  [(0x10010, HEAP), (0x10040, HEAP + 8)])
    report = Report(data, "--symfs", tmp_path)
    assert [each["symbol"] for each in report.line(HEAP)["accesses"]] == \
        ["Lapp/Main;::run (tier 2)", None]


def test_cpp_and_both_kinds_of_rust_names_are_demangled(tmp_path):
    names = {"_ZN3app7CounterIiE4bumpEv": "app::Counter<int>::bump",
             "_ZN3app4bump17h0123456789abcdefE": "app::bump",
             "_RNvNtCs1234_3app5inner4bump": "app::inner::bump"}
    source = tmp_path / "names.c"
    source.write_text("".join(f"void {name}(void) {{}}\n" for name in ["main", *names]))
    program = build(tmp_path / "names", "-w", source=source)
    data = record(tmp_path / "perf.data", program.mappings(),
                  [(program.symbols[name], HEAP + i) for i, name in enumerate(names)])
    for flags, wanted in ([], names.values()), (["--no-demangle"], names):
        assert [each["symbol"] for each in Report(data, *flags).line(HEAP)["accesses"]] == [*wanted]


def test_stubs_and_aliases_have_the_names_that_perf_gives(tmp_path):
    source = tmp_path / "aliases.c"
    source.write_text("""
        int puts(const char *);
        int main(void) { return puts("") + 1; }
        void __inner(void) {}
        void plain(void) __attribute__((alias("__inner")));
        void a_weak_one(void) __attribute__((weak, alias("__inner")));""")
    program = build(tmp_path / "aliases", source=source)
    listing = run("objdump", "-d", program.path).stdout
    stub = int(re.search(r"call +(\w+) <puts@plt>", listing)[1], 16)
    data = record(tmp_path / "perf.data", program.mappings(),
                  [(program.base + stub, HEAP), (program.symbols["__inner"], HEAP + 8)])
    assert [each["symbol"] for each in Report(data).line(HEAP)["accesses"]] == ["puts@plt", "plain"]


def record_kernel(folder, text, stores, build_id="ab" * 20):
    image = mapping(text, 1 << 20, "[kernel.kallsyms]_text", "kernel", text, build_id)
    return record(folder / "perf.data", [image], stores)


def test_kallsyms_are_moved_to_where_the_kernel_was(tmp_path):
    rows = [(0, "T _text"), (0x100, "t tick"), (0x200, "T tock"), (0x200040, "D jiffies"),
            (0x200048, "d beyond")]
    (tmp_path / "kallsyms").write_text("".join(f"{KERNEL + at:x} {rest}\n" for at, rest in rows))
    text = KERNEL + 0x4000000
    data = record_kernel(tmp_path, text, [(text + 0x110, text + 0x200040)])
    access = Report(data, "--kallsyms", "kallsyms").access(text + 0x200040)
    assert (access["symbol"], access["data"]) == ("tick", "jiffies")


def test_the_running_kernel_does_not_name_another(tmp_path):
    report = Report(record_kernel(tmp_path, KERNEL, [(KERNEL + 0x1000, HEAP)]))
    assert report.access(HEAP)["symbol"] is None
    assert "another kernel" in report.notes


def test_vmlinux_gives_members_if_it_is_the_recorded_build(tmp_path):
    image = build(tmp_path / "vmlinux", "-O2", "-no-pie", "-Wl,--defsym=_text=_init")
    moved = KERNEL - image.symbols["_text"]
    address = image.symbols["all"] + 32 + moved
    stores = [(image.atomic("by_address") + moved, address)]
    for build_id, name in (image.build_id, NAMED[1]), ("ab" * 20, None):
        report = Report(record_kernel(tmp_path, KERNEL, stores, build_id), "-k", image.path)
        assert report.access(address)["data"] == name
    assert "not the recorded kernel's" in report.notes


def test_types_that_refer_to_themselves_end(app):
    """Points every reference to a type at the struct, array or pointer that the test uses."""
    dump = run("readelf", "--debug-dump=info", app.path).stdout
    start, _ = app.program.section(".debug_info")
    references = [int(at, 16) for at in re.findall(r"<(\w+)> +DW_AT_type ", dump)]
    for tag in "structure_type", "array_type", "pointer_type", "typedef":
        target = int(re.search(rf"<\d+><(\w+)>.*DW_TAG_{tag}", dump)[1], 16)
        for at in references:
            app.program.patch(start + at, target.to_bytes(4, "little"))
        symbol, data = app.names()
        assert symbol == "by_address" and data.startswith("all") and data != NAMED[1]


def test_dwarf_that_is_cut_short_is_reported(app):
    start, size = app.program.section(".debug_info")
    (app.path.parent / "part").write_bytes(app.path.read_bytes()[start:start + size // 3])
    run("objcopy", "--update-section", ".debug_info=part", app.path)
    assert app.names()[0] == "by_address"
    assert "damaged or incomplete" in app.report.notes


def test_scrambled_dwarf_leaves_the_symbols(app):
    chance, whole = random.Random(1), app.path.read_bytes()
    places = [app.program.section(f".debug_{name}")
              for name in ("info", "abbrev", "loclists", "line")]
    for _ in range(int(os.environ.get("MEMPROF_SCRAMBLES", 12))):
        app.path.write_bytes(whole)
        for start, size in chance.choices(places, [6, 1, 1, 1], k=6):
            app.program.patch(start + chance.randrange(size), chance.randbytes(1))
        assert app.names()[0] == "by_address"


def test_only_the_units_needed_are_read(tmp_path):
    large = LargeProgram(tmp_path, units=6, types=3)
    large.spoil_all_but([1, 4])
    report = Report(large.record(tmp_path / "perf.data", [(1, 4)]))
    assert report.access(large.variables[4] + 24)["data"] == "all[1].misses"
    assert "damaged" not in report.notes
    assert "damaged" in Report(large.record(tmp_path / "perf.data", [(2, 4)])).notes


def test_an_archive_carries_the_names_to_another_machine(tmp_path, app, cache):
    app.share_with_dwz(tmp_path / "shared.debug")
    app.split(tmp_path / "app.debug")
    run("objcopy", "--add-gnu-debuglink=app.debug", app.path)
    assert "app.debug" in memprof("archive").stdout
    for name in "app", "app.debug", "shared.debug":
        os.remove(name)
    with tarfile.open("perf.data.tar.gz") as archive:
        assert len(archive.getnames()) == 3
        for entry in archive:
            assert entry.isfile() and re.fullmatch(r"\.build-id/\w\w/\w+/(elf|debug)", entry.name)
    for folder, flags in (tmp_path / "unpacked", ["--symfs", "unpacked"]), (cache, []):
        folder.mkdir()
        run("tar", "xf", "perf.data.tar.gz", "-C", folder)
        assert app.names(*flags) == NAMED


def test_a_binary_whose_data_mappings_lack_its_build_id_is_not_called_left_out(tmp_path):
    tool("simulate", "spe", tmp_path / "spe.data", "--samples", 100, "--binary", MEMPROF)
    done = memprof("archive", tmp_path / "spe.data", "-o", "/dev/null")
    assert str(MEMPROF) in done.stdout and "left out" not in done.stderr


def test_only_what_was_mapped_as_code_is_packed_or_missed(tmp_path, app):
    inputs = [mapping(0x10000, 4096, MEMPROF), mapping(0x20000, 4096, "/gone.so", build_id="ab")]
    record(app.data, [*app.program.mappings(), *inputs], [(app.program.symbols["main"], HEAP)])
    done = memprof("archive")
    assert str(app.path) in done.stdout and "left out" not in done.stderr


def test_archive_refuses_a_stale_binary_and_spares_the_recording(app):
    assert "the recording itself" in memprof("archive", "-o", app.data, status=2).stderr
    assert "No space left" in memprof("archive", "-o", "/dev/full", status=1).stderr
    build(app.path, "-O1")
    assert "not the build that was recorded" in memprof("archive", app.data, status=1).stderr
    assert not os.path.exists("perf.data.tar.gz")
