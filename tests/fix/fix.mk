ifndef NO_PARSERS
# A program looks for the parsers beside itself.
$(BUILD)/tests/tools/patch_sources: | $(BUILD)/tests/tools/$(notdir $(PARSERS))
$(BUILD)/tests/tools/$(notdir $(PARSERS)): $(PARSERS)
	@mkdir -p $(@D)
	$(Q)ln -sf ../../$(@F) $@
endif

# How often `c2c try` sees a difference where there is none. It wants two cores.
PACKAGES_try-null := python3-pytest patch

.PHONY: try-null
try-null: all
	@MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support $(PYTHON) -B tests/fix/null_patch.py $(ARGS)
