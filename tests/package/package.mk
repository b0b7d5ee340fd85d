# Builds memprof afresh from each form in which it is handed out, which takes a few minutes.

PACKAGES_check-packages = python3-pytest git $(PACKAGES_deb)

.PHONY: check-packages
check-packages: all dist
	MEMPROF_BUILD=$(abspath $(BUILD)) MEMPROF_KERNEL_SRC=$(abspath $(KERNEL_TREE)) \
		$(PYTHON) -B -m pytest -q -rsfE tests/package/installed.py
