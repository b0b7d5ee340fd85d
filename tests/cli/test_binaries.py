"""Finding the right file for a recording's binaries, and what happens without it."""
import contextlib
import copy
import http.server
import lzma
import os
import platform
import random
import re
import shutil
import tarfile
import threading

import pytest
from harness import MEMPROF, memprof, need, run, tool
from large_program import LargeProgram
from program import HEAP, SOURCES, Report, build, mapping, record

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

    def share_with_dwz(self, shared, *flags):
        shutil.copy(self.path, "twin")
        run(need("dwz"), *flags, "-m", shared, self.path, "twin")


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


def names_through_pointer(app):
    app.names()
    return app.report.access(HEAP + 8)["data"]


@pytest.mark.parametrize("compiler, version, packer", [
    ("gcc", 4, "dwp"), ("clang", 4, "llvm-dwp"), ("clang", 5, "llvm-dwp")])
def test_a_package_of_split_units_is_read(tmp_path, compiler, version, packer):
    (tmp_path / "first.c").write_text("struct { char other[3]; } first; void f(int unused) {}")
    flags = ["-O2", "-gsplit-dwarf", f"-gdwarf-{version}"]
    run(need(compiler), *flags, "-c", "first.c", SOURCES / "layout.c")
    app = Recorded(tmp_path, build(tmp_path / "split", "layout.o", source="first.o"))
    run(need(packer), "first.dwo", "layout.dwo", "-o", "app.dwp")
    os.remove("layout.dwo")
    assert app.names() == NAMED and names_through_pointer(app) == "struct stats.misses"
    assert app.report.access(app.address)["srcline"] == app.program.srcline("ADD(*counter)")
    run(packer, "first.dwo", "-o", "app.dwp")
    assert app.names() == ("by_address", "all+0x20")
    assert ".dwo files that are missing" in app.report.notes and "damaged" not in app.report.notes


def test_split_units_are_found_through_relative_paths(tmp_path, monkeypatch):
    for folder in "objects", "bin", "elsewhere":
        os.mkdir(folder)
    run("gcc", "-g", "-gsplit-dwarf", f"-fdebug-prefix-map={tmp_path}=.", "-c",
        SOURCES / "layout.c", "-o", "objects/layout.o")
    app = Recorded(tmp_path / "bin", build(tmp_path / "split", source="objects/layout.o"))
    monkeypatch.chdir("elsewhere")
    assert app.names() == NAMED


def test_the_supplementary_file_of_dwarf_5(tmp_path, app):
    app.share_with_dwz(tmp_path / "shared.debug", "-5")
    assert app.names() == NAMED and names_through_pointer(app) == "struct stats.misses"
    for name in "one", "two":
        build(tmp_path / name, "-O0")
    run("dwz", "-5", "-m", "shared.debug", "one", "two")
    assert app.names() == ("by_address", "all+0x20")
    assert "needs the dwz file" in app.report.notes


def test_a_dwz_file_that_has_only_strings(tmp_path, app):
    (tmp_path / "other.c").write_text("void main(void) { misses: by_address: errors: ; }")
    build(tmp_path / "twin", "-w", source="other.c")
    run(need("dwz"), "-m", "shared.debug", app.path, "twin")
    assert ".debug_info" not in run("readelf", "-SW", "shared.debug").stdout
    assert app.names() == NAMED


def test_a_type_that_dwz_moved_keeps_its_language(tmp_path):
    (tmp_path / "a.cc").write_text(
        "#include <atomic>\nnamespace app { struct Pair { std::atomic<long> a, b; }; }\n"
        "app::Pair pair; int main() {}")
    program = build(tmp_path / "pair", source="a.cc", compiler="g++")
    shutil.copy("pair", "twin")
    run(need("dwz"), "-m", tmp_path / "shared.debug", "pair", "twin")
    address = program.symbols["pair"]
    line = Report(record(tmp_path / "perf.data", program.mappings(), [(1, address)])).line(address)
    assert "app::Pair pair" in [each["declaration"] for each in line["objects"]]


@pytest.mark.parametrize("flags", [["-gdwarf-4"], ["-gdwarf-5"], ["-gsplit-dwarf"]], ids=str)
def test_the_lines_of_discarded_code_do_not_land_on_live_code(tmp_path, flags):
    (tmp_path / "gc.c").write_text(
        "long v, w;\nint main(void) { v++; v++; v++; __atomic_fetch_add(&v, 1, 0); }\n"
        "void unused(void) {\n" + "w++;\n" * 600 + "}\n")
    program = build(tmp_path / "gc", "-ffunction-sections", "-Wl,--gc-sections", *flags,
                    source="gc.c")
    data = record(tmp_path / "perf.data", program.mappings(), [(program.atomic("main"), HEAP)])
    assert Report(data).access(HEAP)["srcline"] == "gc.c:2"


def test_a_form_that_libdw_does_not_know_is_not_called_damage(tmp_path):
    """Gives the addresses of functions LLVM's form for an index plus an offset."""
    run("gcc", "-g", "-O2", "-S", "-dA", SOURCES / "layout.c")
    text = (tmp_path / "layout.s").read_text()
    (tmp_path / "layout.s").write_text(text.replace("0x1\t# (DW_FORM_addr)", "0x2001"))
    app = Recorded(tmp_path, build(tmp_path / "newer", source="layout.s"))
    assert app.names()[0] == "by_address"
    assert "form 0x2001, which is unsupported" in app.report.notes
    assert "damaged" not in app.report.notes


def test_zstd_is_read_or_called_unsupported(app):
    run("objcopy", "--compress-debug-sections=zstd", app.path)
    assert app.names() == NAMED or "zstd, which is unsupported" in app.report.notes
    assert "damaged" not in app.report.notes


@pytest.mark.parametrize("kept_bytes, symbol", [(None, "by_address"), (200, None)])
def test_symbols_in_gnu_debugdata(tmp_path, app, kept_bytes, symbol):
    run("objcopy", "--only-keep-debug", app.path, "all")
    run("objcopy", "-S", "--keep-symbol=by_address", "all", "few")
    (tmp_path / "few.xz").write_bytes(lzma.compress((tmp_path / "few").read_bytes())[:kept_bytes])
    run("strip", app.path)
    run("objcopy", "--add-section", ".gnu_debugdata=few.xz", app.path)
    assert app.names() == (symbol, None)


@pytest.mark.parametrize("flags, remark", [
    (["-g1"], "in place of -g1"), (["-g0"], "Build all of it with -g"), (["-g"], None)], ids=str)
def test_the_setting_that_gives_a_missing_name_is_named(tmp_path, flags, remark):
    (tmp_path / "other.c").write_text("int other;")
    run("gcc", "-O2", *flags, "-c", SOURCES / "layout.c")
    program = build(tmp_path / "app", "layout.o", source="other.c")
    stores = [(program.atomic("by_stored_offset"), HEAP)]
    notes = Report(record(tmp_path / "perf.data", program.mappings(), stores)).notes
    assert remark in notes if remark else " -g" not in notes


class MockServer(http.server.ThreadingHTTPServer):
    """A debuginfod server that has no file, and says so unless it is silent."""

    def __init__(self, is_silent):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.is_silent, self.requests = is_silent, 0
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests += 1
            if self.server.is_silent:
                self.rfile.read()
            else:
                self.send_error(404)

        def log_message(self, *_):
            pass


@pytest.mark.parametrize("silences, requests", [([True], 1), ([True, False], 1), ([False], 3)],
                         ids=str)
def test_a_silent_debuginfod_server_is_asked_once(tmp_path, monkeypatch, silences, requests):
    gone = [mapping(i << 20, 4096, f"/gone{i}.so", "code", build_id=f"a{i}" * 20)
            for i in (1, 2, 3)]
    data = record(tmp_path / "perf.data", gone, [(i << 20, HEAP + 8 * i) for i in (1, 2, 3)])
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(MockServer(silent)) for silent in silences]
        monkeypatch.setenv("DEBUGINFOD_URLS", " ".join(server.url for server in servers))
        monkeypatch.setenv("DEBUGINFOD_TIMEOUT", "2")
        monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(tmp_path / "downloads"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        warnings = [each for each in Report(data).whole["warnings"] if servers[0].url in each]
    assert (servers[0].requests, len(warnings)) == (requests, silences[0])


def code_of(program):
    """The start and size of the mapping of its code."""
    row = next(row.split() for row in program.mappings() if " code " in row)
    return int(row[1], 16), int(row[2], 16)


@pytest.mark.parametrize("path, attached", [("//anon", False), ("/anon_hugepage", False),
                                            ("//anon", True)])
def test_code_that_moved_to_anonymous_pages_keeps_its_names(app, path, attached):
    """A recording that attaches later never sees the file's own mapping of the code."""
    before = [row for row in app.program.mappings() if not attached or " code " not in row]
    record(app.data, [*before, mapping(*code_of(app.program), path, "code")],
           [(app.program.atomic("by_address"), app.address)])
    assert app.names() == NAMED
    assert app.report.access(app.address)["module"] == "app"


def test_generated_code_where_a_library_was_does_not_get_its_names(tmp_path):
    library = build(tmp_path / "library.so", "-O2", "-shared", "-fPIC")
    start, size = code_of(library)
    for mapped, symbol in (size, "by_address"), (size + 4096, None):
        data = record(tmp_path / "perf.data",
                      [*library.mappings(), mapping(start, mapped, "//anon", "code")],
                      [(library.atomic("by_address"), HEAP)])
        assert Report(data).access(HEAP)["symbol"] == symbol


def test_java_without_its_map_says_how_to_get_one(tmp_path):
    code = [mapping(0x10000, 4096, "//anon", "code"), mapping(0x90000, 4096, "/libjvm.so", "code")]
    data = record(tmp_path / "perf.data", code, [(0x10010, HEAP)])
    assert "jcmd 100 Compiler.perfmap" in Report(data, "--symfs", tmp_path).notes
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp/perf-100.map").write_text("0x10000 0x20 void Ring.produce()\n")
    report = Report(data, "--symfs", tmp_path)
    assert report.access(HEAP)["symbol"] == "void Ring.produce()" and "jcmd" not in report.notes


def make_dwarf_large_and_packed(app):
    run("objcopy", "--dump-section", ".debug_str=strings", app.path)
    with open("strings", "ab") as strings:
        strings.write(random.Random(1).randbytes(5 << 20) + bytes(5 << 20))
    run("objcopy", "--update-section", ".debug_str=strings", app.path)
    run("objcopy", "--compress-debug-sections=zlib", app.path)


def test_large_compressed_dwarf_does_not_stay_in_memory(tmp_path, app, monkeypatch):
    def peak_megabytes():
        report = [MEMPROF, "c2c", "report", "--show-all", "--format", "json", "-i", app.data]
        done = run(need("/usr/bin/time"), "-f", "%M", *report)
        assert NAMED[1] in done.stdout
        return int(done.stderr.split()[-1]) / 1024

    make_dwarf_large_and_packed(app)
    unpacked_to_files = peak_megabytes()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    assert peak_megabytes() > unpacked_to_files + 4


@pytest.mark.parametrize("place", [8, 1 << 20], ids=["its size", "its content"])
def test_large_compressed_dwarf_that_is_damaged_is_not_used(app, place):
    make_dwarf_large_and_packed(app)
    app.program.patch(app.program.section(".debug_str")[0] + place, b"damage")
    assert app.names()[0] == "by_address"
    assert "damaged or incomplete" in app.report.notes


def test_without_a_build_id_a_debug_link_goes_by_its_checksum(tmp_path):
    app = Recorded(tmp_path, build(tmp_path / "plain", "-O2", "-Wl,--build-id=none"))
    app.split(tmp_path / "app.debug")
    run("objcopy", "--add-gnu-debuglink=app.debug", app.path)
    assert app.names() == NAMED
    build(tmp_path / "app.debug", "-O1", "-Wl,--build-id=none")
    assert app.names() == (None, None)


def test_a_scrambled_package_leaves_the_symbols(tmp_path):
    run("gcc", "-O2", "-gsplit-dwarf", "-gdwarf-4", "-c", SOURCES / "layout.c")
    app = Recorded(tmp_path, build(tmp_path / "split", source="layout.o"))
    run(need("dwp"), "layout.dwo", "-o", "app.dwp")
    os.remove("layout.dwo")
    package = copy.copy(app.program)
    package.path = tmp_path / "app.dwp"
    chance, whole = random.Random(1), package.path.read_bytes()
    places = [package.section(f".debug_{name}")
              for name in ("cu_index", "str_offsets.dwo", "info.dwo")]
    for _ in range(int(os.environ.get("MEMPROF_SCRAMBLES", 12))):
        package.path.write_bytes(whole)
        for start, size in chance.choices(places, k=4):
            package.patch(start + chance.randrange(size), chance.randbytes(1))
        assert app.names()[0] == "by_address"
