# SPDX-License-Identifier: GPL-2.0-only
# `make check-aarch64` cross-builds the program and runs its unit tests under qemu-user.
# `make check-aarch64-system` records and judges programs on an emulated arm64 machine.
# The arm64 packages are unpacked below $(BUILD), so the machine's own stay as they are.

CROSS_PACKAGES := gcc-aarch64-linux-gnu libc6-dev-arm64-cross
PACKAGES_check-aarch64 := $(CROSS_PACKAGES) qemu-user
PACKAGES_check-aarch64-system := $(CROSS_PACKAGES) qemu-system-arm cpio python3

SYSROOT := $(abspath $(BUILD))/aarch64-sysroot
CROSS_MAKE = $(MAKE) --no-print-directory BUILD=$(BUILD)/aarch64 AR=aarch64-linux-gnu-ar NO_PARSERS=1 \
	CC='aarch64-linux-gnu-gcc --sysroot=$(SYSROOT)'

.PHONY: check-aarch64 check-aarch64-system aarch64-sysroot
aarch64-sysroot: | $(AFTER_DEPS)
	+$(Q)$(CROSS_MAKE) ROOT=$(SYSROOT) unpack-libraries

check-aarch64: aarch64-sysroot
	+$(Q)$(CROSS_MAKE) EMULATOR='qemu-aarch64 -L $(SYSROOT)' check-emulated

check-aarch64-system: aarch64-sysroot
	+$(Q)$(CROSS_MAKE) ROOT=$(abspath $(BUILD))/aarch64-root check-in-guest

# The rest runs within CROSS_MAKE, where the lists of packages are those for arm64.

LIBRARY_PACKAGES = $(sort $(filter lib%-dev zlib%-dev,$(PACKAGES_build) $(PACKAGES_check)))
GUEST_PACKAGES := linux-image-arm64 busybox-static dash coreutils python3-pytest linux-perf
GUEST_SOURCES := tests/ptrace/disturbed.c $(patsubst %,tests/workloads/sharing/%.c, \
	atomic_counters cheap_writer one_counter plain_counters read_only heap_sums)
# Those of `make check` that record a whole machine come too.
GUEST_TESTS = tests/cross/on_arm_kernel.py \
	'tests/cli/test_record_live.py::test_what_already_runs_has_its_names_and_mappings[-a]' \
	'tests/cli/test_heap.py::test_slab_objects_have_the_owner_that_the_kernel_reported[memprof]'

.PHONY: unpack-libraries check-emulated guest-workloads check-in-guest
unpack-libraries:
	$(Q)tests/cross/make-sysroot.sh arm64 $(ROOT) $(LIBRARY_PACKAGES)

check-emulated: all $(UNIT_TESTS)
	$(Q)$(EMULATOR) $(BUILD)/memprof --version
	$(Q)failed=; for test in $(UNIT_TESTS); do \
		$(EMULATOR) $$test >$$test.log 2>&1 && echo "passed $$test" || \
			{ cat $$test.log; echo "FAILED $$test"; failed=yes; }; \
	done; [ -z "$$failed" ]

guest-workloads:
	@mkdir -p $(BUILD)/workloads
	$(Q)set -e; for source in $(GUEST_SOURCES); do \
		$(CC) -D_GNU_SOURCE -O2 -g -pthread -o $(BUILD)/workloads/$$(basename $$source .c) $$source; \
	done

check-in-guest: all $(BUILD)/demo $(BUILD)/tests/tools/heap_owners guest-workloads
	$(Q)tests/cross/make-sysroot.sh arm64 $(ROOT) $(LIBRARY_PACKAGES) $(GUEST_PACKAGES)
	$(Q)tests/cross/boot.sh $(ROOT) $(abspath $(BUILD)) $(GUEST_TESTS) $(PYTEST_FLAGS)
