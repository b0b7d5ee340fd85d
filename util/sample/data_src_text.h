// SPDX-License-Identifier: GPL-2.0-only
/* The words that perf prints for the parts of a union perf_mem_data_src. Thread-safe. */
#pragma once

#include "util/base/buffer.h"

enum data_src_part {
	DATA_SRC_OP, /* "LOAD" */
	DATA_SRC_LEVEL, /* "Remote L3 hit" */
	DATA_SRC_SNOOP, /* "HitM" */
	DATA_SRC_TLB, /* "L1 or L2 hit" */
	DATA_SRC_LOCKED, /* "Yes" */
	DATA_SRC_BLOCKED, /* "Data" */
	DATA_SRC_REGION, /* "Mem-0" */
	DATA_SRC_PARTS,
};

/* Appends one part, with no space around it. */
void data_src_part_text(struct buffer *out, uint64_t data_src, enum data_src_part part);

/*
 * Appends all parts as `perf script` does: "|OP LOAD|LVL L1 hit|SNP None|TLB ...|BLK  N/A". The
 * region, which only the newest Intel cores give, is left out where there is none.
 */
void data_src_text(struct buffer *out, uint64_t data_src);
