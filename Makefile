# SPDX-License-Identifier: GPL-2.0-only
#
#   make deps demo     install what is missing, build, and find false sharing in a bundled program
#   make deps check    the same, then run the tests
#
# Each folder adds its own rules and packages in a *.mk file. Documentation/contributing.md lists
# the targets.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
	-Wundef -Wno-format-nonliteral -Wno-missing-field-initializers $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
	-fno-omit-frame-pointer)
# An empty array has no memory, and its end is then NULL + 0, which C11 leaves undefined.
DIALECT := -std=c11 -fno-delete-null-pointer-checks
# FILE_FLAGS is for the few objects that need more; set it for their .o and .tidy targets.
SOURCE_FLAGS = $(DIALECT) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DMEMPROF_VERSION='"$(VERSION)"' \
	-I. $(WARNINGS) $(CPPFLAGS) $(FILE_FLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(SANITIZERS) $(CFLAGS) -pthread
LINK = $(CC) $(SANITIZERS) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed

# Fragments add to these.
LIBS := -lm
STATIC_LIBS :=
STANDALONE_SOURCES :=
PACKAGES_build := gcc libc6-dev

Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-6s %s\n' '$1' '$2')

.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:
.PHONY: all clean
all: $(BUILD)/memprof

LIBRARY := $(BUILD)/libmemprof.a
include util/make/deps.mk
include $(filter-out util/make/deps.mk,$(wildcard util/*/*.mk util/*/*/*.mk arch/*.mk arch/*/*.mk ui/*.mk))

OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(STANDALONE_SOURCES), \
	$(sort $(shell find cmd util arch ui -name '*.c'))))

$(BUILD)/%.o: %.c | $(AFTER_DEPS)
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) -MMD -MP -c -o $@ $<

$(LIBRARY): $(filter-out %/cmd/main.o,$(OBJECTS))
	$(call say,AR,$@)
	$(Q)$(RM) $@ && $(AR) qcs $@ $^

$(BUILD)/memprof: $(BUILD)/cmd/main.o $(LIBRARY) $(STATIC_LIBS)
	$(call say,LINK,$@)
	$(Q)$(LINK) -o $@ $^ $(LIBS)

clean:
	$(RM) -r $(BUILD)

include tests/tests.mk $(wildcard tests/*/*.mk Documentation/*.mk)
-include $(shell find $(addprefix $(BUILD)/,cmd util arch ui tests) -name '*.d' 2>/dev/null)
