// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/resolve/joins.h"

#include "util/record/soft/watch/hot_lines.h"

enum {
	/*
	 * If only a plain jump can skip the access, this many ticks in a row prove that it runs:
	 * the jump alone takes too little time to draw them.
	 */
	CONVINCING_STREAK = 4,
	/* Watchpoint hits this close together show that the access runs in every iteration. */
	QUICK_HIT_NS = 25000,
	CONVINCING_QUICK_HITS = 2,
	PROOF_LIFETIME_NS = 2000000000,
	MAX_ENTRIES = 1 << 16,
};

/* A thread's latest ticks, if they all fell on the join after one access. */
struct streak {
	uint64_t key;
	uint64_t ip, addr;
	unsigned length;
};

/*
 * What watchpoints saw of one thread's instruction: another thread may always take the other way.
 */
struct watched_access {
	struct watched_key {
		uint64_t tid, ip, line;
	} key;
	uint64_t last_hit_ns, proven_until_ns;
	unsigned quick_hits;
};

static struct watched_key watched_key_of(const struct sample_record *sample,
					 const struct access *access)
{
	return (struct watched_key){ (uint32_t)sample->tid, access->ip,
				     access->addr / WATCHED_LINE_BYTES };
}

static unsigned extend_streak(struct joins *joins, int32_t tid, const struct access *candidate)
{
	uint64_t key = (uint32_t)tid;

	if (joins->streaks.count >= MAX_ENTRIES)
		hash_table_clear(&joins->streaks);
	struct streak *streak = HASH_INSERT(&joins->streaks, struct streak, &key);

	if (!candidate)
		*streak = (struct streak){ key };
	else if (streak->ip != candidate->ip || streak->addr != candidate->addr)
		*streak = (struct streak){ key, candidate->ip, candidate->addr, 1 };
	else
		streak->length += streak->length < CONVINCING_STREAK;
	return streak->length;
}

bool joins_believe(struct joins *joins, const struct sample_record *tick, enum join join,
		   const struct access *candidate)
{
	unsigned streak = extend_streak(joins, tick->tid, candidate);

	if (!candidate)
		return false;
	struct watched_key key = watched_key_of(tick, candidate);
	const struct watched_access *seen = HASH_FIND(&joins->watched, struct watched_access, &key);

	return (join == JOIN_OF_JUMPS && streak == CONVINCING_STREAK) ||
	       (seen && tick->time_ns < seen->proven_until_ns);
}

void joins_note_hit(struct joins *joins, const struct sample_record *hit,
		    const struct access *access)
{
	struct watched_key key = watched_key_of(hit, access);

	if (joins->watched.count >= MAX_ENTRIES)
		hash_table_clear(&joins->watched);
	struct watched_access *seen = HASH_INSERT(&joins->watched, struct watched_access, &key);

	seen->quick_hits =
		hit->time_ns - seen->last_hit_ns <= QUICK_HIT_NS ? seen->quick_hits + 1 : 0;
	seen->last_hit_ns = hit->time_ns;
	if (seen->quick_hits >= CONVINCING_QUICK_HITS)
		seen->proven_until_ns = hit->time_ns + PROOF_LIFETIME_NS;
}

void joins_fini(struct joins *joins)
{
	hash_table_fini(&joins->streaks);
	hash_table_fini(&joins->watched);
}
