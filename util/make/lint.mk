# `make lint` runs the linters on every file; `make format` applies clang-format.

PACKAGES_lint := clang clang-format clang-tidy shellcheck flake8 mypy libcmocka-dev

project_files = $(sort $(shell find cmd util arch ui tests Documentation .ci -type f \( $1 \)))
C_FILES := $(call project_files,-name '*.[ch]' -o -name '*.cc')
# The benchmarks, tools and support code: all Python but the tests themselves.
PYTHON_PROGRAMS := $(call project_files,-name '*.py' ! -name 'test_*' ! -name conftest.py)

# The compiler's dependency list makes a changed header lint its users again.
$(BUILD)/%.tidy: %.c .clang-tidy | $(AFTER_DEPS)
	$(call say,TIDY,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(SOURCE_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	$(Q)clang-tidy --quiet $< -- $(SOURCE_FLAGS) -fno-caret-diagnostics
	@touch $@

.PHONY: lint format
lint: $(patsubst %.c,$(BUILD)/%.tidy,$(filter %.c,$(C_FILES)))
	@clang-format --dry-run --Werror $(C_FILES)
	shellcheck $(call project_files,-name '*.sh' -o -name '*.bash' -o -name run)
	flake8 cmd util arch ui tests
	mypy --cache-dir $(BUILD)/mypy --ignore-missing-imports $(PYTHON_PROGRAMS)

format:
	@clang-format -i $(C_FILES)
