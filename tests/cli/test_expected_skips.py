"""CI notices a test that stopped running."""
import os
import shutil
import sys

import pytest

from harness import ROOT, run

SKIPS = {
    "in a test": "def test():\n    pytest.skip('no frobnicator')",
    "by a mark": "@pytest.mark.skip(reason='no frobnicator')\ndef test():\n    pass",
    "of a module": "pytest.skip('no frobnicator', allow_module_level=True)",
}


@pytest.mark.parametrize("kind", SKIPS)
@pytest.mark.parametrize("listed, passes", [("frobnicator", True), ("# frobnicator\n\nGPU", False)])
def test_a_skip_passes_only_if_it_is_listed(tmp_path, kind, listed, passes):
    shutil.copy(ROOT / "tests/conftest.py", tmp_path)
    (tmp_path / "test_skipped.py").write_text(f"import pytest\n{SKIPS[kind]}\n")
    (tmp_path / "test_other.py").write_text("def test():\n    pass\n")
    (tmp_path / "list").write_text(listed)
    done = run(sys.executable, "-B", "-m", "pytest", cwd=tmp_path, status=None,
               env={**os.environ, "MEMPROF_EXPECTED_SKIPS": "list"})
    assert (done.returncode == 0, "unexpected skip" not in done.stdout) == (passes, passes)
