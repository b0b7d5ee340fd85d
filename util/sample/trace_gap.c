// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/trace_gap.h"

#include "util/perfdata/write/encode.h"

enum {
	ERROR_TYPE_INSTRUCTION_TRACE = 1,
	FORMAT_WITH_TIME = 1,
};

const char *trace_gap_text(enum trace_gap_cause cause)
{
	static const char *const texts[] = {
		[TRACE_GAP_BAD_PACKET] = "Bad packet",
		[TRACE_GAP_NO_CODE] = "Failed to get instruction",
		[TRACE_GAP_MISMATCH] = "Trace doesn't match instruction",
		[TRACE_GAP_OVERFLOW] = "Overflow packet",
		[TRACE_GAP_LOST_DATA] = "Lost trace data",
		[TRACE_GAP_ENDLESS_LOOP] = "Never-ending loop",
	};

	return texts[cause];
}

void trace_gap_encode(struct buffer *out, const struct trace_gap *gap)
{
	const uint32_t words[] = { ERROR_TYPE_INSTRUCTION_TRACE,
				   gap->cause,
				   gap->cpu,
				   gap->pid,
				   gap->tid,
				   FORMAT_WITH_TIME };
	size_t begin = encode_begin(out, RECORD_AUXTRACE_ERROR, 0);

	buffer_add(out, words, sizeof(words));
	buffer_add_u64(out, gap->ip);
	buffer_add_u64(out, gap->time_ns);
	buffer_add(out, gap->text, strlen(gap->text) + 1);
	encode_end(out, begin, NULL, NULL);
}

bool trace_gap_parse(struct trace_gap *gap, const struct record *record)
{
	struct cursor in = record->body;
	uint32_t type = cursor_u32(&in);

	gap->cause = cursor_u32(&in);
	gap->cpu = cursor_u32(&in);
	gap->pid = cursor_u32(&in);
	gap->tid = cursor_u32(&in);
	uint32_t format = cursor_u32(&in);

	gap->ip = cursor_u64(&in);
	gap->time_ns = format >= FORMAT_WITH_TIME ? cursor_u64(&in) : 0;
	gap->text = cursor_string(&in);
	return record->type == RECORD_AUXTRACE_ERROR && type == ERROR_TYPE_INSTRUCTION_TRACE &&
	       !in.overran;
}
