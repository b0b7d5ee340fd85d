// SPDX-License-Identifier: GPL-2.0-only
/* The samples of the candidate lines, summed into rows. The same for any number of threads. */
#pragma once

#include "util/analysis/contention/line_set.h"
#include "util/analysis/contention/sharing_filter.h"
#include "util/sample/access_class.h"

/* Samples that differ only in their time and latency. */
struct tally_row {
	struct row_key {
		struct line_key byte;
		uint64_t ip;
		int32_t tid, cpu;
		uint64_t phys_line;
		struct access_kind kind;
		uint16_t role; /* enum sample_role */
		uint32_t size; /* as the samples give it, or 0 */
	} key;
	uint64_t count;
	uint64_t latency; /* summed */
	uint64_t cycles; /* the same, each times its period */
	uint64_t first_ns, last_ns;
	uint64_t addr; /* virtual, of the first sample */
	int32_t pid;
};

_Static_assert(sizeof(struct row_key) == 48, "a hash key has no padding");

struct tally_line {
	struct line_key key;
	const struct tally_row *rows; /* by offset, then ip and thread */
	size_t row_count;
};

enum {
	TALLY_SHARDS = 128
};

struct tally {
	ARRAY(struct tally_line) lines; /* in no useful order */
	struct hash_table shards[TALLY_SHARDS];
};

/* With neither, every line is a candidate. */
struct tally_candidates {
	const struct line_set *listed;
	const struct sharing_filter *filter;
};

bool tally_collect(struct tally *tally, struct recording *recording, uint32_t line_size,
		   struct tally_candidates candidates, struct error *err);

/* The heap tracker shares its log with the recorder, which is not the program's contention. */
static inline bool tally_takes(const struct mem_sample *sample, struct access_kind kind)
{
	return (kind.reads || kind.writes) &&
	       !(sample->code && sample->code->backing->is_heap_tracker);
}

static inline uint32_t tally_row_offset(const struct tally_line *line, const struct tally_row *row)
{
	return row->key.byte.position - line->key.position;
}

/* Evidence that carries no time counts as nothing. */
static inline uint64_t tally_row_samples(const struct tally_row *row)
{
	return row->key.role == ROLE_MEASURED ? row->count : 0;
}

void tally_fini(struct tally *tally);
