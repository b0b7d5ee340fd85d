"""Names for made-up samples of real binaries, x86-64 and AArch64."""
import platform
import re

import pytest
from harness import run
from program import HEAP, Report, build, mapping, record

ARM = {"tools": "aarch64-linux-gnu-"}
ATOMICS = ["-march=armv8.1-a"]
BUILDS = {
    "gcc -O0": ({}, ["-O0"]),
    "gcc -O2": ({}, ["-O2"]),
    "fixed address": ({}, ["-O2", "-no-pie", "-fno-pie"]),
    "library": ({}, ["-O2", "-shared", "-fPIC"]),
    "DWARF 4, compressed": ({}, ["-O2", "-gdwarf-4", "-gz"]),
    "type units": ({}, ["-O1", "-fdebug-types-section"]),
    "dwo file": ({}, ["-O2", "-gsplit-dwarf"]),
    "clang -O0": ({"compiler": "clang"}, ["-O0"]),
    "clang -O2": ({"compiler": "clang"}, ["-O2"]),
    "TLS descriptors": ({}, ["-O2", "-shared", "-fPIC", "-mtls-dialect=gnu2"]),
    "LTO": ({}, ["-O2", "-flto", "-rdynamic"]),
    "aarch64 library": (ARM, ["-O2", "-shared", "-fPIC", *ATOMICS]),
    "aarch64 -O0": (ARM, ["-O0", *ATOMICS]),
    "aarch64 -O2": (ARM, ["-O2", *ATOMICS]),
}
THROUGH_POINTERS = {
    "by_parameter": (16, "struct stats.errors"),
    "by_global": (8, "struct stats.misses"),
    "by_member": (8, "struct stats.misses"),
    "by_loop": (8, "struct stats.misses"),
    "by_index": (48, "struct table.cells[]"),
    "by_thread": (8, "per_thread.misses"),
    "by_stored_offset": (0, None),
    "by_either": (8, None),
}

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="looks for x86 atomics")


@pytest.mark.parametrize("how", BUILDS)
def test_members_are_named_by_address_and_by_pointer(tmp_path, how):
    options, flags = BUILDS[how]
    program = build(tmp_path / "layout", *flags, **options)
    places = {name: HEAP + 4096 * (1 + i) + offset
              for i, (name, (offset, _)) in enumerate(THROUGH_POINTERS.items())}
    places["by_address"] = program.symbols["all"] + 32
    stores = [(program.atomic(name), address) for name, address in places.items()]
    source = "spe" if "aarch64" in how else "soft"
    report = Report(record(tmp_path / "perf.data", program.mappings(), stores, source))

    wanted = {name: data for name, (_, data) in THROUGH_POINTERS.items()}
    assert {name: report.access(address)["data"] for name, address in places.items()} == \
        {**wanted, "by_address": "all[1].misses"}
    access = report.access(places["by_address"])
    assert (access["symbol"], access["inlined"], access["size"]) == ("by_address", "count", 8)
    assert access["srcline"] == program.srcline("ADD(*counter)")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("names") / "layout", "-O2")


def describe(folder, program, *stores, more=()):
    stores = [(program.atomic(function), *rest) for function, *rest in stores]
    return Report(record(folder / "perf.data", [*program.mappings(), *more], stores))


def test_byte_map_has_holes_bit_fields_and_unions(tmp_path, program):
    start = program.symbols["mixture"]
    line = describe(tmp_path, program, ("by_address", start, 1)).line(start)
    assert [(each["offset"], each["size"], each["name"]) for each in line["members"]
            if each["offset"] < 40] == [
        (0, 1, "mixture.tag"), (1, 1, "mixture.busy"), (1, 1, "mixture.ready"), (2, 2, None),
        (4, 2, "mixture.level"), (6, 2, None), (8, 4, "mixture.value.halves[0]"),
        (8, 8, "mixture.value.wide"), (12, 4, "mixture.value.halves[1]"), (16, 2, "mixture.low"),
        (18, 2, "mixture.high"), (20, 12, "mixture.text[0..11]"), (32, 8, "mixture.next")]
    thing = line["objects"][0]
    assert (thing["kind"], thing["declaration"], thing["declared_at"]) == \
        ("global", "struct mixture mixture", program.srcline("struct mixture mixture"))


@pytest.mark.parametrize("offset, size, name", [
    (8, 8, "mixture.value.wide"),
    (8, 4, "mixture.value.halves[0]"),
    (1, 1, "mixture.ready or mixture.busy"),
    (16, 4, "mixture.low, mixture.high"),
    (23, 1, "mixture.text[3]"),
    (6, 1, "mixture+0x6"),
])
def test_the_size_of_an_access_chooses_among_members(tmp_path, program, offset, size, name):
    address = program.symbols["mixture"] + offset
    report = describe(tmp_path, program, ("by_address", address, size))
    assert report.access(address)["data"] == name


def test_an_access_without_an_instruction_takes_its_size_from_the_member(tmp_path, program):
    address = program.symbols["all"] + 16
    report = Report(record(tmp_path / "perf.data", program.mappings(), [(0x1000, address)]))
    assert [report.access(address)[key] for key in ("size", "size_from", "data")] == \
        [4, "member", "all[0].errors"]


def test_objects_say_how_they_were_found(tmp_path, program):
    report = describe(tmp_path, program, ("by_member", 0x10008), ("by_thread", HEAP + 8),
                      more=[mapping(0x10000, 4096, "/dev/shm/ring", "shared")])
    found = [(each["kind"], each["found_by"]) for address in (0x10000, HEAP)
             for each in report.line(address)["objects"]]
    assert found == [("shared", "the type of a pointer in struct mixture"),
                     ("tls", "its offset from the thread pointer")]


def test_a_type_is_lent_only_to_accesses_of_the_same_time(tmp_path, program):
    typed, untyped = ("by_member", HEAP + 8), ("by_stored_offset", HEAP)
    assert describe(tmp_path, program, typed, untyped, typed).access(HEAP)["data"] == \
        "struct stats.hits"
    assert describe(tmp_path, program, typed, typed, untyped).access(HEAP)["data"] is None


def test_a_pointer_that_cannot_be_aligned_names_nothing(tmp_path, program):
    assert describe(tmp_path, program, ("by_member", HEAP + 13)).line(HEAP)["objects"] == []


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_neighbours_from_other_units_are_typed(tmp_path, compiler):
    (tmp_path / "a.c").write_text("_Alignas(64) struct { short x, y; } first = { 1 };")
    (tmp_path / "b.c").write_text("int second[2] = { 1 };")
    program = build(tmp_path / "units", tmp_path / "a.c", tmp_path / "b.c", compiler=compiler)
    start = program.symbols["first"]
    line = describe(tmp_path, program, ("by_address", start + 2, 2)).line(start)
    assert [each["name"] for each in line["members"]][:4] == \
        ["first.x", "first.y", "second[0]", "second[1]"]


def build_text(folder, text, *flags, **options):
    source = folder / "main.c"
    source.write_text(text + "\nint main(void) { return 0; }\n")
    return build(folder / "main", "-O2", *flags, source=source, **options)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_discarded_thread_local_variable_does_not_name_the_first(tmp_path, compiler):
    program = build_text(tmp_path, """
        __thread struct { long a, b; } before;
        __thread struct { long hits, misses; } kept;
        __thread struct { long c, d; } kept_not;
        void bump(void) { __atomic_fetch_add(&kept.misses, 1, 0); }""",
                         "-fdata-sections", "-Wl,--gc-sections,-u,bump", compiler=compiler)
    assert "before" not in program.symbols
    assert describe(tmp_path, program, ("bump", HEAP + 8)).access(HEAP + 8)["data"] == "kept.misses"


def test_a_static_variable_does_not_lend_its_type_to_a_global_of_its_name(tmp_path):
    (tmp_path / "other.c").write_text("long counts[2] = { 1 };")
    run("gcc", "-c", tmp_path / "other.c", "-o", tmp_path / "other.o")
    program = build_text(tmp_path, """
        static struct { long hits, misses; } counts;
        void bump(void) { __atomic_fetch_add(&counts.hits, 1, 0); }""", tmp_path / "other.o")
    listed = re.search(r"(\w+) D counts", run("nm", program.path).stdout)
    address = program.base + int(listed[1], 16) + 8
    assert describe(tmp_path, program, ("bump", address)).access(address)["data"] == "counts+0x8"


@pytest.mark.parametrize("other, name", [("table", None), ("stats", "struct stats.misses")])
@pytest.mark.parametrize("case", ["case {0}: seen[{0}] = {0}; break;",
                                  "case {0}: seen[{0}] = {0}; object = first; break;"])
def test_the_paths_through_a_jump_table_count(tmp_path, other, name, case):
    cases = "".join(map(case.format, range(1, 8))) + "case 8: break;"
    program = build_text(tmp_path, f"""
        struct stats {{ long hits, misses; }} *volatile first;
        struct table {{ long rows, columns; }};
        struct {other} *volatile second;
        volatile int seen[9];
        void bump(unsigned which) {{
            void *object = second;
            switch (which) {{
            case 0: object = first; break;
            {cases}
            default: __builtin_unreachable();
            }}
            __atomic_fetch_add((long *)object + 1, 1, 0);
        }}""", "-O1")
    assert describe(tmp_path, program, ("bump", HEAP + 8)).access(HEAP + 8)["data"] == name


@pytest.mark.parametrize("version", [2, 5])
def test_bit_fields_lie_in_the_same_bytes_in_old_and_new_dwarf(tmp_path, version):
    program = build_text(tmp_path, "struct { unsigned low : 3, wide : 14, high : 15; } bits;",
                         f"-gdwarf-{version}")
    start = program.symbols["bits"]
    line = Report(record(tmp_path / "perf.data", program.mappings(), [(1, start)])).line(start)
    assert [(each["offset"] - start % 64, each["size"], each["name"]) for each in line["members"]
            if (each["name"] or "").startswith("bits")] == \
        [(0, 1, "bits.low"), (0, 3, "bits.wide"), (2, 2, "bits.high")]
