// SPDX-License-Identifier: GPL-2.0-only
/* Which thread does what to each byte of a line. */
#pragma once

#include "util/view/findings.h"

enum byte_use {
	BYTE_READ = 1,
	BYTE_WRITTEN = 2,
	BYTE_CERTAIN = 4, /* not only by an assumed size */
};

struct byte_map_row {
	int32_t tid;
	const char *comm;
	size_t threads; /* more than 1 where a crowd with the same pattern shares the row */
	uint8_t *bytes; /* enum byte_use bits */
};

/* A member, or an object whose members are unknown. They do not overlap. */
struct byte_map_part {
	uint32_t offset, size;
	const char *name; /* NULL for a hole */
	const char *short_name; /* without the start that the used ones have in common */
	bool used;
};

struct byte_map {
	uint32_t size;
	struct byte_map_row *rows; /* by first byte used, then by tid */
	size_t row_count, threads_left_out;
	struct byte_map_part *parts; /* by offset */
	size_t part_count;
	const char *common_start; /* that short names leave out; may be "" */
	bool has_assumptions;
	bool *shared; /* the bytes of truly shared accesses; NULL if there are none */
};

struct byte_map byte_map_of(const struct line_detail *detail, uint32_t line_size,
			    struct arena *arena);

/* "812 worker", or "14 threads" */
const char *byte_map_row_label(const struct byte_map_row *row, struct arena *arena);
/* 'W', 'r', '?', or 0 for a byte that is not used. */
char byte_use_letter(uint8_t use);
/* @path without @start, if it starts with those whole steps. */
const char *path_after(const char *path, const char *start);
