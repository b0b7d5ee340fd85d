// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/resolve/joins.h"

#include "util/record/soft/watch/hot_lines.h"

enum {
	/* A plain jump is too quick to take nearly all of a thread's ticks. */
	CONVINCING_STREAK = 4,
	/* Hits this close together show an instruction that runs all the time. */
	QUICK_HIT_NS = 25000,
	CONVINCING_QUICK_HITS = 2,
	BELIEF_NS = 2000000000,
	MAX_ENTRIES = 1 << 16,
};

/* A thread's latest ticks, if they all had the same suspect. */
struct streak {
	uint64_t key;
	uint64_t ip, addr;
	unsigned length;
};

/*
 * What watchpoints saw of one thread's instruction: another thread may always take the other way.
 */
struct instruction_run {
	struct run_key {
		uint64_t tid, ip, line;
	} key;
	uint64_t last_hit_ns, believed_until_ns;
	unsigned quick_hits;
};

static struct run_key run_key_of(const struct sample_record *sample, const struct access *access)
{
	return (struct run_key){ (uint32_t)sample->tid, access->ip,
				 access->addr / WATCHED_LINE_BYTES };
}

static unsigned extend_streak(struct joins *joins, int32_t tid, const struct access *suspect)
{
	uint64_t key = (uint32_t)tid;

	if (joins->streaks.count >= MAX_ENTRIES)
		hash_table_clear(&joins->streaks);
	struct streak *streak = HASH_INSERT(&joins->streaks, struct streak, &key);

	if (!suspect)
		*streak = (struct streak){ key };
	else if (streak->ip != suspect->ip || streak->addr != suspect->addr)
		*streak = (struct streak){ key, suspect->ip, suspect->addr, 1 };
	else
		streak->length += streak->length < CONVINCING_STREAK;
	return streak->length;
}

bool joins_believe(struct joins *joins, const struct sample_record *tick, enum join join,
		   const struct access *suspect)
{
	unsigned streak = extend_streak(joins, tick->tid, suspect);

	if (!suspect)
		return false;
	struct run_key key = run_key_of(tick, suspect);
	const struct instruction_run *run = HASH_FIND(&joins->runs, struct instruction_run, &key);

	return (join == JOIN_OF_JUMPS && streak == CONVINCING_STREAK) ||
	       (run && tick->time_ns < run->believed_until_ns);
}

void joins_note_hit(struct joins *joins, const struct sample_record *hit,
		    const struct access *access)
{
	struct run_key key = run_key_of(hit, access);

	if (joins->runs.count >= MAX_ENTRIES)
		hash_table_clear(&joins->runs);
	struct instruction_run *run = HASH_INSERT(&joins->runs, struct instruction_run, &key);

	run->quick_hits = hit->time_ns - run->last_hit_ns <= QUICK_HIT_NS ? run->quick_hits + 1 : 0;
	run->last_hit_ns = hit->time_ns;
	if (run->quick_hits >= CONVINCING_QUICK_HITS)
		run->believed_until_ns = hit->time_ns + BELIEF_NS;
}

void joins_fini(struct joins *joins)
{
	hash_table_fini(&joins->streaks);
	hash_table_fini(&joins->runs);
}
