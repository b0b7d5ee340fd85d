# SPDX-License-Identifier: GPL-2.0-only
# Distributions build libipt for x86 only. Other hosts read a PT trace, but for its control flow.

# Before `make deps` there may be no compiler to ask.
TARGET_MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)))

ifneq ($(filter x86_64 i%86,$(TARGET_MACHINE)),)
PACKAGES_build += libipt-dev
STANDALONE_SOURCES += arch/x86/pt_query_absent.c
else
STANDALONE_SOURCES += arch/x86/pt_query.c
endif
