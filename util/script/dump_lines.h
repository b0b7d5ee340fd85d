// SPDX-License-Identifier: GPL-2.0-only
/* The lines of a dump. After a failure, which is kept in @err, nothing more is written. */
#pragma once

#include "util/perfdata/sample_record.h"
#include "util/script/dump.h"

enum {
	DUMP_ROW_BYTES = 16
};

struct dump_lines {
	const struct line_sink *sink;
	struct error *err;
	bool failed;
	struct buffer text; /* the start of the next line, which callers may append to */
};

/* Appends to the line and ends it. */
void dump_lines_add(struct dump_lines *lines, const char *format, ...) PRINTF_LIKE(2, 3);

/* @bytes in hexadecimal, then @label; with NULL, each row's bytes as characters. */
void dump_lines_add_bytes(struct dump_lines *lines, uint64_t offset, struct cursor bytes,
			  const char *label);

/* Ends the line with a sample's main fields, and adds lines for the others. */
void dump_lines_add_sample(struct dump_lines *lines, const char *arch, const struct event *event,
			   uint16_t misc, const struct sample_record *sample);
