# `make check-aarch64` cross-builds everything, and runs the unit tests under qemu-user.
# The arm64 libraries are unpacked below $(BUILD), so the machine's own packages stay as they are.

PACKAGES_check-aarch64 := gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
SYSROOT := $(abspath $(BUILD))/aarch64-sysroot
SYSROOT_PACKAGES = $(sort $(filter lib%-dev zlib%-dev,$(PACKAGES_build) $(PACKAGES_check)))

.PHONY: check-aarch64 check-emulated
check-aarch64: | $(AFTER_DEPS)
	$(Q)tests/cross/make-sysroot.sh arm64 $(SYSROOT) $(SYSROOT_PACKAGES)
	$(Q)$(MAKE) --no-print-directory BUILD=$(BUILD)/aarch64 AR=aarch64-linux-gnu-ar \
		CC='aarch64-linux-gnu-gcc --sysroot=$(SYSROOT)' \
		EMULATOR='qemu-aarch64 -L $(SYSROOT)' check-emulated

check-emulated: all $(UNIT_TESTS)
	$(Q)$(EMULATOR) $(BUILD)/memprof --version
	$(Q)failed=; for test in $(UNIT_TESTS); do \
		$(EMULATOR) $$test >$$test.log 2>&1 && echo "passed $$test" || \
			{ cat $$test.log; echo "FAILED $$test"; failed=yes; }; \
	done; [ -z "$$failed" ]
