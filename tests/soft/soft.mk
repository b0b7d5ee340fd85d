# The software sampler's demo and measurements. All of them want idle cores.

PACKAGES_check += binutils-aarch64-linux-gnu libc6-arm64-cross
PACKAGES_soft-verdicts := python3-pytest g++ libatomic1
PACKAGES_soft-accuracy := python3-pytest libcmocka-dev xz-utils
PACKAGES_soft-slowdown := python3-pytest xz-utils
PACKAGES_soft-real := python3-pytest xz-utils zstd pigz memcached

# Not CFLAGS: the demo must come out the same in every kind of build.
$(BUILD)/demo: tests/workloads/demo.c | $(AFTER_DEPS)
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) -O2 -g -pthread -o $@ $<

SOFT_MEASUREMENTS := soft-verdicts soft-accuracy soft-slowdown soft-real

.PHONY: demo $(SOFT_MEASUREMENTS)
demo: all $(BUILD)/demo
	$(BUILD)/memprof run -o $(BUILD)/demo.data --format text -- $(BUILD)/demo

soft-accuracy: $(BUILD)/tests/tools/single_step
$(SOFT_MEASUREMENTS): soft-%: all
	@MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support $(PYTHON) -B tests/soft/$*.py $(ARGS)
