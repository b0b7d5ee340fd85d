# memprof once more, linked so that its perf events reach a scripted kernel instead of the real one.

FAKE_MEMPROF := $(BUILD)/tests/fake_kernel/memprof
FAKED_CALLS := syscall mmap64 munmap ioctl read close ppoll uname

$(FAKE_MEMPROF): $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/fake_kernel/*.c)) \
		$(filter $(BUILD)/cmd/%,$(OBJECTS)) $(TEST_SUPPORT) $(LIBRARY) $(STATIC_LIBS)
	$(call say,LINK,$@)
	$(Q)$(LINK) $(FAKED_CALLS:%=-Wl,--wrap=%) -o $@ $^ $(LIBS)

check-programs: $(FAKE_MEMPROF)

.PHONY: bench-record
bench-record: $(FAKE_MEMPROF)
	MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support \
		$(PYTHON) -B tests/fake_kernel/bench_drain.py
PACKAGES_bench-record := python3-pytest
BENCHMARKS += bench-record
