# SPDX-License-Identifier: GPL-2.0-only
BENCHMARKS += bench-mem-report
PACKAGES_bench-mem-report = $(BENCH_TOOLS)

.PHONY: bench-mem-report
bench-mem-report: all $(BUILD)/tests/tools/simulate
	@MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support $(PYTHON) -B tests/bench/mem_report.py
