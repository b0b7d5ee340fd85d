// SPDX-License-Identifier: GPL-2.0-only
/*
 * The second pass: the samples of the candidate lines, summed into rows and kept as touches. The
 * same for any number of threads. An access that straddles two lines is in both; in the second it
 * is a tail, which counts in none of perf's numbers.
 */
#pragma once

#include "util/analysis/contention/tally_rows.h"
#include "util/analysis/contention/totals.h"
#include "util/analysis/contention/touches.h"

enum {
	/* Whether an access of unknown size has a tail shows only once its instruction is decoded.
	 */
	MAX_UNSIZED_HEAD = LARGEST_ASSUMED_SIZE - 1
};

struct tally_line {
	struct line_key key;
	uint8_t *packed; /* its rows, by offset, then ip and thread */
	size_t packed_size;
	bool has_tails;
};

enum {
	TALLY_SHARDS = 256
};

struct tally {
	uint32_t line_size;
	ARRAY(struct tally_line) lines; /* in no useful order */
	struct touches touches; /* under the lines' numbers among the candidates */
	uint8_t *packed[TALLY_SHARDS];
};

/* Replaces @rows. Thread-safe. */
static inline void tally_line_read(const struct tally_line *line, struct tally_rows *rows)
{
	tally_rows_unpack(rows, line->packed, line->packed_size);
}

enum tallied_lines {
	TALLY_CANDIDATES,
	TALLY_ALL_LINES, /* but only candidates get touches */
};

bool tally_collect(struct tally *tally, struct recording *recording, uint32_t line_size,
		   const struct recording_totals *totals, enum tallied_lines which,
		   struct error *err);

/* The heap tracker shares its log with the recorder, which is not the program's contention. */
static inline bool tally_takes(const struct mem_sample *sample, struct access_kind kind)
{
	return (kind.reads || kind.writes) &&
	       !(sample->code && sample->code->backing->is_heap_tracker);
}

/* @byte is the access's first in the row's line, and @head is 0 if that is where it begins. */
static inline struct row_key row_key_of(const struct mem_sample *sample, struct access_kind kind,
					struct line_key byte, uint32_t head, uint32_t line_size)
{
	return (struct row_key){ byte,
				 sample->ip,
				 sample->tid,
				 sample->cpu,
				 sample->phys_addr & ~(uint64_t)(line_size - 1),
				 kind,
				 sample->role,
				 sample->misc & SAMPLE_MISC_WRONG_PATH,
				 sample->size,
				 head };
}

static inline uint32_t tally_row_offset(const struct tally_line *line, const struct tally_row *row)
{
	return row->key.byte.position - line->key.position;
}

void tally_fini(struct tally *tally);
