# `make bench` runs every benchmark, one after the other. It wants idle cores.

BENCH_TOOLS := python3-pytest libcmocka-dev linux-perf time
PACKAGES_bench = $(BENCH_TOOLS) $(foreach goal,$(BENCHMARKS),$(PACKAGES_$(goal)))
PACKAGES_bench-c2c := $(BENCH_TOOLS)
PACKAGES_bench-scale := $(BENCH_TOOLS)

.PHONY: bench bench-c2c bench-scale
bench: | $(AFTER_DEPS)
	@$(MAKE) -s -j1 --keep-going bench-c2c bench-scale $(BENCHMARKS)

bench-c2c bench-scale: bench-%: all $(BUILD)/tests/tools/simulate
	@MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support $(PYTHON) -B tests/bench/$*.py
