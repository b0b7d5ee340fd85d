"""record --heap on live programs, each of which prints who should own its blocks."""
import os
import platform
import re
import shutil
import sys

import pytest
from harness import MEMPROF, ROOT, memprof, need, need_whole_machine, run, tool

SOURCES = ROOT / "tests/heap"


def build(folder, source, *flags, name="program", compiler=None):
    program = folder / name
    compiler = need(compiler or ("c++" if source.endswith(".cc") else "cc"))
    run(compiler, "-g", "-D_GNU_SOURCE", "-pthread", f"-I{ROOT}", SOURCES / source, "-o", program,
        *flags)
    return program


@pytest.fixture(scope="module")
def blocks(tmp_path_factory):
    return build(tmp_path_factory.mktemp("blocks"), "blocks.c", "-O0", "-fno-builtin")


@pytest.fixture
def data(tmp_path):
    return tmp_path / "perf.data"


def record(data, *command, **options):
    return memprof("record", "--source", "soft", "--heap", "-o", data, "--", *command, **options)


def check_owners(data, output, source):
    """Returns the answers, split into words."""
    expected = [line.split() for line in output.splitlines()]
    questions = "".join(" ".join(row[:3]) + "\n" for row in expected)
    answers = [line.split() for line in
               tool("heap_owners", data, input=questions).stdout.splitlines()]
    assert expected
    assert [answer[:3] + answer[4:5] for answer in answers] == [
        ["none"] if kind == "none" else [kind, address, size, f"{source}:{line}"]
        for _, address, _, kind, size, line in expected]
    return answers


def as_malloc(output):
    """Where the operators cannot be replaced, their calls of malloc are seen."""
    return output.replace("new[]", "malloc").replace("new", "malloc")


def test_every_function_gives_its_size_site_and_callers(blocks, data):
    answers = check_owners(data, record(data, blocks, "every").stdout, "blocks.c")
    assert answers[0][5:7] == ["|", "main"] and len(answers[0]) == 8


@pytest.mark.parametrize("what", ["threads", "family"])
def test_threads_fork_exec_and_kill(blocks, data, what):
    check_owners(data, record(data, blocks, what).stdout, "blocks.c")


def test_a_hot_caller_in_the_program_is_no_longer_unwound(blocks, data):
    answers = check_owners(data, record(data, blocks, "hot").stdout, "blocks.c")
    assert int(answers[0][3]) > 1 and int(answers[-1][3]) == 1


def test_a_caller_is_judged_anew_after_an_exec(tmp_path, data):
    program = build(tmp_path, "blocks.c", "-O0", "-fno-builtin", "-no-pie")
    answers = check_owners(data, record(data, program, "hot twice").stdout, "blocks.c")
    assert all(int(answer[3]) > 1 for answer in answers[len(answers) // 2:][:64])


def test_the_layout_of_the_heap_is_unchanged(blocks, data):
    assert record(data, blocks, "layout").stdout == run(blocks, "layout").stdout


def test_a_hot_caller_behind_a_wrapper_ends_the_stack(blocks, data):
    answers = check_owners(data, record(data, blocks, "hot copies").stdout, "blocks.c")
    assert int(answers[0][3]) > 2 and int(answers[-1][3]) == 2


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -fno-omit-frame-pointer"])
def test_cached_rules_give_the_stacks_of_libgcc(tmp_path, flags):
    program = build(tmp_path, "walks.c", ROOT / "util/record/heap/tracker/frames.c", *flags.split())
    results = [line.split() for line in run(program).stdout.splitlines()]
    assert len(results) == 12
    # Where a signal's frame has no unwind table, as on AArch64, the cached walk ends there.
    assert all(result != "DIFFERS" for shape, result in results if shape != "signal")
    if platform.machine() == "x86_64":
        assert {shape for shape, result in results if result == "unusual"} == {"signal"}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return build(tmp_path_factory.mktemp("host"), "plugin_host.c", "-ldl")


def test_rules_are_forgotten_with_their_library(host, tmp_path, data):
    libraries = [build(tmp_path, "reloaded.c", "-O1", "-shared", "-fPIC", "-fno-builtin",
                       f"-DROOM={room}", name=f"{room}.so") for room in (4000, 400)]
    check_owners(data, record(data, host, *libraries).stdout, "reloaded.c")


@pytest.mark.parametrize("own", [True, False], ids=["own new", "library's new"])
@pytest.mark.parametrize("plugin", [True, False], ids=["plug-in", "program"])
def test_operators_behave_as_without_the_tracker(host, tmp_path, data, plugin, own):
    flags = ["-DOWN_NEW"] * own + ["-shared", "-fPIC"] * plugin
    command = [host] * plugin + [build(tmp_path, "operators.cc", *flags)]
    plain = run(*command).stdout
    assert plain.startswith("thrown 1 null 1 handled 2") and ("news 0" not in plain) == own
    assert record(data, *command).stdout == plain


@pytest.mark.parametrize("sanitizer", ["address", "thread", "leak"])
def test_a_sanitizer_works_as_without_the_tracker(tmp_path, data, sanitizer):
    program = build(tmp_path, "sanitized.cc", f"-fsanitize={sanitizer}")
    # Older runtimes cannot start where addresses are very random.
    command = [need("setarch"), "-R", program]
    if run(*command, status=None).returncode:
        pytest.skip("the sanitizer does not run here")
    done = record(data, *command)
    assert done.stdout == "7\n" and "a sanitizer owns its allocator" in done.stderr
    if sanitizer != "thread":
        status = run(*command, "leak", status=None).returncode
        assert status and re.search("#1 .* leak_here",
                                    record(data, *command, "leak", status=status).stderr)


@pytest.mark.parametrize("own", [True, False])
def test_a_malloc_in_the_program_is_told_from_a_stub_for_it(tmp_path, data, own):
    (source := tmp_path / "own.c").write_text(
        "#include <stdlib.h>\nvoid *(*volatile chosen)(size_t);\n"
        "int main(void) { chosen = malloc; return !chosen(1); }\n" + own *
        "void *malloc(size_t size) { return calloc(size, 1); }\n")
    program = build(tmp_path, str(source), "-fno-pie", "-no-pie", "-fno-builtin")
    assert ("its own malloc()" in record(data, program).stderr) == own


def test_a_program_on_musl_is_tracked_without_callers(tmp_path, data):
    program = build(tmp_path, "blocks.c", "-O0", "-fno-builtin", compiler="musl-gcc")
    done = record(data, program, "family")
    assert "built on musl" in done.stderr
    check_owners(data, done.stdout, "blocks.c")


def test_more_threads_than_rings_lose_nothing(blocks, data):
    done = record(data, blocks, "crowd")
    assert "ended early" not in done.stderr
    check_owners(data, done.stdout, "blocks.c")


@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-O2", "-static-libstdc++"]], ids=" ".join)
def test_new_and_containers_lead_to_the_users_line(tmp_path, data, flags):
    output = record(data, build(tmp_path, "containers.cc", "-std=c++17", *flags)).stdout
    if "-static-libstdc++" in flags:
        output = as_malloc(output)
    check_owners(data, output, "containers.cc")


def test_cxx_that_is_loaded_later(tmp_path, data):
    library = build(tmp_path, "containers.cc", "-std=c++17", "-shared", "-fPIC")
    script = f"import ctypes, sys; sys.exit(ctypes.CDLL('{library}').allocate_all())"
    check_owners(data, as_malloc(record(data, sys.executable, "-Sc", script).stdout),
                 "containers.cc")


@pytest.mark.parametrize("level", "02")
def test_rust_leads_to_the_users_line(tmp_path, data, level):
    program = tmp_path / "program"
    run(need("rustc"), "-g", f"-Copt-level={level}", SOURCES / "containers.rs", "-o", program)
    check_owners(data, record(data, program).stdout, "containers.rs")


def test_each_rotated_file_has_its_blocks_and_not_those_long_gone(blocks, tmp_path, data):
    rows = memprof("record", "--source", "soft", "--heap", "--switch-output=1s", "-o", data, "--",
                   blocks, "rounds").stdout.splitlines()
    first, *_, last = sorted(tmp_path.glob("perf.data.2*"))
    check_owners(first, "\n".join(rows[:2]), "blocks.c")
    pid, address, time_ns, *_ = rows[0].split()
    check_owners(last, "\n".join([f"{pid} {address} {time_ns} none 0 0", rows[-1]]), "blocks.c")


def test_a_static_program_gets_a_note(tmp_path, data):
    assert "statically linked" in record(data, build(tmp_path, "blocks.c", "-static")).stderr


def test_a_copy_of_memprof_works_and_leaves_nothing_behind(blocks, tmp_path, data):
    copy, temporary = shutil.copy(MEMPROF, tmp_path), tmp_path / "temporary"
    temporary.mkdir()
    done = run(copy, "record", "--source", "soft", "--heap", "-o", data, "--", blocks, "every",
               env={**os.environ, "TMPDIR": str(temporary)})
    check_owners(data, done.stdout, "blocks.c")
    assert not list(temporary.iterdir())


def test_perf_reads_the_file(blocks, data):
    record(data, blocks, "every")
    assert "MMAP2" in run(need("perf"), "report", "--stats", "-i", data).stdout


def test_a_running_process_cannot_be_tracked(data):
    done = memprof("record", "--heap", "-o", data, "--pid", os.getpid(), status=2)
    assert "--heap needs a command" in done.stderr


@pytest.mark.parametrize("recorder", ["memprof", "perf"])
def test_slab_objects_have_the_owner_that_the_kernel_reported(data, recorder):
    if recorder == "memprof":
        need_whole_machine()
    events = "kmem:kmalloc,kmem:kmem_cache_alloc,kmem:kfree,kmem:kmem_cache_free"
    command = [MEMPROF, "record", "--kmem"] if recorder == "memprof" else [
        need("perf"), "record", "--no-bpf-event", "-BN", "-e", events]
    done = run(*command, "-o", data, "--", "true", status=None)
    if done.returncode:
        assert re.search("kmem|tracing|tracefs|permission", done.stderr, re.I)
        pytest.skip("the kmem tracepoints are not permitted")
    listing = run(need("perf"), "script", "-i", data, "--ns", "-F", "time,event,trace").stdout
    objects = re.findall(r"(\d+)\.(\d{9}): +kmem:km\w*alloc:.* ptr=0x(f\w+).* bytes_req=(\d+)",
                         listing)[:200]
    questions = "".join(f"0 {start} {seconds}{ns}\n" for seconds, ns, start, _ in objects)
    answers = tool("heap_owners", data, input=questions).stdout.splitlines()
    assert objects and [answer.split()[:3] for answer in answers] == [
        ["slab", start, size] for _, _, start, size in objects]


def test_the_program_outlives_a_killed_recorder(blocks, tmp_path, data):
    done = run("sh", "-c", '"$@" | cat', "sh", MEMPROF, "record", "--heap", "-o", data, "--",
               "sh", "-c", f"kill -KILL $PPID; {blocks} threads && echo finished",
               env={**os.environ, "TMPDIR": str(tmp_path)})
    assert done.stdout.endswith("finished\n")
