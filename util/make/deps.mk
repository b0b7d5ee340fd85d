# `make deps GOAL...` installs PACKAGES_build and each goal's PACKAGES_<goal>.
# On its own it installs what building and `make check` need.

OTHER_GOALS := $(filter-out deps,$(MAKECMDGOALS))

# An order-only prerequisite for every rule that needs a package, so that -j waits for apt.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

.PHONY: deps
deps:
	@util/make/install-packages.sh \
		$(sort $(foreach goal,build $(or $(OTHER_GOALS),check),$(PACKAGES_$(goal))))
