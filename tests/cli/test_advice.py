"""From a slow program to its fix: the printed advice is applied, and c2c diff judges the result."""
import json
import os
import re
import shutil

import pytest
from harness import MEMPROF, ROOT, c2c_json, memprof, need, run
from sharing import need_two_cpus


def build(source, program):
    run(need("cc"), "-g", "-O2", "-D_GNU_SOURCE", "-pthread", f"-I{ROOT}", source, "-o", program)
    return program


def on_idle_cpus(*command, **options):
    need_two_cpus()
    for _ in range(4):
        done = run(*command, **options)
        if "the CPUs were busy" not in done.stderr:
            return done
    return pytest.skip("needs two idle CPUs")


def record(program, data):
    on_idle_cpus(MEMPROF, "record", "--source", "soft", "--heap", "-o", data, "--", program)
    return data


def follow(advice, source):
    """Does what the advice says, and knows nothing else about the program."""
    if told := re.search(r"put (alignas\(\d+\)) on (\w+)", advice):
        return re.sub(rf"^\t(\w+ {told[2]};)", rf"\t{told[1]} \1", source, flags=re.M)
    told = re.search(r"at \w+\.c:(\d+) with aligned_alloc\((\d+), its size rounded up", advice)
    rows = source.split("\n")
    row, unit = int(told[1]) - 1, told[2]
    rows[row] = re.sub(r"malloc\((.*)\)",
                       rf"aligned_alloc({unit}, (\1 + {unit} - 1) / {unit} * {unit})", rows[row])
    return "\n".join(rows)


@pytest.mark.parametrize("name, sizes, grown", [
    ("slow_array.c", "16 -> 64", "sizeof(struct stats) == 64"),
    ("slow_members.c", "24 -> 128", "sizeof(struct queue) == 128"),
    ("slow_neighbours.c", "16 -> 64", "sizeof(struct counter) == 16"),
])
def test_the_advice_fixes_it(tmp_path, name, sizes, grown):
    source, program = tmp_path / name, tmp_path / "program"
    before, after = tmp_path / "before.data", tmp_path / "after.data"
    shutil.copy(ROOT / "tests/heap" / name, source)
    line = c2c_json(record(build(source, program), before))["lines"][0]
    assert line["verdict"] == "false-sharing" and sizes in line["advice"]

    source.write_text(follow(line["advice"], source.read_text())
                      + f'_Static_assert({grown}, "the advice gave the size");\n')
    record(build(source, program), after)
    findings = json.loads(memprof("c2c", "diff", "--format", "json", before, after).stdout)
    assert [(finding["change"], finding["before"]["advice"], finding["after"])
            for finding in findings["findings"]] == [("fixed", line["advice"], None)]


def test_a_run_on_one_cpu_is_no_fix(tmp_path):
    program = build(ROOT / "tests/heap/slow_array.c", tmp_path / "program")
    before, after = record(program, tmp_path / "before.data"), tmp_path / "after.data"
    memprof("record", "--source", "soft", "-o", after, "--", need("taskset"), "-c",
            min(os.sched_getaffinity(0)), program)
    done = memprof("c2c", "diff", "--fail-on", "false-sharing", before, after, status=1)
    assert "1 same" in done.stdout and "All threads ran on one CPU" in done.stderr


def test_the_recipes_for_ci(tmp_path):
    """The second build's lines have moved, and so has its data."""
    recipes = re.findall(r"```sh\n(.*?)```", (ROOT / "Documentation/ci.md").read_text(), re.S)
    slow = (ROOT / "tests/heap/slow_array.c").read_text()
    for name, source in ("slow", slow), ("moved", "\n\nchar ballast[4096] = { 1 };\n" + slow), (
            "fixed", slow.replace("\tatomic_long", "\talignas(64) atomic_long")):
        (tmp_path / f"{name}.c").write_text(source)
        build(tmp_path / f"{name}.c", tmp_path / name)

    def status(recipe, change, main="slow"):
        script = recipe.replace("benchmark-main", main).replace("benchmark", change)
        path = f"{MEMPROF.parent}:{os.environ['PATH']}"
        return on_idle_cpus("sh", "-ec", script, cwd=tmp_path, status=None,
                            env={**os.environ, "PATH": path}).returncode

    absolute, exempting, accepting, relative = recipes
    assert status(absolute, "slow") == 3
    assert "worker_stats" in (tmp_path / "report.html").read_text()
    assert status(absolute, "fixed") == 0
    assert status(exempting, "slow") == 0
    assert status(accepting, "slow") == 0
    assert (tmp_path / "accepted.txt").read_text() == "false-sharing:worker_stats\n"
    assert status(relative, "slow", main="fixed") == 3
    assert status(relative, "moved") == 0
