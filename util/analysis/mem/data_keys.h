// SPDX-License-Identifier: GPL-2.0-only
/* The sort keys for the memory that was accessed. */
#pragma once

#include "util/analysis/mem/key.h"

mem_labeller label_data_place, label_line_place, label_data_mode;
mem_presenter present_data_symbol; /* for those three */

mem_labeller label_data_module, label_object, label_type, label_type_offset, label_type_line;

/* Whether a symbol can lie in @mapping, which may be NULL. Thread-safe. */
bool mapping_may_hold_symbols(const struct timeline *timeline, const struct mapping *mapping);
