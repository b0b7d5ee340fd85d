# SPDX-License-Identifier: GPL-2.0-only
"""The real browser in tmux. Each step names what the screen must come to show."""
import re

import pytest
from harness import c2c_json
from terminal import PROMPT

SIZES = [(80, 24), (200, 50)]
FIRST_SCREEN = "[Findings]", "60 findings", "1/60", "? help  q quit"


def matching(pattern):
    return lambda screen: re.search(pattern, screen, re.M)


def cursor_on(pattern):
    return matching("^> +" + pattern)


def lacking(text):
    return lambda screen: text not in screen


@pytest.mark.parametrize("size", SIZES)
def test_from_the_list_to_the_code(shell, size):
    with shell(*size) as terminal:
        terminal.enter("memprof c2c report", *FIRST_SCREEN,
                       cursor_on(r"1 .*SHARING.*[█-▏].* step_\d"))
        terminal.type("/false\n", "/false  1/30", lacking("TRUE"), "q quit")
        terminal.press("Enter", "FALSE SHARING", "Fix: ", "? help  q back", cursor_on("bytes"),
                       matching(r"100 app +W[^·]+·"), matching(r"101 app +[· ]+W"))
        terminal.press("n", "CPUs: 0-3", "Nodes: 0-1")
        terminal.press("Enter", "program.c", cursor_on(r"\d+ +\d+ ▸"), "++*counter;")
        terminal.press("a", "Instructions: ", lacking("Source: "))
        terminal.press("c", "Callers", cursor_on(r"\S+% +▾ step_"))
        terminal.press("Enter", cursor_on(r"\S+% +▸ step_"))
        terminal.press("q End", "Latency: median", "Evidence: ")
        terminal.press("Escape", "/false  1/30")
        terminal.press("Escape", *FIRST_SCREEN)
        terminal.press("d", "Finding #1 of 60")
        terminal.press("Q", lambda screen: screen.count(PROMPT) == 2)
        terminal.enter("echo status $?", "status 0")


@pytest.mark.parametrize("size", SIZES)
def test_the_further_views(shell, size):
    with shell(*size) as terminal:
        terminal.enter("memprof c2c report", *FIRST_SCREEN)
        terminal.press("Tab", "[Functions]", cursor_on(r"\d+ +step_\d+ +step_\d+"))
        terminal.press("Enter", "Writer: step_", cursor_on(r"#\d+"), "q back")
        terminal.press("Enter", "Finding #")
        terminal.press("Tab", "[Matrix]", matching(r"thread +100 +101 +102 +103$"),
                       matching(r"^ +100 +·( +[\d.]+%){3}$"))
        terminal.press("n", matching(r"CPU +0 +1 +2 +3$"))
        terminal.press("n", matching(r"node +0 +1$"))
        terminal.press("Tab", "[Timeline]", "███", cursor_on("#1 "))
        terminal.press("j Enter", "Finding #2 of 60")
        terminal.press("Tab", "[Counters]", "Load HITM", "Address")
        terminal.press("Right " * 20, "Load DRAM", lacking("more ▸"))
        terminal.press("BTab", "[Timeline]", "Finding #2 of 60")
        terminal.press("1 ?", "Help", "only the rows that contain")
        terminal.press("G", "padding cannot help")


@pytest.mark.parametrize("size", SIZES)
def test_the_memory_report_zooms_and_has_a_histogram(shell, size):
    with shell(*size) as terminal:
        first = terminal.enter("memprof mem report", matching(r"^\d+ samples "), "q quit")
        samples = re.search(r"^\d+ samples ", first, re.M)[0]
        for key, zoom in zip("tdfl", ["thread", "program", "step_", "level"]):
            terminal.press(key, matching(r"^\d+ samples in .*" + zoom), "q back")
            terminal.press("Escape", samples, "q quit")
        terminal.press("H", "Latency: median", matching(r"\d+-\d+ +\d+ +\S+% █"), "q back")
        terminal.press("q Enter", "One row in full", "Callers")
        terminal.press("q >", "Samples▼")
        terminal.press("Tab", matching(r"\[.*stores.*\]"))


def test_moving_and_sorting(shell, recordings):
    lines = c2c_json(recordings / "perf.data")["lines"]
    rarest = min(range(60), key=lambda rank: lines[rank]["share"]) + 1
    with shell() as terminal:
        terminal.enter("memprof c2c report", *FIRST_SCREEN)
        for keys, rank in [("Down j", 3), ("k", 2), ("NPage", 22), ("G", 60), ("PPage Up", 39),
                           ("g", 1), ("End", 60), ("Home C-Left", 1)]:
            terminal.press(keys, cursor_on(f"{rank} "), f" {rank}/60")
        terminal.press("Right " * 9, "Address", lacking("more ▸"))
        terminal.press("Left " * 9, "Verdict", lacking("Address"), "more ▸")
        terminal.press("r", "#▼", cursor_on("60 "))
        terminal.press(">", "Verdict▲", cursor_on(r"\d+ +FALSE"))
        terminal.press("> r", "Share▲", cursor_on(f"{rarest} "))
        terminal.type("/nothing", "No row matches", "0/0")
        terminal.press("BSpace " * 7, "1/60")


def test_the_mouse(shell):
    with shell() as terminal:
        rows = terminal.enter("memprof c2c report", *FIRST_SCREEN).splitlines()
        terminal.click(5, 20, cursor_on("3 "))
        terminal.click(5, 20, "Finding #3 of 60", "q back")
        terminal.press("q", "3/60")
        terminal.click(5, 20, cursor_on("6 "), button=65)
        terminal.click(5, 20, cursor_on("3 "), button=64)
        terminal.click(2, rows[2].index("Verdict"), "Verdict▲")
        terminal.click(0, rows[0].index("Matrix"), "[Matrix]")
        terminal.press("1", "[Findings]")
        terminal.click(23, rows[23].index("help"), "Help")


def test_saving_keeps_the_filter_and_overwrites_nothing(shell, tmp_path):
    (tmp_path / "memprof-view-1.txt").write_text("mine")
    with shell() as terminal:
        terminal.enter("memprof c2c report", *FIRST_SCREEN)
        terminal.type("/true\nP", "Saved to memprof-view-2.txt")
        terminal.press("Enter P", "Saved to memprof-view-3.txt")
    saved = [(tmp_path / f"memprof-view-{n}.txt").read_text() for n in (1, 2, 3)]
    assert saved[0] == "mine"
    assert saved[1].count("TRUE SHARING") == 30 and "FALSE" not in saved[1]
    assert "same bytes" in saved[2] and "Evidence: " in saved[2]


def test_it_follows_a_resize(shell):
    with shell() as terminal:
        terminal.enter("memprof c2c report", *FIRST_SCREEN, lacking("Address"), lacking("Fix: "))
        terminal.resize(200, 50)
        terminal.wait("Address", "Fix: ", lambda screen: "q quit" in screen.splitlines()[49])
        terminal.resize(20, 4)
        terminal.wait("Too small")
        terminal.press("j", "Too small")
        terminal.resize(80, 24)
        terminal.wait("2/60", lacking("Address"), "q quit")


def test_an_empty_report_says_why_in_every_view(shell, recordings):
    reason = c2c_json(recordings / "empty.data")["why_empty"][:40]
    with shell() as terminal:
        terminal.enter("memprof c2c report -i empty.data", "No contended cache lines", reason)
        terminal.press("Enter > G Right Tab", "No pair of functions")
        terminal.press("Tab", "No contention can be traced")
        terminal.press("Tab Enter Tab", "[Counters]", reason)


def test_hostile_names_stay_text_and_wide_ones_line_up(shell):
    with shell(200, 50) as terminal:
        title = terminal.ask("pane_title")
        terminal.enter("memprof c2c report -i hostile.data", "q quit")
        terminal.type("/false\n\n", "Finding #", r"100 \x1b[2J\x1b]0;x\x07 W", r"a\x0ab\x09c\x0d",
                      r"\xff\xc0", "105 日本語 é            ·", "102 =1+1,\"a\"            ·")
        terminal.press("w", r"\x1b[31m")
        assert terminal.ask("pane_title") == title


def test_warnings_are_flagged_and_one_key_away(shell, recordings, tmp_path):
    (tmp_path / "cut.data").write_bytes((recordings / "perf.data").read_bytes()[:300000])
    warning = c2c_json(tmp_path / "cut.data")["warnings"][0].replace(f"{tmp_path}/", "")
    with shell() as terminal:
        terminal.enter("memprof c2c report -i cut.data", matching(r"! \d warnings? \(w\)"))
        terminal.press("w", "Warning: " + warning[:30])
