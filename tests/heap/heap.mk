# SPDX-License-Identifier: GPL-2.0-only

PACKAGES_check += g++ musl-tools

$(BUILD)/tests/heap/malloc_speed: tests/heap/malloc_speed.c | $(AFTER_DEPS)
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(SOURCE_FLAGS) -O2 -g -o $@ $<

BENCHMARKS += bench-heap
PACKAGES_bench-heap := python3
.PHONY: bench-heap
bench-heap: $(BUILD)/memprof $(BUILD)/tests/heap/malloc_speed
	$(PYTHON) -B tests/heap/bench_heap.py $^
