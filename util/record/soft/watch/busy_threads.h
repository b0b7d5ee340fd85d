// SPDX-License-Identifier: GPL-2.0-only
/* The threads that the timer has met lately: only those can be another's partner. */
#pragma once

#include "util/base/array.h"
#include "util/base/hash.h"

struct busy_thread {
	uint64_t key;
	int32_t pid, tid;
	uint64_t last_ns;
};

/* Zeroed is empty. */
struct busy_threads {
	struct hash_table table;
	uint64_t latest_ns;
	uint64_t shuffles;
};

void busy_threads_note(struct busy_threads *threads, int32_t pid, int32_t tid, uint64_t time_ns);

/* Or NULL. */
const struct busy_thread *busy_threads_find(const struct busy_threads *threads, int32_t tid);

/*
 * Drops those that have been quiet, and orders the table's entries anew: @first_tid, then those
 * that ran a moment ago, then the rest, each group at random.
 */
void busy_threads_shuffle(struct busy_threads *threads, int32_t first_tid);

void busy_threads_fini(struct busy_threads *threads);
