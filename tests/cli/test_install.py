"""What `make install` puts on a machine: the program, its man pages and its completion."""
import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, MEMPROF, ROOT, as_user, commands, need, run


def make(*words):
    """Installs what is built, whatever flags that was built with."""
    built = ["-o", "all", "-o", "man"]
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    run("make", "-C", ROOT, f"BUILD={BUILD}", *built, *words, env=env)


@pytest.fixture(name="place")
def fixture_place():
    with tempfile.TemporaryDirectory(prefix="memprof install ") as folder:
        os.chmod(folder, 0o755)
        make("install", f"DESTDIR={folder}", "PREFIX=/opt/m")
        yield Path(folder)


def test_uninstall_removes_every_file(place):
    assert (place / "opt/m/bin/memprof").is_file()
    make("uninstall", f"DESTDIR={place}", "PREFIX=/opt/m")
    assert [path for path in place.rglob("*") if not path.is_dir()] == []


def test_every_command_has_a_man_page(place):
    pages = place / "opt/m/share/man"
    for command in ["", *commands()]:
        text = (pages / "man1" / ("-".join(["memprof", *command.split()]) + ".1")).read_text()
        if text.startswith(".so "):
            text = (pages / text.split()[1]).read_text()
        assert re.search(r"^\.SH\sNAME\n(\.\w+\n)?memprof\S* \\?-", text, re.M), command
        assert "SYNOPSIS" in text and ".md" not in text, command


@pytest.mark.live
def test_an_ordinary_user_can_track_the_heap(place):
    with tempfile.TemporaryDirectory() as folder:
        done = run(place / "opt/m/bin/memprof", "run", "--heap", "--", "sh", "-c",
                   "grep -c memprof-heap /proc/self/maps", status=None, **as_user(Path(folder)))
    if "perf_event_paranoid" in done.stderr and done.returncode:
        pytest.skip("this kernel does not let an ordinary user profile")
    assert done.returncode == 0, done.stderr
    assert int(done.stdout.split()[0]) > 0


def bash_completes(line):
    script = f"""source {ROOT}/cmd/completion/memprof.bash
        COMP_WORDS=(memprof "$@"); COMP_CWORD=$#; _memprof {MEMPROF}; echo "${{COMPREPLY[@]}}" """
    return run("bash", "-c", script, "-", *line.split(" ")).stdout.split()


def zsh_completes(line):
    """Runs the completion function with zsh's display replaced by a listing."""
    script = f"""setopt extendedglob
        _describe() {{ print -l -- ${{(M)${{${{(Pu)2}}%%:*}}:#$PREFIX*}} }}; _files() {{ }}
        complete() {{ source {ROOT}/cmd/completion/memprof.zsh }}
        words=({MEMPROF} "$@"); CURRENT=$#words; PREFIX=$words[-1]; complete"""
    done = subprocess.run([need("zsh"), "-fc", script, "zsh", *line.split(" ")], text=True,
                          capture_output=True, check=True)
    return sorted(done.stdout.split())


@pytest.mark.parametrize("completes", [bash_completes, zsh_completes])
@pytest.mark.parametrize("line, wanted", [
    ("re", ["record", "report"]),
    ("c", ["c2c"]),
    ("l", ["layout", "lock"]),
    ("c2c ", ["diff", "fix", "record", "report", "try"]),
    ("lock ", ["report"]),
    ("c2c report --sh", ["--show-all"]),
    ("record --hea", ["--heap"]),
    ("info -i ", []),
])
def test_completion(completes, line, wanted):
    assert completes(line) == wanted
