"""Runs each cmocka program, so that one command and one count cover all tests."""
import re

import pytest

from harness import BUILD, ROOT, run


@pytest.mark.parametrize("name", sorted(p.stem for p in (ROOT / "tests/unit").glob("*_test.c")))
def test_unit(name):
    summary = run(BUILD / "tests/unit" / name, cwd=ROOT).stderr
    assert "[  PASSED  ]" in summary
    if skipped := re.findall(r"^\[  SKIPPED \] (\w+)$", summary, re.M):
        pytest.skip(f"the rest of {name} passed, but it skipped {', '.join(skipped)}")
