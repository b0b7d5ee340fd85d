// SPDX-License-Identifier: GPL-2.0-only
/* The records of perf.data: their types and their common header. */
#pragma once

#include <linux/perf_event.h>

#include "util/base/cursor.h"

/* Types below 64 are the kernel's PERF_RECORD_*. These are written by the recorder. */
enum {
	RECORD_FIRST_USER_TYPE = 64,
	RECORD_HEADER_ATTR = 64,
	RECORD_HEADER_EVENT_TYPE = 65,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_ID_INDEX = 69,
	RECORD_AUXTRACE_INFO = 70,
	RECORD_AUXTRACE = 71,
	RECORD_AUXTRACE_ERROR = 72,
	RECORD_THREAD_MAP = 73,
	RECORD_CPU_MAP = 74,
	RECORD_EVENT_UPDATE = 78,
	RECORD_TIME_CONV = 79,
	RECORD_HEADER_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_FINISHED_INIT = 82,
	RECORD_COMPRESSED2 = 83,
	RECORD_TYPE_LIMIT = 128, /* larger types are counted together, as type 0 */
};

/* The first word of AUXTRACE_INFO. */
enum aux_kind {
	AUX_KIND_PT = 1,
	AUX_KIND_BTS = 2,
	AUX_KIND_SPE = 4,
};

enum {
	RECORD_HEADER_SIZE = 8,
	RECORD_MAX_SIZE = 0xffff,
};

/*
 * How a feature travels among records when a HEADER_FEATURE record cannot hold it: perf aborts on
 * a feature number that it does not know, and no record exceeds 64 KiB. Every perf skips the
 * obsolete HEADER_EVENT_TYPE record in silence, so that is the carrier. Its body is
 *
 *	u64 CARRIER_MAGIC, u32 feature, u32 size, then that many bytes, padded to 8
 *
 * and a feature's body is the bytes of all its carriers, in order. Another layout would get
 * another magic.
 */
#define CARRIER_MAGIC UINT64_C(0x31464f52504d454d) /* "MEMPROF1" */

struct record {
	uint32_t type;
	uint16_t misc;
	uint16_t size; /* with the header, without a payload */
	struct cursor body;
};

/* Steps over one record, but not its payload. False if @in does not start with a whole one. */
static inline bool record_next(struct cursor *in, struct record *record)
{
	struct cursor rest = *in;

	record->type = cursor_u32(&rest);
	record->misc = cursor_u16(&rest);
	record->size = cursor_u16(&rest);
	if (record->size < RECORD_HEADER_SIZE || record->size > in->left)
		return false;
	record->body = cursor_take(&rest, 1, record->size - RECORD_HEADER_SIZE);
	*in = rest;
	return true;
}

/*
 * The bytes that follow a record without being counted in its size. perf puts the tracing data
 * there; older simpleperf puts it inside the record, after the same size field.
 */
static inline uint64_t record_payload_size(const struct record *record)
{
	struct cursor in = record->body;

	if (record->type == RECORD_AUXTRACE)
		return cursor_u64(&in);
	if (record->type != RECORD_TRACING_DATA)
		return 0;
	uint32_t size = cursor_u32(&in);

	/* perf's record has at most 4 bytes of padding after the size. */
	return in.left > sizeof(uint32_t) && size <= in.left ? 0 : size;
}
