// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/watch/blind_spots.h"

#include "util/base/macros.h"
#include "util/perfdata/extensions/soft_summary.h"

enum {
	MIN_TICKS = 4,
	CONVINCING_HITS = 6, /* more than one burst gives */
	RECHECK_NS = 100000000,
	BELIEF_TICKS = 2000, /* not a time: a thread that shares its CPU is seldom caught running */
	FIRST_REST_NS = 50000000, /* doubles whenever the address is seen to change */
	MAX_DOUBLINGS = 6,
	MAX_HISTORIES = 1 << 16,
};

struct spot_heat {
	struct blind_spot_key key;
	unsigned ticks;
};

struct spot_history {
	struct blind_spot_key key;
	uint64_t addr, due_ns;
	unsigned agreeing, doublings, unchecked_ticks;
};

uint64_t blind_spots_note_tick(struct blind_spots *spots, const struct sample_record *tick,
			       const struct access *untraced)
{
	struct blind_spot_key key = { untraced->ip, (uint32_t)tick->tid };
	struct spot_history *history = HASH_FIND(&spots->history, struct spot_history, &key);

	HASH_INSERT(&spots->heat, struct spot_heat, &key)->ticks++;
	if (!history || history->agreeing < CONVINCING_HITS ||
	    history->unchecked_ticks == BELIEF_TICKS)
		return 0;
	history->unchecked_ticks++;
	return history->addr;
}

size_t blind_spots_choose(struct blind_spots *spots, uint64_t now_ns, struct blind_spot_key *chosen,
			  size_t most)
{
	size_t count = 0;

	/* The latest to appear are the likeliest to be running still. */
	for (size_t i = spots->heat.count; i--;) {
		const struct spot_heat *heat = &HASH_ENTRIES(&spots->heat, struct spot_heat)[i];
		const struct spot_history *history =
			HASH_FIND(&spots->history, struct spot_history, &heat->key);

		if (count < most && heat->ticks >= MIN_TICKS &&
		    (!history || now_ns >= history->due_ns))
			chosen[count++] = heat->key;
	}
	hash_table_clear(&spots->heat);
	return count;
}

void blind_spots_note_probe(struct blind_spots *spots, const struct sample_record *hit,
			    uint64_t addr)
{
	struct blind_spot_key key = { hit->ip, (uint32_t)hit->tid };

	if (spots->history.count >= MAX_HISTORIES)
		hash_table_clear(&spots->history);
	struct spot_history *history = HASH_INSERT(&spots->history, struct spot_history, &key);
	bool changed = !addr || (history->addr && history->addr != addr);

	/* A rest that this burst has begun is long enough. */
	if (changed && (history->agreeing >= CONVINCING_HITS ||
			history->due_ns < hit->time_ns + BETWEEN_BURSTS_NS)) {
		history->due_ns = hit->time_ns + ((uint64_t)FIRST_REST_NS << history->doublings);
		history->doublings = MIN(history->doublings + 1, MAX_DOUBLINGS);
	}
	history->agreeing = changed ? 0 : MIN(history->agreeing + 1, CONVINCING_HITS);
	history->addr = addr;
	history->unchecked_ticks = 0;
	if (history->agreeing == CONVINCING_HITS)
		history->due_ns = hit->time_ns + RECHECK_NS;
}

void blind_spots_fini(struct blind_spots *spots)
{
	hash_table_fini(&spots->heat);
	hash_table_fini(&spots->history);
}
