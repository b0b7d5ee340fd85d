# SPDX-License-Identifier: GPL-2.0-only
#   make fuzz                              every target for FUZZ_SECONDS, under ASan and UBSan
#   make fuzz FUZZERS=pt FUZZ_SECONDS=60   one of them
#   make fuzz-seeds                        builds them, and runs each seed once
# Corpora grow in build/fuzz/corpus; an input that fails is kept in build/fuzz.

PACKAGES_fuzz := clang libclang-rt-dev libcmocka-dev python3-pytest
PACKAGES_fuzz-seeds := $(PACKAGES_fuzz)
FUZZERS ?= $(patsubst tests/fuzz/%_fuzzer.c,%,$(wildcard tests/fuzz/*_fuzzer.c))
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_BUILD := $(BUILD)/fuzz

$(BUILD)/tests/fuzz/%_fuzzer: $(BUILD)/tests/fuzz/%_fuzzer.o $(BUILD)/tests/fuzz/fuzz.o \
		$(TEST_SUPPORT) $(LIBRARY) $(STATIC_LIBS)
	$(call say,LINK,$@)
	$(Q)$(LINK) -fsanitize=fuzzer -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBS)

$(BUILD)/tests/fuzz/file_fuzzer $(BUILD)/tests/fuzz/event_fuzzer: \
	$(filter-out %/main.o,$(filter $(BUILD)/cmd/%,$(OBJECTS)))

.PHONY: fuzz fuzz-seeds fuzz-programs $(FUZZERS:%=fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%)

fuzz-seeds: FUZZ_FLAGS := -runs=0
fuzz-seeds: fuzz

fuzz-programs: $(BUILD)/tests/tools/simulate $(BUILD)/tests/tools/simulate_trace
	$(Q)$(MAKE) BUILD=$(FUZZ_BUILD) CC='$(FUZZ_CC)' CFLAGS='-O1 -g' \
		SANITIZE=address,undefined,fuzzer-no-link $(FUZZERS:%=$(FUZZ_BUILD)/tests/fuzz/%_fuzzer)
	$(Q)MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support \
		$(PYTHON) -B tests/fuzz/seed.py $(FUZZ_BUILD)

$(FUZZERS:%=fuzz-%): fuzz-%: fuzz-programs
	SYSFS_PATH=$(FUZZ_BUILD)/sys PROCFS_PATH=$(FUZZ_BUILD)/proc \
	$(FUZZ_BUILD)/tests/fuzz/$*_fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=25 \
		-close_fd_mask=3 -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$*- \
		$(FUZZ_FLAGS) $(FUZZ_BUILD)/corpus/$*
