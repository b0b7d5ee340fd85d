// SPDX-License-Identifier: GPL-2.0-only
/* Parsers for the records of mappings and tasks. Cut the trailer off first. False if cut short. */
#pragma once

#include "util/perfdata/write/encode_side_band.h"

/* An MMAP or MMAP2 record. The path points into it. */
bool mapped_range_parse(struct mapped_range *range, int32_t *pid, const struct record *record);

/* A FORK or EXIT record. */
bool task_change_parse(struct task_change *change, int32_t *pid, int32_t *tid,
		       const struct record *record);
