// SPDX-License-Identifier: GPL-2.0-only
/*
 * The second pass: the samples of the candidate lines, summed into rows and kept as touches. The
 * same for any number of threads. An access that straddles two lines is in both; in the second it
 * is a tail, which counts in none of perf's numbers.
 */
#pragma once

#include "util/analysis/contention/totals.h"
#include "util/analysis/contention/touches.h"
#include "util/sample/access_class.h"

enum {
	/* Whether an access of unknown size has a tail shows only once its instruction is decoded.
	 */
	MAX_UNSIZED_HEAD = LARGEST_ASSUMED_SIZE - 1
};

/* Samples that differ only in their time and latency. */
struct tally_row {
	struct row_key {
		struct line_key byte;
		uint64_t ip;
		int32_t tid, cpu;
		uint64_t phys_line;
		struct access_kind kind;
		uint8_t role; /* enum sample_role */
		bool wrong_path; /* perf counts it, but it is no evidence */
		uint16_t size; /* as the samples give it, or 0 */
		uint16_t head; /* of a tail: its bytes in the line before */
	} key;
	uint64_t count;
	uint64_t latency; /* summed */
	uint64_t cost; /* the same, each times its period; from a timer, the periods alone */
	uint64_t first_ns, last_ns;
	uint64_t addr; /* virtual, of the first sample */
	int32_t pid;
	bool is_marked; /* one of the samples was, in the sharing filter */
	/* Set by row_sites_set_sizes(). */
	uint8_t size_origin; /* enum size_origin */
	uint16_t bytes; /* within the line */
};

_Static_assert(sizeof(struct row_key) == 48, "a hash key has no padding");

struct tally_line {
	struct line_key key;
	struct tally_row *rows; /* by offset, then ip and thread */
	size_t row_count;
};

enum {
	TALLY_SHARDS = 128
};

struct tally {
	uint32_t line_size;
	ARRAY(struct tally_line) lines; /* in no useful order */
	struct touches touches; /* under the lines' numbers among the candidates */
	struct hash_table shards[TALLY_SHARDS];
};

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

/* Tails, and evidence that carries no time, count as nothing. */
static inline uint64_t tally_row_samples(const struct tally_row *row)
{
	return row->key.role == ROLE_MEASURED && !row->key.head ? row->count : 0;
}

/* Adds the threads and the CPUs that use the line; -1 stands for the unknown. */
void tally_line_add_users(const struct tally_line *line, struct id_set *tids, struct id_set *cpus);

void tally_fini(struct tally *tally);
