"""With MEMPROF_EXPECTED_SKIPS, a skip fails unless that file lists its reason.

A test that is skipped because a package went missing would otherwise pass for ever.
"""
import os
from pathlib import Path

import pytest


def expected_reasons():
    lines = Path(os.environ["MEMPROF_EXPECTED_SKIPS"]).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def fail_if_unexpected(report):
    if not report.skipped or hasattr(report, "wasxfail"):
        return
    reason = report.longrepr[2]
    if os.environ.get("MEMPROF_EXPECTED_SKIPS") and not any(
            expected in reason for expected in expected_reasons()):
        report.outcome = "failed"
        report.longrepr = f"unexpected skip: {reason}"


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    fail_if_unexpected((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    fail_if_unexpected((yield).get_result())
