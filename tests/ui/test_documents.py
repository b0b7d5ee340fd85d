# SPDX-License-Identifier: GPL-2.0-only
"""The summary, the locks and the layouts in the browser."""
from harness import ROOT

RECORDING = ROOT / "tests/formats/thread-times-1.data"


def test_summary_has_a_tab_for_each_report(shell):
    with shell() as terminal:
        terminal.enter(f"memprof summary -fi {RECORDING} --symfs .", "[Summary]",
                       "Main cause: LOCK WAITS", "LLLLLLLL", "q quit")
        terminal.press("Tab", "[Locks]", "Threads slept on 1 lock", "holder")
        terminal.press("3", "[Layout]", "Too few samples fell on any struct")
        terminal.press("q", "ready$")


def test_the_findings_of_a_recording_with_thread_times_have_them_beside(shell):
    with shell() as terminal:
        terminal.enter(f"memprof c2c report -fi {RECORDING}", "[Findings]")
        terminal.press("7", "[Locks]", "Threads slept on 1 lock", "! 1 warning (w)")
        terminal.press("q", "ready$")
