// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rows of a tally, and the packed form in which they are kept. With many contended lines nearly
 * every sample is a row, so a row is stored as those of its fields that differ from the row before:
 * about 12 bytes in place of 104.
 */
#pragma once

#include "util/analysis/contention/line_key.h"
#include "util/base/buffer.h"
#include "util/base/id_set.h"
#include "util/sample/access_class.h"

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
	/* Set by row_sites_set_sizes(), and not packed. */
	uint8_t size_origin; /* enum size_origin */
	uint16_t bytes; /* within the line */
};

_Static_assert(sizeof(struct row_key) == 48, "a hash key has no padding");

static inline bool row_keys_equal(const struct row_key *a, const struct row_key *b)
{
	return a->byte.position == b->byte.position && !memcmp(a, b, sizeof(*a));
}

/* Tails, and evidence that carries no time, count as nothing. */
static inline uint64_t tally_row_samples(const struct tally_row *row)
{
	return row->key.role == ROLE_MEASURED && !row->key.head ? row->count : 0;
}

/* Their keys are equal. The sum does not depend on the order. */
static inline void tally_row_add(struct tally_row *sum, const struct tally_row *more)
{
	bool earlier = more->first_ns < sum->first_ns ||
		       (more->first_ns == sum->first_ns &&
			(more->addr != sum->addr ? more->addr < sum->addr : more->pid < sum->pid));

	if (earlier) {
		sum->first_ns = more->first_ns;
		sum->addr = more->addr;
		sum->pid = more->pid;
	}
	sum->last_ns = MAX(sum->last_ns, more->last_ns);
	sum->is_marked |= more->is_marked;
	sum->count += more->count;
	sum->latency += more->latency;
	sum->cost += more->cost;
}

/* Zeroed is empty. */
struct tally_rows {
	ARRAY(struct tally_row) list;
};

/* Adds the threads and the CPUs of the rows; -1 stands for the unknown. */
void tally_rows_add_users(const struct tally_rows *rows, struct id_set *tids, struct id_set *cpus);

void tally_rows_fini(struct tally_rows *rows);

enum {
	PACKED_FIELDS = 15,
	PACKED_SLACK = 8, /* readable bytes that must follow the last row */
};

/* Zeroed is empty. Its bytes are followed by the slack. */
struct packed_rows {
	struct buffer bytes;
	uint64_t last[PACKED_FIELDS];
};

void packed_rows_add(struct packed_rows *packed, const struct tally_row *row);

/* The rows that are added from now on can be unpacked without those before. */
void packed_rows_restart(struct packed_rows *packed);

/* Replaces the list. */
void tally_rows_unpack(struct tally_rows *rows, const uint8_t *bytes, size_t size);

/* Packs @rows over the @size @bytes that held them and more, and returns their new size. */
size_t tally_rows_repack(const struct tally_rows *rows, uint8_t *bytes, size_t size);
