// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/watch/hot_lines.h"

enum {
	MIN_TICKS = 2, /* a line that is streamed through gets one */
	MANY_LINES = 32, /* among these, some get one tick more by chance */
	AMPLE_PAIRS = 8, /* the timer will prove the sharing on its own */
	AMPLE_PARTNER_HITS = 16, /* those of four bursts; a report wants three */
	EAGER_BURSTS = 12, /* after these, a line rests for longer and longer */
	PROVING_WEIGHT = 4,
	REST_STEP_NS = 20000000,
	MAX_REST_STEPS = 25,
	MAX_HISTORIES = 1 << 16,
};

#define PRIVATE_MEMORY UINT64_MAX

struct watch_key watch_key_of(const struct process *process, uint64_t addr)
{
	const struct region *region = process_find(process, addr);

	addr -= addr % WATCHED_LINE_BYTES;
	if (!region || !region->shared)
		return (struct watch_key){ PRIVATE_MEMORY, process->serial, addr };
	return (struct watch_key){ region->device, region->inode,
				   addr - region->range.start + region->file_offset };
}

uint64_t watch_key_address(const struct watch_key *key, const struct process *process)
{
	if (key->device == PRIVATE_MEMORY)
		return key->object == process->serial ? key->offset : 0;
	ARRAY_FOR_EACH(region, &process->regions) {
		uint64_t offset = key->offset - region->file_offset;

		if (region->shared && region->device == key->device &&
		    region->inode == key->object &&
		    offset < region->range.end - region->range.start)
			return region->range.start + offset;
	}
	return 0;
}

static bool writes_line(const struct accesses *accesses, uint64_t addr)
{
	for (size_t i = 0; i < accesses->count; i++)
		if (accesses->items[i].writes &&
		    accesses->items[i].addr / WATCHED_LINE_BYTES == addr / WATCHED_LINE_BYTES)
			return true;
	return false;
}

void hot_lines_note(struct hot_lines *lines, const struct process *process,
		    const struct sample_record *tick, const struct access *charged,
		    const struct accesses *accesses)
{
	struct watch_key key = watch_key_of(process, charged->addr);
	struct line_heat *heat = HASH_INSERT(&lines->heat, struct line_heat, &key);

	heat->unproven |= accesses->join != JOIN_NONE || charged->presumed;
	heat->pairs += heat->ticks++ && heat->tid != tick->tid &&
		       tick->time_ns - heat->time_ns < tick->period;
	if (heat->tid != tick->tid) {
		heat->other_tid = heat->tid;
		heat->other_offset = heat->offset;
	}
	heat->tid = tick->tid;
	heat->offset = charged->addr % WATCHED_LINE_BYTES;
	heat->time_ns = tick->time_ns;
	heat->written |= writes_line(accesses, charged->addr);
}

/*
 * Each burst on a line lowers its claim, so that cooler lines get their turn. But a proof that has
 * begun is finished first.
 */
static double claim_of(const struct hot_lines *lines, const struct line_heat *heat, uint64_t now_ns)
{
	const struct line_history *history =
		HASH_FIND(&lines->history, struct line_history, &heat->key);
	unsigned least_ticks = MIN_TICKS + (!history && lines->heat.count >= MANY_LINES);

	if (heat->ticks < least_ticks ||
	    (heat->pairs >= AMPLE_PAIRS && heat->written && !heat->unproven) ||
	    (history && now_ns < history->rests_until_ns))
		return 0;
	if (history && line_history_is_proving(history))
		return (double)PROVING_WEIGHT * heat->ticks;
	return heat->ticks / (1.0 + (history ? history->bursts : 0));
}

static void count_burst(struct hot_lines *lines, const struct watch_key *key, uint64_t now_ns)
{
	if (lines->history.count >= MAX_HISTORIES)
		hash_table_clear(&lines->history);
	struct line_history *history = hot_lines_history(lines, key);

	if (++history->bursts > EAGER_BURSTS)
		history->rests_until_ns =
			now_ns + (uint64_t)REST_STEP_NS *
					 MIN(history->bursts - EAGER_BURSTS, MAX_REST_STEPS);
}

bool hot_lines_choose(struct hot_lines *lines, uint64_t now_ns, struct line_heat *chosen)
{
	double highest = 0;

	HASH_FOR_EACH(heat, &lines->heat, struct line_heat) {
		double claim = claim_of(lines, heat, now_ns);

		if (claim > highest) {
			highest = claim;
			*chosen = *heat;
		}
	}
	hash_table_clear(&lines->heat);
	if (highest > 0)
		count_burst(lines, &chosen->key, now_ns);
	return highest > 0;
}

bool line_history_is_proving(const struct line_history *history)
{
	return history->partner_hits && history->partner_hits < AMPLE_PARTNER_HITS &&
	       history->bursts < EAGER_BURSTS;
}

struct line_history *hot_lines_history(struct hot_lines *lines, const struct watch_key *key)
{
	return HASH_INSERT(&lines->history, struct line_history, key);
}

void hot_lines_fini(struct hot_lines *lines)
{
	hash_table_fini(&lines->heat);
	hash_table_fini(&lines->history);
}
