# SPDX-License-Identifier: GPL-2.0-only
"""What memprof does to the terminal, and with terminals that can do less."""
import os
import re
import signal
import subprocess

import pytest
from harness import MEMPROF

COLOUR = re.compile(r"\x1b\[(?:\d+;)*?(3[0-8])[\d;]*m")
MODES = "alternate_on", "mouse_any_flag", "keypad_cursor_flag", "cursor_flag"
# Run from a script: after a signal, an interactive bash would mend the terminal itself.
WRAPPED = "sh -c 'echo $$ > pid; exec memprof c2c report'"


def modes(terminal):
    return [terminal.ask(mode) for mode in MODES]


@pytest.mark.parametrize("ending", ["q", "SIGINT", "SIGTERM", "SIGHUP", "SIGABRT"])
def test_any_exit_restores_the_terminal(shell, tmp_path, ending):
    (tmp_path / "script").write_text(f"ulimit -c 0; stty -g > before; {WRAPPED}; status=$?\n"
                                     "stty -g > after; echo ended with $status\n")
    with shell() as terminal:
        before = modes(terminal)
        terminal.enter("sh script", "q quit")
        assert modes(terminal) == ["1", "1", "1", "0"]
        if ending == "q":
            terminal.press("q", "ended with 0")
        else:
            os.kill(int((tmp_path / "pid").read_text()), signal.Signals[ending])
            terminal.wait(f"ended with {128 + signal.Signals[ending]}")
        assert modes(terminal) == before
    assert (tmp_path / "after").read_text() == (tmp_path / "before").read_text()


def test_ctrl_z_gives_the_terminal_back_and_fg_resumes(shell):
    with shell() as terminal:
        before = modes(terminal)
        terminal.enter("memprof c2c report", "q quit")
        terminal.press("j", "2/60")
        terminal.press("C-z", "Stopped")
        assert modes(terminal) == before
        terminal.enter("fg", "2/60", "q quit")
        terminal.press("Down", "3/60")
        terminal.click(8, 20, "6/60")


@pytest.mark.parametrize("environment, colours", [
    ({}, {"38"}), ({"TERM": "xterm"}, {"31", "32", "35", "36"}), ({"NO_COLOR": "1"}, set()),
    ({"TERM": "vt100"}, set()), ({"TERM": "xterm-direct"}, {"31", "32", "35", "36"})])
def test_colours_follow_the_terminal(shell, environment, colours):
    with shell(200, 50, **environment) as terminal:
        terminal.enter("memprof c2c report -i hostile.data", "W written", "Evidence", "q quit")
        assert set(COLOUR.findall(terminal.screen(colours=True))) == colours


def test_an_ascii_locale_gets_only_ascii(shell):
    with shell(200, 50, LC_ALL="C") as terminal:
        assert terminal.enter("memprof c2c report -i hostile.data", "105 ?????? ?", "###", ". . .",
                              "q quit").isascii()


@pytest.mark.parametrize("command", ["TERM=dumb memprof c2c report --top 1",
                                     "TERM=no-such-terminal PAGER= memprof c2c report --top 1",
                                     "memprof c2c report --tui --top 1 | cat"])
def test_without_a_capable_terminal_it_prints_text(shell, command):
    with shell(100, 50) as terminal:
        terminal.enter(command + "; echo status $?", "Not shown: 59 more findings", "status 0")


def test_a_piped_recording_leaves_the_keyboard_working(shell):
    with shell() as terminal:
        terminal.enter("cat perf.data | memprof c2c report -i -", "q quit")
        terminal.press("j", "2/60")


def test_text_goes_through_the_pager(shell):
    command = "memprof c2c report --format text --top %s; echo status $?"
    with shell(100, 50, PAGER="sed s/^/paged:/") as terminal:
        terminal.enter(command % 1, "paged:60 findings", "status 0")
        terminal.enter(command % "1 --no-pager", "\n60 findings")
    with shell(100, 50, PAGER="no-such-pager") as terminal:
        terminal.enter(command % 1, "60 findings", "status 0")
    with shell(100, 50, PAGER="head -n 1") as terminal:
        screen = terminal.enter(command % "all --view accesses", "60 findings",
                                lambda screen: re.search("status (0|141)", screen))
        assert "memprof:" not in screen


@pytest.mark.parametrize("form", ["text", "json", "csv", "html"])
def test_a_reader_that_leaves_gets_no_message(recordings, form):
    reader, writer = os.pipe()
    os.close(reader)
    # Python ignores SIGPIPE, and here its child starts out the same.
    done = subprocess.run([MEMPROF, "c2c", "report", "--format", form], cwd=recordings, timeout=60,
                          stdout=writer, stderr=subprocess.PIPE, restore_signals=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


def test_a_slow_pipe_shows_progress_and_ctrl_c_reports_what_has_come(shell, tmp_path):
    (tmp_path / "script").write_text(
        "head -c 300000 perf.data; while head -c 65536 /dev/zero; do sleep 0.02; done\n")
    with shell() as terminal:
        terminal.enter("sh script | memprof c2c report -i -", "Ctrl-C stops")
        terminal.press("C-c", " findings ", "q quit")
