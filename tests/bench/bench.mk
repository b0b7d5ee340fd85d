# `make bench` runs every comparison with perf, one after the other. It wants idle cores.

PACKAGES_bench := python3-pytest libcmocka-dev linux-perf time
PACKAGES_bench-c2c := $(PACKAGES_bench)
PACKAGES_bench-scale := $(PACKAGES_bench)

.PHONY: bench bench-c2c bench-scale
bench: | $(AFTER_DEPS)
	@for goal in bench-c2c bench-scale $(BENCHMARKS); do $(MAKE) -s $$goal || exit; done

bench-c2c bench-scale: bench-%: all $(BUILD)/tests/tools/simulate
	@MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support $(PYTHON) -B tests/bench/$*.py
