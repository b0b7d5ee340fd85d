// SPDX-License-Identifier: GPL-2.0-only
#include "util/view/sample_source.h"

#include <stddef.h>

#define LIST_TRAITS(constant, ...) [constant] = { __VA_ARGS__ },

const struct source_traits source_traits[SOURCE_COUNT] = { SAMPLE_SOURCES(LIST_TRAITS, SKIP_COLUMN,
									  SKIP_COLUMN) };
