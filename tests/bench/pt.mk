# SPDX-License-Identifier: GPL-2.0-only
BENCHMARKS += bench-pt
PACKAGES_bench-pt = $(BENCH_TOOLS) libipt2

.PHONY: bench-pt
bench-pt: all $(BUILD)/tests/tools/log_steps
	@MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support $(PYTHON) -B tests/bench/pt.py
