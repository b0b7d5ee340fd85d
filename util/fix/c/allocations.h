// SPDX-License-Identifier: GPL-2.0-only
/* Keeps C and C++ allocations right for data that must start a cache line. */
#pragma once

#include "util/fix/c/c_index.h"

/* Changes all that allocates the index's grown types. Fails if some of it cannot be followed. */
bool allocations_follow_type(struct c_index *index);

/* Makes the one allocation that is written on @line of an indexed @file take whole lines. */
bool allocations_align_at(struct c_index *index, const struct source_text *file, uint32_t line);
