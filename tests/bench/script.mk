# SPDX-License-Identifier: GPL-2.0-only
BENCHMARKS += bench-script
PACKAGES_bench-script = $(BENCH_TOOLS)

.PHONY: bench-script
bench-script: all $(BUILD)/tests/tools/simulate
	@MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support $(PYTHON) -B tests/bench/script.py
