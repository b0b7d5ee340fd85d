"""Records the demo with this machine's PMU, and checks the result against what it does."""
import json
import shutil
import sys

from harness import BUILD, c2c_json, memprof, run

DATA = BUILD / "hardware.data"


def best_source():
    print(memprof("doctor").stdout)
    source = json.loads(memprof("doctor", "--format", "json").stdout)["source"]
    if source in (None, "soft"):
        sys.exit("No hardware source is usable here, so there is nothing to check.")
    return source


def count_samples(program):
    return len(run(program, "script", "-i", DATA, "--itrace=M", "-F", "tid,addr").stdout
               .splitlines())


def checks(source):
    report = c2c_json(DATA)
    summary, first = report["summary"], (report["lines"] or [{}])[0]
    data = " ".join(str(access["data"]) for access in first.get("accesses", []))
    yield f"the file is read as {source}", report["source"] == source
    # The demo's accesses are atomic, and some sources call those writes alone.
    yield (f"it has {summary['loads']} loads and {summary['locked']} locked accesses",
           summary["loads"] + summary["locked"] > 0)
    yield f"it has {summary['stores']} stores", summary["stores"] > 0
    yield "the first line is falsely shared", first.get("verdict") == "false-sharing"
    yield "it is worker_stats, used by two threads", "worker_stats" in data and len(
        first["tids"]) == 2
    if shutil.which("perf") and source != "soft":
        yield "perf finds as many samples", count_samples("perf") == count_samples(
            BUILD / "memprof")


def main():
    source = sys.argv[1] if len(sys.argv) > 1 else best_source()
    done = memprof("record", "--source", source, "-U", "-o", DATA, BUILD / "demo", status=None)
    print(done.stderr)
    if done.returncode:
        sys.exit("The recording failed.")
    results = list(checks(source))
    for claim, holds in results:
        print("ok    " if holds else "FAILED", claim)
    print(f"The recording is {DATA}.")
    sys.exit(not all(holds for _, holds in results))


if __name__ == "__main__":
    main()
