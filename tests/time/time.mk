# What following the threads costs a program. It wants idle cores.

PACKAGES_check += time pahole
PACKAGES_bench-thread-times := python3-pytest
BENCHMARKS += bench-thread-times

.PHONY: bench-thread-times
bench-thread-times: all
	@MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support $(PYTHON) -B \
		tests/time/bench_thread_times.py $(ARGS)
