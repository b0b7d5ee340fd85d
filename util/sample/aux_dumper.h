// SPDX-License-Identifier: GPL-2.0-only
/*
 * Describes the packets of one kind of AUX trace, for `script -D`. The caller lays out the lines.
 */
#pragma once

#include "util/base/buffer.h"
#include "util/base/cursor.h"

enum {
	AUX_DUMPER_LOOKAHEAD = 256
};

struct aux_dumper {
	uint32_t kind; /* of AUXTRACE_INFO */
	const char *title; /* "ARM SPE", "Intel Processor Trace", "Intel BTS" */
	size_t state_size; /* zeroed for each AUXTRACE record; may be 0 */

	/*
	 * Appends the text of the packet at the start of @in, such as "PAD", without a newline, and
	 * returns its length: at least 1, also for bytes that are no packet. @in is never empty,
	 * and holds AUX_DUMPER_LOOKAHEAD bytes or all that the record has left. @offset is the
	 * packet's position in its stream.
	 */
	size_t (*describe)(void *state, struct cursor in, uint64_t offset, struct buffer *text);
};
