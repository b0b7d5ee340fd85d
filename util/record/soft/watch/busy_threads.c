// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/watch/busy_threads.h"

#include "util/base/scoped.h"

enum {
	A_MOMENT_NS = 20000000,
	QUIET_NS = 200000000,
};

struct ranked_thread {
	uint64_t rank;
	struct busy_thread thread;
};

void busy_threads_note(struct busy_threads *threads, int32_t pid, int32_t tid, uint64_t time_ns)
{
	uint64_t key = (uint32_t)tid;

	*HASH_INSERT(&threads->table, struct busy_thread, &key) =
		(struct busy_thread){ key, pid, tid, time_ns };
	threads->latest_ns = MAX(threads->latest_ns, time_ns);
}

const struct busy_thread *busy_threads_find(const struct busy_threads *threads, int32_t tid)
{
	uint64_t key = (uint32_t)tid;

	return HASH_FIND(&threads->table, struct busy_thread, &key);
}

static int compare_ranks(const void *a, const void *b)
{
	return COMPARE(((const struct ranked_thread *)a)->rank,
		       ((const struct ranked_thread *)b)->rank);
}

void busy_threads_shuffle(struct busy_threads *threads, int32_t first_tid)
{
	SCOPED_ARRAY ARRAY(struct ranked_thread) kept = { 0 };
	uint64_t seed = hash_mix(0, ++threads->shuffles);

	HASH_FOR_EACH(thread, &threads->table, struct busy_thread) {
		uint64_t age_ns = threads->latest_ns - thread->last_ns;
		uint64_t group = thread->tid == first_tid ? 0 : 1 + (age_ns > A_MOMENT_NS);
		uint32_t lot = hash_mix(seed, thread->key);

		if (age_ns < QUIET_NS)
			ARRAY_PUSH(&kept, (struct ranked_thread){ group << 32 | lot, *thread });
	}
	ARRAY_SORT(&kept, compare_ranks);
	hash_table_clear(&threads->table);
	ARRAY_FOR_EACH(ranked, &kept)
		*HASH_INSERT(&threads->table, struct busy_thread, &ranked->thread.key) =
			ranked->thread;
}

void busy_threads_fini(struct busy_threads *threads)
{
	hash_table_fini(&threads->table);
}
