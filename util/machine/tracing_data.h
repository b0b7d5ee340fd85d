// SPDX-License-Identifier: GPL-2.0-only
/* perf's tracing-data feature: the container of the format texts of a recording's tracepoints. */
#pragma once

#include "util/base/array.h"
#include "util/base/buffer.h"
#include "util/base/cursor.h"

struct tracing_format {
	const char *system; /* "sched" */
	struct cursor text; /* of the event's `format` file */
};

/* It owns only the array: the texts point into the bytes that it was made from. */
struct tracing_data {
	bool big_endian;
	uint8_t long_size;
	struct cursor header_page, header_event; /* texts that describe ftrace's ring */
	ARRAY(struct tracing_format) formats;
	struct cursor strings; /* lines such as: 0xffffffff81000000 : "text" */
};

/* False if @body is damaged; the formats before the damage are kept. */
bool tracing_data_parse(struct tracing_data *data, const struct buffer *body);

/* Appends the feature's body, for this machine's byte order and word size. */
void tracing_data_encode(struct buffer *body, const struct tracing_data *data);

void tracing_data_fini(struct tracing_data *data);
