# SPDX-License-Identifier: GPL-2.0-only

PACKAGES_check += g++ musl-tools

$(BUILD)/tests/heap/malloc_speed: tests/heap/malloc_speed.c | $(AFTER_DEPS)
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(SOURCE_FLAGS) -O2 -g -pthread -o $@ $<

$(BUILD)/tests/heap/labels: tests/heap/labels.rs | $(AFTER_DEPS)
	$(call say,RUSTC,$<)
	@mkdir -p $(@D)
	$(Q)MAKEFLAGS= rustc -O -g -o $@ $<

BENCHMARKS += bench-heap
PACKAGES_bench-heap := python3 rustc
.PHONY: bench-heap
bench-heap: $(BUILD)/memprof $(BUILD)/tests/heap/malloc_speed $(BUILD)/tests/heap/labels
	$(PYTHON) -B tests/heap/bench_heap.py $^
