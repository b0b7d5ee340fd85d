# `make check` builds and runs tests/unit/*_test.c (cmocka) and tests/cli/test_*.py (pytest).

PACKAGES_check += libcmocka-dev python3-pytest linux-perf ncurses-term
# Debian's pytest belongs to Debian's interpreter, which need not be the first on PATH.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
TEST_SUPPORT := $(BUILD)/tests/libsupport.a

$(TEST_SUPPORT): $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
	@mkdir -p $(@D)
	$(Q)$(RM) $@ && $(AR) qcs $@ $^

$(UNIT_TESTS) $(TEST_TOOLS): %: %.o $(TEST_SUPPORT) $(LIBRARY) $(STATIC_LIBS)
	$(call say,LINK,$@)
	$(Q)$(LINK) $(TEST_LDFLAGS) -o $@ $^ $(LIBS) -lcmocka

.PHONY: check check-programs
check-programs: all $(UNIT_TESTS) $(TEST_TOOLS)

# One at a time, even under -j: the live tests need idle cores.
check: check-programs
	MEMPROF_BUILD=$(abspath $(BUILD)) MEMPROF_SANITIZE=$(SANITIZE) \
		$(PYTHON) -B -m pytest -q -rsfE tests $(PYTEST_FLAGS)

PACKAGES_coverage = $(PACKAGES_check) gcovr

.PHONY: coverage
coverage: | $(AFTER_DEPS)
	$(MAKE) BUILD=$(BUILD)/coverage CFLAGS='-O1 -g --coverage' check
	gcovr --root . --exclude 'tests/|$(BUILD)/' --gcov-ignore-parse-errors --sort-uncovered \
		--output $(BUILD)/coverage.txt $(BUILD)/coverage
	@tail -n 30 $(BUILD)/coverage.txt
