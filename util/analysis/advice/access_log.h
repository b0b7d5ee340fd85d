// SPDX-License-Identifier: GPL-2.0-only
/*
 * The accesses in and around contended lines, each with its moment and its CPU. A plan moves
 * members onto other lines, so it needs the accesses that nobody contends with too, which the
 * tally does not keep. They take one more pass over the recording. One thread.
 */
#pragma once

#include "util/analysis/contention/line_key.h"
#include "util/base/array.h"
#include "util/base/hash.h"

enum {
	/* How far from a line its surroundings reach, in bytes. */
	ACCESS_LOG_REACH = 32 << 10,
	/* Accesses of one CPU within one instant count as one moment, and equal ones as one access.
	 */
	ACCESS_INSTANT_NS = 50000,
};

struct timed_access {
	struct line_key byte;
	uint64_t instant; /* 0 for all, if the samples have no times */
	union {
		struct {
			uint16_t writes;
			uint16_t size; /* or 0 */
			int32_t cpu; /* or the thread, if the samples have no CPU */
		};
		uint64_t use; /* those three as one key */
	};
};

static inline uint64_t access_instant(uint64_t time_ns)
{
	return time_ns == TIME_UNKNOWN ? 0 : time_ns / ACCESS_INSTANT_NS;
}

static inline struct timed_access timed_access_of(struct line_key byte, uint64_t time_ns,
						  int32_t cpu, int32_t tid, uint16_t size,
						  bool writes)
{
	return (struct timed_access){ byte, access_instant(time_ns), .writes = writes, .size = size,
				      .cpu = cpu < 0 ? tid : cpu };
}

struct timed_accesses {
	ARRAY(struct timed_access) list;
};

/* Sorts by byte, drops repeats, and then whole stretches of time until about @most are left. */
void timed_accesses_thin(struct timed_accesses *accesses, size_t most);

struct recording;

/* Set @recording and zero the rest; or leave it NULL and fill @accesses, sorted by byte. */
struct access_log {
	struct recording *recording;
	struct hash_table regions;
	bool is_stale;
	struct timed_accesses accesses;
};

/* Announces a line whose surroundings may be read. Those announced together share one pass. */
void access_log_expect(struct access_log *log, struct line_key line);

/* Appends the accesses to @size bytes around an announced line. A failed pass becomes a warning. */
void access_log_read(struct access_log *log, struct line_key from, uint64_t size,
		     struct timed_accesses *out);

void access_log_fini(struct access_log *log);
