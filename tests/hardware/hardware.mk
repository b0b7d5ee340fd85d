# `make check-hardware` tries the machine's own PMU on the demo program. SOURCE= forces a source.

PACKAGES_check-hardware := python3-pytest linux-perf

.PHONY: check-hardware
check-hardware: all $(BUILD)/demo
	@MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support \
		$(PYTHON) -B tests/hardware/check_hardware.py $(SOURCE)
