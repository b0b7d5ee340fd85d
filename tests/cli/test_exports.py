"""pprof, folded stacks and SARIF, beside the JSON of the same report."""
import json
import os
import pty
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from struct import pack, pack_into, unpack_from

import pytest

from harness import MEMPROF, c2c_json, memprof, need, run
from listings import simulate
from perf_file import PerfFile
from program import build, record

SOURCE = """struct stats {
    long hits, misses;
};
_Alignas(64) struct stats stats;
_Alignas(64) long total;
void hit(void) { __atomic_fetch_add(&stats.hits, 1, 0); }
void miss(void) { __atomic_fetch_add(&stats.misses, 1, 0); }
void add(void) { __atomic_fetch_add(&total, 1, 0); }
int main(void) { return 0; }
"""


@pytest.fixture(scope="module")
def chained(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("pebs"), "pebs", "-g", "--binary", MEMPROF, "--cpus", 4,
                    "--planted", 2, "--percent", 50, samples=4000)


def folded(*words):
    text = memprof(*words, "--format", "folded").stdout
    rows = [line.rsplit(" ", 1) for line in text.splitlines()]
    assert len({stack for stack, _ in rows}) == len(rows) > 0
    return {tuple(stack.split(";")): int(count) for stack, count in rows}


def pprof(tmp_path, words, *flags):
    (tmp_path / "p.gz").write_bytes(memprof(*words, "--format", "pprof", text=False).stdout)
    done = run(need("go"), "tool", "pprof", *flags, tmp_path / "p.gz")
    return done.stdout


def pprof_samples(raw):
    """Each sample's values, its functions from the outermost, and its labels."""
    names = dict(re.findall(r"^ +(\d+): 0x0 M=\d+ (\S+)", raw, re.M))
    for values, ids, labels in re.findall(r"^ +([\d ]+): ([\d ]+)\n +(\w+:\[.*)", raw, re.M):
        yield ([int(value) for value in values.split()],
               tuple(names[id] for id in reversed(ids.split())),
               dict(re.findall(r"(\w+):\[(.*?)\](?: |$)", labels)))


def paths_of(node, stack=()):
    stack = (node["symbol"], *stack)
    yield stack, node["samples"] - sum(caller["samples"] for caller in node["callers"])
    for caller in node["callers"]:
        yield from paths_of(caller, stack)


@pytest.mark.parametrize("source", ["pebs", "spe", "ibs", "power", "soft"])
def test_folded_stacks_hold_every_sample_of_the_lines(tmp_path, source):
    path = simulate(tmp_path, source, "--cpus", 4, "--percent", 50, samples=8000)
    lines = c2c_json(path)["lines"]
    assert sum(folded("c2c", "report", "-i", path).values()) == sum(n["samples"] for n in lines)
    assert sum(folded("c2c", "report", "-i", path, "--top", 1).values()) == lines[0]["samples"]


def test_stacks_are_the_paths_of_the_caller_trees(chained, tmp_path):
    expected, got, from_pprof = Counter(), Counter(), Counter()
    for line in c2c_json(chained, "-g")["lines"]:
        for access in line["accesses"]:
            inlined = (access["inlined"],) if access["inlined"] else ()
            root = {**access, "samples": access["loads"] + access["stores"]}
            for stack, count in paths_of(root, inlined):
                expected[stack] += count
    for stack, count in folded("c2c", "report", "-i", chained).items():
        got[stack[:-1]] += count
    for values, stack, labels in pprof_samples(pprof(tmp_path, ["c2c", "report", "-i", chained],
                                                     "-raw")):
        from_pprof[stack] += values[0]
        assert set(labels) == {"data", "cacheline", "verdict", "key"}
    assert got == from_pprof == +expected and max(map(len, got)) > 2


def test_the_memory_report_keeps_its_samples_and_latency(chained, tmp_path):
    words = ["mem", "report", "-i", chained, "--sort", "+mem"]
    events = json.loads(memprof(*words, "--format", "json").stdout)["events"]
    sums = {event["event"]: [0, 0] for event in events}
    for values, _, labels in pprof_samples(pprof(tmp_path, words, "-raw")):
        assert set(labels) == {"event", "mem", "object"}
        sums[labels["event"]] = [a + b for a, b in zip(sums[labels["event"]], values)]
    assert sums == {event["event"]: [event["samples"], event["total_weight"]] for event in events}
    by_event = Counter()
    for stack, count in folded(*words).items():
        by_event[stack[0]] += count
    assert by_event == {event["event"]: event["samples"] for event in events}


@pytest.mark.parametrize("report", ["c2c", "mem"])
def test_a_sample_from_a_window_counts_like_as_many_single_ones(tmp_path, report):
    """Every third sample stands for four ticks in one file, and is there four times in another."""
    file = PerfFile.load(simulate(tmp_path, "soft", "-g", "--binary", MEMPROF, "--cpus", 4,
                                  "--planted", 2, "--percent", 50, samples=4000))
    weighed, repeated = [], []
    for number, item in enumerate(file.records):
        times = 4 if item.type == 9 and number % 3 == 0 else 1
        repeated += [item] * times
        if times > 1:
            period = pack("<Q", times * unpack_from("<Q", item.body, 48)[0])
            item = replace(item, body=item.body[:48] + period + item.body[56:])
        weighed.append(item)
    for name, records in ("weighed", weighed), ("repeated", repeated):
        (tmp_path / name).write_bytes(replace(file, records=records).as_file())
    words = [report, "report", "-i", tmp_path / "weighed"]
    stacks = folded(*words)
    assert stacks == folded(report, "report", "-i", tmp_path / "repeated")
    assert max(map(len, stacks)) > 3
    values = [values for values, _, _ in pprof_samples(pprof(tmp_path, words, "-raw"))]
    assert sum(ticks for _, ticks in values) == sum(stacks.values())
    assert sum(samples for samples, _ in values) < 0.6 * sum(stacks.values())


def test_names_cannot_break_a_format(tmp_path):
    path = simulate(tmp_path, "pebs", "--hostile", "--percent", 50, samples=4000)
    file = PerfFile.load(path)
    for item in file.records:
        if item.type == 3:
            item.body = item.body[:8] + b"a;\n\x1b\xff" + item.body[13:]
    path.write_bytes(file.as_file())
    stacks = folded("report", "-i", path, "--sort", "comm")
    assert all(len(stack) == 3 and stack[2].startswith("a,\\x0a\\x1b\\xff") for stack in stacks)
    assert all(re.fullmatch(r"0x\w+\[.+\]", stack[1]) for stack in stacks)
    assert "\x1b" not in pprof(tmp_path, ["report", "-i", path, "--sort", "comm,dso"], "-raw")
    assert "\x1b" not in memprof("c2c", "report", "-i", path, "--format", "sarif").stdout


def record_two_threads(path, program, pairs):
    """Two threads on two CPUs take turns, each pair of accesses 300 times."""
    record(path, program.mappings(), [access for pair in pairs for access in pair * 300])
    file = PerfFile.load(path)
    for number, item in enumerate(item for item in file.records if item.type == 9):
        item.body = bytearray(item.body)
        pack_into("<I", item.body, 20, 100 + number % 2)
        pack_into("<I", item.body, 40, number % 2)
    path.write_bytes(file.as_file())
    return path


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    (folder / "my src").mkdir(parents=True)
    (folder / "my src/app.c").write_text(SOURCE)
    program = build(tmp_path / "app", "-O2", source=folder / "my src/app.c")
    stats, add = program.symbols["stats"], (program.atomic("add"), program.symbols["total"], 8)
    record_two_threads(tmp_path / "perf.data", program,
                       [[(program.atomic("hit"), stats, 8), (program.atomic("miss"), stats + 8, 8)],
                        [add, add]])
    return folder


def sarif(path, *flags, **options):
    log = json.loads(memprof("c2c", "report", "-i", path, "--format", "sarif", *flags,
                             **options).stdout)
    assert log["version"] == "2.1.0"
    return log["runs"][0]


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def test_a_result_is_at_the_declaration_to_change(project):
    path = project.parent / "perf.data"
    log = sarif(path, cwd=project)
    results = {result["ruleId"]: result for result in log["results"]}
    assert {rule: (result["level"], place(result["locations"][0]))
            for rule, result in results.items()} == {
        "false-sharing": ("warning", ("my%20src/app.c", 1)),
        "true-sharing": ("note", ("my%20src/app.c", 5))}
    related = results["false-sharing"]["relatedLocations"]
    assert [(place(each)[1], each["message"]["text"]) for each in related] == [
        (6, "hit writes stats.hits"), (7, "miss writes stats.misses")]
    assert "alignas(64)" in results["false-sharing"]["message"]["text"]
    assert [list(result["partialFingerprints"].values()) for result in log["results"]] == [
        [line["key"]] for line in c2c_json(path)["lines"]]
    rules = log["tool"]["driver"]["rules"]
    assert all(rules[result["ruleIndex"]]["id"] == rule for rule, result in results.items())
    assert len(sarif(path, "--top", 1)["results"]) == 1


def test_paths_follow_a_project_that_has_moved(project):
    path, moved = project.parent / "perf.data", project.parent / "elsewhere/checkout"
    shutil.copytree(project, moved)
    uri = place(sarif(path, cwd=moved)["results"][0]["locations"][0])[0]
    assert uri == (project / "my src/app.c").as_uri()
    shutil.rmtree(project)
    assert place(sarif(path, cwd=moved)["results"][0]["locations"][0])[0] == "my%20src/app.c"


def test_a_run_that_could_not_see_is_no_success(tmp_path):
    path = simulate(tmp_path, "soft", "--planted", 0, "--percent", 0, samples=10)
    log = sarif(path, "--fail-on", "inconclusive", status=4)
    assert log["results"] == [] and not log["properties"]["conclusive"]
    assert not log["invocations"][0]["executionSuccessful"]
    said = [note["message"]["text"] for note in log["invocations"][0]["toolExecutionNotifications"]]
    assert c2c_json(path)["why_inconclusive"] in said


@pytest.mark.parametrize("words, reason", [
    (["mem", "report", "--format", "sarif"], "c2c report"),
    (["report", "--format", "folded", "-F", "p99"], "no columns"),
    (["report", "--format", "pprof", "--hierarchy"], "no columns")])
def test_what_has_no_meaning_is_refused(chained, words, reason):
    assert reason in memprof(*words, "-i", chained, status=2).stderr


def test_pprof_is_not_sent_to_a_terminal(chained):
    ours, theirs = pty.openpty()
    done = subprocess.run([MEMPROF, "c2c", "report", "-i", chained, "--format", "pprof"],
                          stdout=theirs, stderr=subprocess.PIPE, timeout=60)
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 2 and b"binary" in done.stderr
