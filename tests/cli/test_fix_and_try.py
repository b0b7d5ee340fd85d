"""c2c fix and c2c try, from the command line. tests/cli/test_patches.py has the kinds of source."""
import json
import os
import re
import shutil
import signal
import subprocess
import time

import pytest
from harness import MEMPROF, ROOT, c2c_json, memprof, need, run
from sharing import need_two_cpus
from terminal import Terminal

pytestmark = pytest.mark.live
BUILD = "cc -O2 -g -pthread -Wall -Wextra -Werror counters.c -o counters"
# A short run may be over before the scheduler has given its threads a CPU each.
ROUNDS = (30_000_000, 150_000_000, 600_000_000)


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in folder.rglob("*")}


@pytest.fixture(name="project")
def project_folder(tmp_path, monkeypatch):
    """The current folder. The test must leave nothing among the temporary files."""
    need("patch")
    for name in "project", "tmp":
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    yield tmp_path / "project"
    assert not list((tmp_path / "tmp").iterdir())


def recorded(project):
    need_two_cpus()
    shutil.copy(ROOT / "tests/fix/counters.c", project)
    run("sh", "-c", BUILD)
    for rounds in ROUNDS:
        memprof("c2c", "record", "--heap", "--", "./counters", rounds)
        report = c2c_json("perf.data")
        if report["lines"] or report["conclusive"]:
            break
    return report["lines"]


def test_the_patch_ends_the_false_sharing(project):
    line, = recorded(project)
    before = contents(project)
    done = memprof("c2c", "fix")
    assert contents(project) == before
    assert line["advice"] in " ".join(done.stderr.split()) and "ABI" in done.stderr
    run("patch", "-p1", input=done.stdout)
    again = memprof("c2c", "fix")
    assert not again.stdout and "counters.c has changed since" in again.stderr
    run("sh", "-c", BUILD)
    assert memprof("c2c", "record", "--", "./counters", ROUNDS[0]).stdout == "60000000\n"
    assert c2c_json("perf.data")["lines"] == []
    assert memprof("c2c", "fix").stdout == ""
    assert "no finding 2" in memprof("c2c", "fix", "--finding", 2, status=2).stderr


def test_the_page_shows_the_patch_or_why_there_is_none(project, tmp_path):
    recorded(project)
    page = memprof("c2c", "report", "--format", "html").stdout
    assert "<ins>+\talignas(64) long value;</ins>" in page and "&#60;stdalign.h" in page
    page = memprof("c2c", "report", "--format", "html", "-i", project / "perf.data",
                   cwd=tmp_path / "tmp").stdout
    assert "No patch: " in page and "outside the current folder" in page


def test_the_browser_shows_the_patch(project):
    need("tmux")
    recorded(project)
    with Terminal(project, 100, 50) as terminal:
        terminal.enter("memprof c2c report", "FALSE SHARING")
        terminal.press("Enter", "p patch")
        terminal.press("p", "The patch for finding #1", "+       alignas(64) long value;")


def test_without_the_parsers_only_a_patch_fails(project, tmp_path):
    recorded(project)
    alone = shutil.copy(MEMPROF, tmp_path)
    assert "Fix: " in run(alone, "c2c", "report").stdout
    assert "cannot load the source parsers" in run(alone, "c2c", "fix", status=1).stderr


def test_try_patches_a_copy(project):
    need_two_cpus()
    shutil.copy(ROOT / "tests/fix/counters.c", project)
    before = contents(project)
    for rounds in ROUNDS:
        done = memprof("c2c", "try", "--format", "json", "--pairs", 4, "--build", BUILD, "--",
                       "./counters", rounds)
        fixes = json.loads(done.stdout)["fixes"]
        if any(fix["still_contended"] is not None for fix in fixes):
            break
    fix, = fixes
    assert (fix["finding"], fix["pairs"], fix["still_contended"]) == (1, 4, False)
    assert fix["low"] <= fix["speedup"] <= fix["high"] and "+++ b/counters.c" in fix["patch"]
    assert contents(project) == before and "Timing" in done.stderr


def try_script(project, old, new, *options, build="cp source program", status=0):
    """Tries a patch that turns one line of shell into another."""
    (project / "source").write_text(f"{old}\n")
    (project / "my.patch").write_text(f"--- a/source\n+++ b/source\n@@ -1 +1 @@\n-{old}\n+{new}\n")
    return memprof("c2c", "try", "--patch", "my.patch", "--build", build, *options, "--", "sh",
                   "program", status=status)


def tried(*words, **options):
    fix, = json.loads(try_script(*words, "--format", "json", **options).stdout)["fixes"]
    return fix


@pytest.mark.parametrize("new, options, outcome, speedup", [
    ("500", [], "faster", 4), ("500", ["--higher-is-better"], "slower", 0.25),
    ("2,000.0", [], "no-difference", 1)])
def test_a_metric(project, new, options, outcome, speedup):
    fix = tried(project, "echo took 1 ms; echo took 2000 ms", f"echo took {new} ms >&2",
                "--metric", "took ([0-9.,]+) ms", *options)
    assert (fix["outcome"], fix["speedup"], fix["pairs"]) == (outcome, pytest.approx(speedup), 12)


def test_the_sides_take_turns_to_go_first(project, tmp_path):
    log = tmp_path / "order"
    tried(project, f"printf o >> {log}", f"printf n >> {log}", "--pairs", 4)
    # First each side runs untimed, and the new one is recorded, twice if that is too short.
    assert re.fullmatch("o" "n{2,3}" "on" "no" "on" "no", log.read_text())


def test_the_text_has_the_gain_and_its_interval(project):
    text = try_script(project, "echo 6", "echo 2", "--metric", "[0-9]+").stdout
    assert text.startswith("FASTER   speedup 3.00x   (3.00x to 3.00x, with 99% confidence)")


def test_failures_with_the_patch_show_their_output(project):
    fix = tried(project, "true", "printf 'oh \\033[2J no'; exit 7")
    assert (fix["outcome"], fix["speedup"], fix["output"]) == ("run-failed", None, "oh \033[2J no")
    assert "status 7" in fix["failure"]
    assert "\033" not in try_script(project, "true", "printf 'oh \\033[2J no'; exit 7").stdout
    fix = tried(project, "true", "broken", build="! grep broken source && cp source program")
    assert (fix["outcome"], fix["output"]) == ("build-failed", "broken\n")


@pytest.mark.parametrize("old, build, options, message", [
    ("true", "echo no compiler; false", [], "no compiler\n.*the build failed"),
    ("echo no input; exit 3", "cp source program", [], "no input\n.*status 3"),
    ("echo 1,5", "cp source program", ["--metric", ".+"], "'1,5', which is no number"),
    ("echo fast", "cp source program", ["--metric", "[0-9]+"], "matches nothing"),
    ("sleep 60", "cp source program", ["--budget", "1"], "budget ran out")])
def test_failures_without_the_patch_end_it(project, old, build, options, message):
    done = try_script(project, old, "true", *options, build=build, status=1)
    assert re.search(message, done.stderr) and not done.stdout


def test_a_patched_program_that_hangs_uses_up_the_budget(project):
    assert tried(project, "true", "sleep 60", "--budget", "3")["outcome"] == "out-of-time"


def test_nothing_leads_back_into_the_folder(project):
    (project / "data").mkdir()
    (project / "link").symlink_to(project / "data")
    (project.parent / "outside").write_text("true\n")
    (project / "far").symlink_to("../outside")
    (project / "configured").mkdir()
    (project / "configured/CMakeCache.txt").write_text(f"CMAKE_HOME_DIRECTORY:INTERNAL={project}")
    (project / "old.h").touch()
    os.utime(project / "old.h", (1, 1))
    build = ("touch link/made && test ! -e configured && test old.h -nt far && cp far program && "
             "mkdir -p locked/in && chmod 0 locked")
    assert tried(project, "true", ":", "--pairs", 4, build=build)["pairs"] == 4
    assert not list((project / "data").iterdir())
    done = try_script(project, "true", ":", build=f"make -C {project}", status=2)
    assert "relative" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_command_and_removes_the_copies(project, tmp_path, number):
    mark = tmp_path / "pid"
    with subprocess.Popen([MEMPROF, "c2c", "try", "--build", "true", "--", "sh", "-c",
                           f"sleep 60 & echo $! > {mark}; wait"], cwd=project,
                          stderr=subprocess.DEVNULL,
                          preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as trial:
        while trial.poll() is None and not (mark.exists() and mark.read_text()):
            time.sleep(0.01)
        trial.send_signal(number)
        assert trial.wait(30) == -number
    status = f"/proc/{mark.read_text().strip()}/status"
    assert "sleeping" not in run("cat", status, status=None).stdout


@pytest.mark.parametrize("words, message", [
    (["--", "true"], "--build"), (["--build", "true"], "--build"),
    (["--build", "true", "--pairs", "3", "--", "true"], "at least 4"),
    (["--build", "true", "--metric", "(", "--", "true"], "regular expression"),
    (["--build", "true", "--higher-is-better", "--", "true"], "--metric")])
def test_wrong_usage(project, words, message):
    assert message in memprof("c2c", "try", *words, cwd=project, status=2).stderr
