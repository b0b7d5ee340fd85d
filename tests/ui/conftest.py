# SPDX-License-Identifier: GPL-2.0-only
import pytest
from harness import need, run, tool
from terminal import Terminal

RECORDINGS = {
    "perf.data": ["--cpus", 4, "--planted", 30, "--percent", 60, "-g", "--binary", "program"],
    "hostile.data": ["--cpus", 6, "--planted", 1, "--hostile"],
    "empty.data": ["--planted", 0],
}


@pytest.fixture(scope="session")
def recordings(tmp_path_factory):
    """A folder of simulated recordings. perf.data has 60 lines, with source and callers."""
    folder = tmp_path_factory.mktemp("recordings")
    functions = [f"void step_{n}(long *counter)\n{{\n\t++*counter;\n}}\n" for n in range(200)]
    (folder / "program.c").write_text("".join(functions))
    run(need("gcc"), "-g", "-O1", "-fno-ipa-icf", "-shared", "-fPIC", "-nostdlib",
        "-Wl,--build-id", "-o", "program", "program.c", cwd=folder)
    for name, flags in RECORDINGS.items():
        flags = [folder / flag if flag == "program" else flag for flag in flags]
        tool("simulate", "pebs", folder / name, "--samples", 8000, "--shape", "hot", *flags)
    return folder


@pytest.fixture
def shell(recordings, tmp_path):
    """Opens a terminal in a folder of the test's own, which has the recordings."""
    need("tmux")
    for name in RECORDINGS:
        (tmp_path / name).symlink_to(recordings / name)
    return lambda *size, **environment: Terminal(tmp_path, *size, **environment)
