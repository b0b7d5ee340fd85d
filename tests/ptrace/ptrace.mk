# The software sampler's measurements, for the ptrace sampler. They want idle cores.

PACKAGES_ptrace-slowdown = $(PACKAGES_soft-slowdown)
PACKAGES_ptrace-verdicts = $(PACKAGES_soft-verdicts)

.PHONY: ptrace-slowdown ptrace-verdicts
ptrace-slowdown ptrace-verdicts: ptrace-%: all
	@MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support \
		$(PYTHON) -B tests/soft/$*.py --source ptrace $(ARGS)
