"""Runs each cmocka program, so that one command and one count cover all tests."""
import pytest

from harness import BUILD, ROOT, run


@pytest.mark.parametrize("name", sorted(p.stem for p in (ROOT / "tests/unit").glob("*_test.c")))
def test_unit(name):
    assert "[  PASSED  ]" in run(BUILD / "tests/unit" / name, cwd=ROOT).stderr
