"""Tries a patch that only adds a comment, and counts the trials that call it faster or slower.

    null_patch.py [TRIALS]      fails if more than one in 20 does
"""
import json
import sys
import tempfile
from pathlib import Path

from harness import ROOT, memprof

PATCH = """--- a/counters.c
+++ b/counters.c
@@ -1,1 +1,2 @@
+/* Nothing changes. */
 {}
"""


def main() -> int:
    trials, wrong = int(sys.argv[1]) if sys.argv[1:] else 20, 0
    source = (ROOT / "tests/fix/counters.c").read_text()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "counters.c").write_text(source)
        Path(folder, "null.patch").write_text(PATCH.format(source.splitlines()[0]))
        for _ in range(trials):
            done = memprof("c2c", "try", "--format", "json", "--patch", "null.patch", "--build",
                           "cc -O2 -g -pthread counters.c -o counters", "--", "./counters",
                           2000000, cwd=folder, timeout=700)
            fix, = json.loads(done.stdout)["fixes"]
            assert fix["pairs"], fix
            wrong += fix["outcome"] != "no-difference"
            print(f"{fix['outcome']:14} {fix['speedup']:.3f}  "
                  f"{fix['low']:.3f} to {fix['high']:.3f}", flush=True)
    print(f"{wrong} of {trials} trials saw a difference")
    return 20 * wrong > trials


if __name__ == "__main__":
    sys.exit(main())
