"""Runs the examples of each command's page and --help, on stand-ins for the files they name."""
import json
import os
import re
import subprocess

import pytest

from harness import MEMPROF, ROOT, commands, memprof, need, run, tool


def page_examples():
    for page in sorted((ROOT / "Documentation").glob("memprof*.md")):
        section = page.read_text().split("## Examples")[1].split("\n## ")[0]
        blocks = re.findall(r"```\w*\n(.*?)```", section, re.S)
        yield pytest.param("".join(blocks).splitlines(), id=page.stem)


def help_examples():
    texts = [memprof(*command.split(), "--help").stdout for command in commands()]
    return pytest.param([text.split("Example:\n")[1].strip() for text in texts], id="help")


def make_stand_ins(folder, line):
    for program in re.findall(r"\./([\w-]+)", line):
        (folder / program).write_text("#!/bin/sh\ni=0; while [ $i -lt 9000 ]; do : $((i+=1)); done")
        (folder / program).chmod(0o755)
    for name in {"perf.data", *re.findall(r"\b[\w-]+\.data\b", line)}:
        kind = ["spe"] if "spe" in name or "inject" in line else ["pebs", "-g", "-p"]
        tool("simulate", kind[0], folder / name, *kind[1:], "--samples", 3000, "--cpus", 4,
             "--binary", MEMPROF)
    for name in re.findall(r"\b([\w-]+\.data)\.zst\b", line):
        run(need("zstd"), "-qf", folder / name)


def harmless(line, own_pid):
    """The same, but brief, and on no process but our own."""
    line = re.sub(r"--pid \d+", f"--pid {own_pid}", line)
    line = re.sub(r"(--duration|sleep) \d+", r"\1 0.1", line)
    line = re.sub(r"--cgroup \S+", f"--pid {own_pid}", line)
    # The stand-in recordings have none of the types that an example could name.
    line = re.sub(r"memprof layout \w+", "memprof layout", line)
    if "--duration" not in line:
        line = line.replace("memprof top ", "memprof top --duration 0.1 ")
    if re.search(r"record .*(-a |-e spe)", line):
        line = line.replace("record ", "record --dry-run ", 1)
    return line.replace("| less", "| cat")


@pytest.mark.live
@pytest.mark.parametrize("lines", [*page_examples(), help_examples()])
def test_examples_run(tmp_path, lines):
    env = {**os.environ, "PATH": f"{MEMPROF.parent}:{os.environ['PATH']}"}
    if not any(source["usable"] for source in machine_sources()):
        pytest.skip("this machine does not let us profile")
    assert lines
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as target:
        for line in lines:
            for program in re.findall(r"\| (jq|perf) ", line):
                need(program)
            make_stand_ins(tmp_path, line)
            done = run("bash", "-o", "pipefail", "-c", harmless(line, target.pid), status=None,
                       cwd=tmp_path, env=env)
            lacks_hardware = "-e spe" in line and "SPE" in done.stderr and done.returncode == 1
            # The stand-in programs are too short to judge.
            statuses = (3, 4) if re.search(r"inconclusive.* -- ", line) else (0, 3)
            assert done.returncode in statuses or lacks_hardware, f"{line}\n{done.stderr}"


def machine_sources():
    return json.loads(memprof("doctor", "--format", "json", status=None).stdout)["sources"]
