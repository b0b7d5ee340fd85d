# SPDX-License-Identifier: GPL-2.0-only
# `make check-hardware` tries the machine's own PMU on programs with known sharing.
# SOURCE= forces a source.

PACKAGES_check-hardware := python3-pytest linux-perf util-linux

.PHONY: check-hardware
check-hardware: all $(BUILD)/demo
	@MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support \
		$(PYTHON) -B tests/hardware/check_hardware.py $(SOURCE)
