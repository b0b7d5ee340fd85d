"""mem report and report, beside perf where that is right."""
import csv
import json
import re
from collections import Counter

import pytest

from harness import ROOT, memprof, need, run
from listings import script_json, simulate


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """Its functions have no aliases, among which perf might choose another name."""
    path = tmp_path_factory.mktemp("mem") / "worker"
    source = "".join(f"int work_{i}(int *p) {{ return *p + {i}; }}\n" for i in range(150))
    run(need("cc"), "-x", "c", "-o", path, "-", input=source + "int main(void) { return 0; }")
    return path


@pytest.fixture(scope="module")
def pebs(program):
    return simulate(program.parent, "pebs", "--binary", program, "--lines", 64, "-p", "-g")


@pytest.fixture(scope="module")
def spe(program):
    return simulate(program.parent, "spe", "--binary", program, "--lines", 64)


@pytest.fixture(scope="module")
def samples(pebs):
    return script_json(pebs)


def report(path, *flags, **options):
    return memprof("mem", "report", "-i", path, *flags, **options)


def events(path, *flags):
    return json.loads(report(path, "--format", "json", *flags).stdout)["events"]


def rows(path, *flags):
    return [row for event in events(path, *flags) for row in event["rows"]]


def count(path, *flags):
    return sum(row["sample"] for row in rows(path, "-s", "cpu", *flags))


def table(text):
    return sorted(line.split() for line in text.splitlines() if re.match(r" +[\d.]+%", line))


def perf_report(path, *flags):
    """Some versions of perf add an empty IPC column to the memory report."""
    text = run(need("perf"), "mem", "report", "-i", path, *flags).stdout
    return re.sub(r",ipc_null$| +- +- *$", "", text, flags=re.M)


@pytest.mark.parametrize("flags", [
    "-s comm,sym,dso", "-s pid,cpu,time --time-quantum 1ms", "-s local_weight,tlb,locked,blocked",
    "-s symbol_daddr,dso_daddr,symbol_iaddr", "-s dcacheline,weight", "-s SYM --percent-limit 1",
    "-s phys_daddr,data_page_size", "-s comm --show-cpu-utilization", "-s pid --tid 101,102",
    "-s pid --tid 101,102 --percentage relative",
])
def test_rows_are_perfs(pebs, flags):
    words = ["--stdio", "-g", "none", *flags.split()]
    ours = table(report(pebs, *words).stdout)
    assert ours and ours == table(perf_report(pebs, *words))


def test_spe_rows_and_totals_are_perfs(spe):
    words = ["--stdio", "--itrace=M", "-s", "sym,local_weight,symbol_daddr,tlb"]
    ours, theirs = report(spe, *words).stdout, perf_report(spe, *words)
    assert table(ours) == table(theirs)
    totals = re.compile(r"^# (?:Samples|Total weight|Sort order).*", re.M)
    assert totals.findall(ours) == totals.findall(theirs) != []


@pytest.mark.parametrize("flags", ["", "-t store", "-p", "--data-page-size"])
def test_default_keys_are_perfs(pebs, flags):
    order = re.compile(r"^# Sort order +: (.*)", re.M)
    words = ["--stdio", "-g", "none", *flags.split()]
    assert order.search(report(pebs, *words).stdout)[1] == \
        order.search(perf_report(pebs, *words))[1]


def test_dump_is_perfs_without_its_faulty_first_line(pebs):
    flags = ["-D", "-x", ",", "-p", "--data-page-size"]
    ours, theirs = report(pebs, *flags).stdout.splitlines(), perf_report(pebs, *flags).splitlines()
    assert len(ours) == 1501 and ours == theirs
    first = report(pebs, "-D").stdout.splitlines()[1].split()
    assert first[:4] == ours[1].split(",")[:4]


def test_cpu_type_and_unresolved_filters_are_honoured(pebs, samples, tmp_path):
    assert count(pebs, "-C", "1-2") == sum(s["cpu"] in (1, 2) for s in samples) > 0
    assert len(report(pebs, "-D", "-q", "-C", "1-2").stdout.splitlines()) == count(pebs, "-C1,2")
    stores = sum(int(s["data_src"], 16) & 4 != 0 for s in samples)
    assert (count(pebs, "-t", "store"), count(pebs, "-t", "load")) == (stores, 1500 - stores)
    assert count(pebs, "-U") == 1500
    assert "No sample passes" in report(simulate(tmp_path, "pebs"), "-U").stderr


def test_filters_combine_and_lists_are_forgiving(program, pebs, samples, tmp_path):
    (first, _), (second, _) = Counter(s["symbol"] for s in samples).most_common(2)
    wanted = sum(s["symbol"] in (first, second) and s["tid"] in (101, 102, 103) for s in samples)
    (tmp_path / "list").write_text(f"{first}\n{second}\n")
    assert count(pebs, "-S", f" {first} , {second},", "--tid", "101 102", "--tid=103,") == wanted
    assert count(pebs, "-S", f"file://{tmp_path}/list", "--tid", "101-103", "--pid", 100,
                 "--dsos", "worker", "--comms", samples[0]["comm"]) == wanted > 0
    assert count(pebs, "--dsos", program) == 1500
    assert count(pebs, "--symbol-filter", first) == sum(first in s["symbol"] for s in samples)


def test_a_name_that_matches_nothing_is_pointed_out(pebs):
    warnings = report(pebs, "--dsos", "wroker", "--pid", "7").stderr
    assert "Did you mean 'worker'?" in warnings and "No sample is from process 7." in warnings


def test_time_slices_cover_each_sample_once(pebs, spe, samples):
    for path in (pebs, spe):
        parts = [count(path, "--time", part) for part in ("25%/1,25%/3", "25%/2", "75%-100%")]
        assert sum(parts) == 1500 and all(parts)
    first, last = (samples[i]["time_ns"] for i in (100, 900))
    seconds = ",".join(f"{ns // 10**9}.{ns % 10**9:09}" for ns in (first, last))
    assert count(pebs, "--time", seconds) == sum(first <= s["time_ns"] <= last for s in samples)


def test_time_needs_times(tmp_path):
    path = simulate(tmp_path, "spe", "--per-thread")
    assert "no sample has a time" in report(path, "--time", "1,2", status=1).stderr


def test_rows_that_several_threads_draw_are_whole_and_in_order(program, tmp_path):
    """JSON works out every cell, where --stdio redraws only those that changed."""
    path = simulate(tmp_path, "pebs", "--binary", program, "--lines", 20000, samples=64000)
    keys = ("--sort", "local_weight,sym,symbol_daddr")
    wanted = [[str(row["sample"]), str(row["local_weight"]), row["symbol"],
               int(row["symbol_daddr"], 16)] for row in rows(path, *keys)]
    text = report(path, *keys, "--stdio", "--jobs", 4).stdout
    drawn = [line.split() for line in text.splitlines() if line and not line.startswith("#")]
    assert len(wanted) > 40000
    assert [[row[1], row[2], row[4], int(row[6], 16)] for row in drawn] == wanted


def test_formats_agree_and_any_number_of_jobs_gives_the_same(pebs):
    keys = ("-s", "mem,sym,symbol_daddr")
    as_csv = list(csv.DictReader(report(pebs, *keys, "--format=csv").stdout.splitlines()))
    assert [(int(r["sample"]), r["symbol"], r["symbol_daddr"]) for r in as_csv] == \
        [(r["sample"], r["symbol"], r["symbol_daddr"]) for r in rows(pebs, *keys)]
    assert as_csv[0]["symbol"] in report(pebs, *keys, "--format", "html").stdout
    assert report(pebs, "--jobs", 1).stdout == memprof("report", "-i", pebs, "--jobs", 5).stdout


def test_callers_add_up_to_their_row(pebs):
    for row in rows(pebs, "-s", "sym", "-g", "--top", 3):
        assert sum(caller["samples"] for caller in row["callers"]) == row["sample"]
    assert "<- " in report(pebs, "-s", "sym", "-g", "--top", 1).stdout


def test_names_stay_text_and_cells_stay_apart(tmp_path):
    path = simulate(tmp_path, "pebs", "--hostile")
    for flags in (["-s", "comm,dso"], ["-D"], ["-s", "comm,dso", "-w", "0,0,9"]):
        assert not re.search(r"[\x00-\x09\x0b-\x1f]", report(path, *flags).stdout)
    lines = report(path, "-q", "-x", " ", "-s", "mem,comm").stdout.splitlines()
    assert {len(line.split(" ")) for line in lines if line} == {4}


@pytest.mark.parametrize("flags, message", [
    ("-s symbl", "did you mean 'symbol'?"), ("-s ,", "the list is empty"),
    ("-s zz", "symbol_daddr"), ("--time 5", "not a list of time ranges"),
    ("-s parent", "does not have perf's key 'parent'"), ("-F latency", "wall time"),
    ("-G", "--inverted: memprof does not have"), ("--header", "memprof info"),
    ("-g folded", "one form of call graph"), ("--percent-limit 101", "not a percentage"),
    ("-D --format json", "only with text"), ("-D -s sym", "no option about the table"),
    ("-t lod", "did you mean 'load'?"), ("--pid x", "not a list of numbers"),
])
def test_wrong_usage_is_named(pebs, flags, message):
    assert message in report(pebs, *flags.split(), status=2).stderr


def test_what_was_not_recorded_is_pointed_out(spe):
    warnings = report(spe, "-g", "--data-page-size").stderr
    assert "no call chains" in warnings and "no data page sizes" in warnings


def test_data_is_named_by_object_type_and_member(tmp_path):
    (tmp_path / "data.c").write_text("""
        struct stats { long hits; char pad[64]; long misses; } table[4000];
        int main(void) {
            for (long i = 0; i < 30000000; i++)
                __sync_fetch_and_add(&table[i % 4000].misses, 1);
        }""")
    run(need("cc"), "-g", "-O1", "-o", tmp_path / "data", tmp_path / "data.c")
    path = tmp_path / "perf.data"
    recorded = memprof("record", "--source", "soft", "-o", path, tmp_path / "data", status=None)
    if recorded.returncode:
        pytest.skip(recorded.stderr)
    first = rows(path, "-t", "store", "-s", "object,type,typeoff,typecln")[0]
    assert [first[key] for key in ("object", "type", "typeoff", "typecln")] == [
        "table", "struct stats", "struct stats +0x48 (misses)", "struct stats: cache-line 1"]


def test_report_reads_a_profile_without_memory_samples(tmp_path):
    path = tmp_path / "perf.data"
    if run(need("perf"), "record", "-N", "-e", "page-faults:u", "-c", 3, "-o", path, "ls",
           status=None).returncode:
        pytest.skip("perf may not record here")
    flags = ["-i", path, "--stdio", "-n", "-s", "comm,dso"]
    assert table(memprof("report", *flags).stdout) == table(run("perf", "report", *flags).stdout)
    assert "no memory samples" in report(path, status=1).stderr


def test_c2c_callers_and_pairs_account_for_the_lines(pebs):
    found = json.loads(memprof("c2c", "report", "-i", pebs, "--format=json", "-g").stdout)
    accesses = [access for line in found["lines"] for access in line["accesses"]]
    assert accesses
    for access in accesses:
        assert sum(c["samples"] for c in access["callers"]) == access["loads"] + access["stores"]
    listed = memprof("c2c", "report", "-i", pebs, "--view", "functions", "--format=csv").stdout
    pairs = list(csv.DictReader(listed.splitlines()))
    assert {pair["writer"] for pair in pairs} == {
        access["symbol"] for line in found["lines"] for access in line["accesses"]
        if line["finding"] and access["stores"]}


def documented_sort_keys():
    page = (ROOT / "Documentation/memprof-mem-report.md").read_text()
    table = page.split("| Key | Groups by |")[1].split("\n\n")[0]
    return re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (.*?) \|", table, re.M)))


def samples_by(path, key):
    text = memprof("mem", "report", "-i", path, "--sort", key, "--format", "csv").stdout
    counts = Counter()
    for row in csv.DictReader(text.splitlines()):
        counts[row[key if key in row else list(row)[-1]]] += int(row["sample"])
    return counts


@pytest.mark.parametrize("key", documented_sort_keys())
def test_every_documented_key_groups_all_samples(pebs, key):
    assert samples_by(pebs, key).total() == samples_by(pebs, "cpu").total() > 0


@pytest.mark.parametrize("key, field", [("cpu", "cpu"), ("comm", "comm"), ("addr", "ip")])
def test_a_key_makes_the_groups_that_the_listing_has(pebs, key, field):
    listed = Counter(sample[field] for sample in script_json(pebs))
    assert sorted(samples_by(pebs, key).values()) == sorted(listed.values())


def nested(text):
    """Each row of a hierarchy as its event's number, the way to it, and its samples."""
    found = []
    for event, part in enumerate(text.split("# Samples:")):
        way = {}
        for samples, name in ((match[1], match[2]) for match in re.finditer(
                r"^ +[\d.]+% +(\d+) +(\S.*?) *$", part, re.M)):
            way = {**way, "symbol": name} if name.startswith("[") else {"cpu": name}
            found.append((event, *way.values(), samples))
    return sorted(found)


def test_hierarchy_nests_as_perfs(pebs):
    """perf 6.1 crashes on `mem report --hierarchy`, and its `report` weighs rows by period."""
    words = ["--stdio", "--hierarchy", "-n", "-g", "none", "-s", "cpu,sym"]
    ours = report(pebs, *words).stdout
    theirs = run(need("perf"), "report", "-i", pebs, "--no-children", *words).stdout
    assert len(nested(ours)) > 100 and nested(ours) == nested(theirs)
    assert re.search(r"CPU / Symbol\n.*\n#\n.*\d  \d{3}\n.*\d     \[\.\] ", ours)


def test_a_hierarchys_levels_are_the_flat_reports_and_limits_cut_no_total(pebs):
    tree, cpus, flat = (events(pebs, *flags.split())[0]["rows"]
                        for flags in ("-H -s cpu,sym --top 2", "-s cpu --top 2", "-s cpu,sym"))
    wanted = []
    for cpu in cpus:
        wanted.append({**cpu, "depth": 0, "symbol": None})
        wanted += [{**row, "depth": 1} for row in flat if row["cpu"] == cpu["cpu"]][:2]
    assert tree == wanted
    large = events(pebs, "-H", "-s", "cpu,sym", "--percent-limit", 5)[0]["rows"]
    assert large[0] == wanted[0] and min(row["overhead"] for row in large) >= 0.05


@pytest.mark.parametrize("flags, message", [
    ("-g", "cannot be used with -g"), ("-F +p99", "cannot add up percentiles"),
    ("-F overhead", "needs a sort key"), ("-D", "takes no option about the table")])
def test_what_a_hierarchy_cannot_show_is_refused(pebs, flags, message):
    assert message in report(pebs, "--hierarchy", *flags.split(), status=2).stderr


def test_each_of_perfs_options_works_or_is_refused_with_the_nearest_way(tmp_path):
    usage = "".join(run(need("perf"), name, "-h", status=None).stderr for name in ("mem", "report"))
    options = set(re.findall(r"^ +(?:-., )?(--[\w-]+)", usage, re.M))
    assert len(options) > 60
    for option in options:
        error = memprof("mem", "report", option, cwd=tmp_path, status=None).stderr
        assert "unknown option" not in error
        assert "does not have" not in error or "--help" not in error, option
