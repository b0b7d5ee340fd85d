PACKAGES_check += binutils clang g++ rustc gfortran golang-go llvm time default-jdk-headless dwz libdebuginfod1 libarchive13
ifeq ($(shell uname -m),x86_64)
PACKAGES_check += gcc-aarch64-linux-gnu libc6-dev-arm64-cross
endif

PACKAGES_bench-names := binutils python3-pytest libcmocka-dev
BENCHMARKS += bench-names
.PHONY: bench-names
bench-names: all $(BUILD)/tests/tools/tell_story
	MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support \
		$(PYTHON) -B tests/names/bench_names.py
