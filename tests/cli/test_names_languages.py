"""Names in each language, for made-up samples of real binaries."""
import copy
import os
import platform
import random
import re
import shutil

import pytest
from harness import need, run
from program import HEAP, SOURCES, Program, Report, build, record

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="looks for x86 atomics")

CXX_BUILDS = {
    "g++": ("g++", []),
    "g++ LTO": ("g++", ["-flto", "-rdynamic"]),
    "clang++": ("clang++", []),
}


def report_on(folder, program, stores):
    return Report(record(folder / "perf.data", program.mappings(), stores))


def names_at(folder, program, *addresses):
    """For accesses of one byte, by code that says nothing."""
    report = report_on(folder, program, [(0x1000, address, 1) for address in addresses])
    return [report.access(address)["data"] for address in addresses]


def names_through(folder, program, offsets):
    """What each function's atomic instruction is said to access, at an offset in a line."""
    places = {name: HEAP + 4096 * (1 + i) + offset
              for i, (name, offset) in enumerate(offsets.items())}
    report = report_on(folder, program,
                       [(program.atomic(name), address) for name, address in places.items()])
    return [report.access(address)["data"] for address in places.values()]


@pytest.fixture(scope="module", params=CXX_BUILDS)
def cxx(request, tmp_path_factory):
    compiler, flags = CXX_BUILDS[request.param]
    return build(tmp_path_factory.mktemp("cxx") / "app", "-O2", "-std=c++17", "-w", *flags,
                 SOURCES / "languages_queue.cc", source=SOURCES / "languages.cc", compiler=compiler)


def test_a_class_that_another_unit_defines(tmp_path, cxx):
    assert names_at(tmp_path, cxx, cxx.symbols["queue"] + 8) == ["queue.head"]
    assert names_through(tmp_path, cxx, {"by_declared_class": 16}) == ["app::Queue.tail"]


def test_virtual_bases_are_where_the_compiler_put_them(tmp_path, cxx):
    rows = [row.split() for row in run(cxx.path).stdout.splitlines()]
    wanted = [f"{variable}.{member}" for variable, member, _ in rows]
    # The size of the class does not show whether this one went into the padding before it.
    assert wanted.pop() == "in_doubt.last"
    wanted.append(f"in_doubt+{int(rows[-1][2]):#x}")
    addresses = [cxx.symbols[variable] + int(offset) for variable, _, offset in rows]
    assert names_at(tmp_path, cxx, *addresses) == wanted


def test_a_pointer_does_not_say_where_its_virtual_bases_are(tmp_path, cxx):
    line = report_on(tmp_path, cxx, [(cxx.atomic("by_base"), HEAP + 8)]).line(HEAP)
    assert [each["name"] for each in line["members"]][1:] == ["Left.left"]


def test_a_virtual_base_that_is_reached_through_the_vtable(tmp_path, cxx):
    assert names_through(tmp_path, cxx, {"by_virtual_base": 40}) == ["Plain.narrow"]


def test_a_reference_that_leads_to_two_places_names_neither(tmp_path, cxx):
    stores = [(cxx.atomic("by_reference"), HEAP + offset) for offset in (0, 8, 64)]
    report = report_on(tmp_path, cxx, stores)
    assert [report.access(address)["data"].split()[0] for _, address in stores] == \
        ["long", "long", "counter"]


def test_what_a_lambda_captured_has_its_name(tmp_path, cxx):
    bodies = [name for name in cxx.symbols if "run_lambda" in name]
    places = [HEAP + 64 * i + 8 for i in range(len(bodies))]
    report = report_on(tmp_path, cxx, [*zip(map(cxx.atomic, bodies), places)])
    found = {report.access(place)["data"]: report.line(place)["objects"][0] for place in places}
    assert {name: (thing["kind"], thing["name"]) for name, thing in found.items()} == {
        "totals.received": ("stack", "totals"), "ticks": ("stack", "ticks"),
        "given": ("heap", None)}
    assert found["ticks"]["declared_at"] == cxx.srcline("ticks{", "languages.cc")


def test_elements_of_a_vector(tmp_path, cxx):
    assert names_through(tmp_path, cxx, {"by_vector": 8, "across_a_call": 8}) == \
        ["counts[]", "Totals.received"]


def test_a_plain_value_goes_by_the_member_that_points_to_it(tmp_path, cxx):
    assert names_through(tmp_path, cxx, {"by_pointer_member": 8, "by_indexed_member": 8}) == \
        ["*sum", "sums[]"]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_shared_variables_of_a_parallel_region(tmp_path, level):
    source = tmp_path / "region.c"
    source.write_text("""#include <omp.h>
        int main(void) {
            long counts[8] = { 0 };
            #pragma omp parallel
            __atomic_fetch_add(&counts[omp_get_thread_num()], 1, 0);
            return counts[1];
        }""")
    program = build(tmp_path / "region", "-fopenmp", level, source=source)
    report = report_on(tmp_path, program, [(program.atomic("main._omp_fn.0"), HEAP + 8)])
    assert report.access(HEAP + 8)["data"] == "counts[]"
    assert [each["size"] for each in report.line(HEAP)["objects"]] == [8]


@pytest.fixture(scope="module")
def fortran(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fortran")
    return build(folder / "app", "-O2", "-fopenmp", f"-J{folder}",
                 source=SOURCES / "languages.f90", compiler="gfortran")


def test_fortran_arrays_have_their_own_order_and_bounds(tmp_path, fortran):
    grid, cells = fortran.symbols["__tally_MOD_grid"], fortran.symbols["__tally_MOD_cells"]
    block = fortran.symbols["block_"]
    assert names_at(tmp_path, fortran, grid, grid + 8, grid + 40, cells + 40, cells + 16, block,
                    block + 16, fortran.symbols["__tally_MOD_grown"] + 80) == [
        "grid(1,0)", "grid(2,0)", "grid(3,1)", "cells(1)%misses", "cells(0)%weights(-1)", "first",
        "rest(2)", "grown"]
    objects = report_on(tmp_path, fortran, [(0x1000, grid)]).line(grid)["objects"]
    assert "integer(kind=8), dimension(3,0:1) :: grid" in [each["declaration"] for each in objects]


def test_fortran_arrays_whose_bounds_are_known_only_at_run_time(tmp_path, fortran):
    assert names_through(tmp_path, fortran, {
        "by_allocatable_": 8, "by_allocatable_cells_": 8, "by_assumed_shape_": 8,
        "by_explicit_shape_": 8, "MAIN__._omp_fn.0": 8,
    }) == ["grown(:,:)", "type(cell)%misses", "shaped(:,:)", "square(:,:)", "mine(:)"]


def build_go(path, *flags):
    run(need("go"), "build", *flags, "-o", path, SOURCES / "languages.go",
        env={**os.environ, "GOCACHE": str(path.parent / "cache")})
    return Program(path)


@pytest.fixture(scope="module")
def go(tmp_path_factory):
    return build_go(tmp_path_factory.mktemp("go") / "app")


def test_go_structs_hide_the_insides_of_the_library(tmp_path, go):
    fixed = go.symbols["main.fixed"]
    assert names_at(tmp_path, go, fixed + 16, fixed + 64) == \
        ["main.fixed[0].lock", "main.fixed[1].hits"]
    objects = report_on(tmp_path, go, [(0x1000, fixed)]).line(fixed)["objects"]
    assert "var main.fixed [4]main.shard" in [each["declaration"] for each in objects]


def test_go_pointers_slices_and_closures(tmp_path, go):
    assert names_through(tmp_path, go, {
        "main.byPointer": 32, "main.bySlice": 24, "main.bySliceOfNumbers": 8,
        "main.byParameter": 8, "main.main.func1": 8,
    }) == ["main.shard.misses", "main.shard.hits", "counts[]", "slots[]", "ticks"]


def build_rust(path, *flags):
    run(need("rustc"), "-O", "-Awarnings", *flags, SOURCES / "languages.rs", "-o", path)
    return Program(path)


@pytest.fixture(scope="module")
def rust(tmp_path_factory):
    return build_rust(tmp_path_factory.mktemp("rust") / "app", "-g")


def test_the_fields_of_rust_enums(tmp_path, rust):
    offsets = {name: int(at) for name, at in re.findall(r"(\w+) (\d+)", run(rust.path).stdout)}
    state, maybe = rust.symbols["STATE"], rust.symbols["MAYBE"]
    assert names_at(tmp_path, rust, state, state + offsets["done"], state + 24 - offsets["done"],
                    maybe + offsets["misses"]) == [
        "STATE.<tag>", "STATE.Busy.done", "STATE.Busy.started or STATE.Failed.0",
        "MAYBE.Some.misses"]


def test_the_elements_of_a_rust_vector(tmp_path, rust):
    assert names_through(tmp_path, rust, {"by_numbers": 8, "by_structs": 0}) == \
        ["counts[]", "Stats.hits"]


def test_a_stripped_go_program_keeps_its_functions_and_says_what_gives_the_rest(tmp_path, go):
    stripped = copy.copy(go)
    stripped.path = tmp_path / "stripped"
    run("strip", go.path, "-o", stripped.path)
    report = report_on(tmp_path, stripped, [(go.atomic("main.byPointer"), HEAP + 32)])
    assert report.access(HEAP + 32)["symbol"] == "main.byPointer"
    assert "leave -s and -w out of -ldflags" in report.notes


@pytest.mark.parametrize("level", [0, 1])
def test_rust_without_types_names_the_setting_of_cargo(tmp_path, level):
    program = build_rust(tmp_path / "app", f"-Cdebuginfo={level}")
    assert "debug = 2" in report_on(tmp_path, program, [(program.atomic("by_structs"), HEAP)]).notes


def test_scrambled_dwarf_of_each_language_leaves_the_symbols(tmp_path, cxx, fortran):
    chance = random.Random(1)
    for original, function in (cxx, "by_vector"), (fortran, "by_allocatable_"):
        program = copy.copy(original)
        program.path = tmp_path / "scrambled"
        variables = [address for name, address in original.symbols.items()
                     if re.fullmatch(r"__tally\w+|block_|queue|diamond|in\w+", name)]
        stores = [(original.atomic(function), address) for address in [HEAP, *variables]]
        start, size = original.section(".debug_info")
        for _ in range(int(os.environ.get("MEMPROF_SCRAMBLES", 4))):
            shutil.copy(original.path, program.path)
            for _ in range(1 + size // 1000):
                program.patch(start + chance.randrange(size), chance.randbytes(1))
            assert report_on(tmp_path, program, stores).access(HEAP)["symbol"] == function
