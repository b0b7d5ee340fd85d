// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/history.h"

enum {
	FINDINGS_WITH_HISTORY = 64
};

struct history_scan {
	const struct contention *contention;
	struct contention_history *history;
	uint64_t slot_ns;
};

struct history_state {
	uint64_t all[HISTORY_SLOTS], contended[HISTORY_SLOTS];
	uint64_t findings[FINDINGS_WITH_HISTORY][HISTORY_SLOTS];
};

static void count_sample(void *context, void *private, size_t line, const struct mem_sample *sample)
{
	const struct history_scan *scan = context;
	struct history_state *state = private;
	uint64_t slot = (sample->time_ns - scan->history->first_ns) / scan->slot_ns;

	if (sample->role != ROLE_MEASURED || slot >= HISTORY_SLOTS)
		return;
	state->all[slot]++;
	size_t finding = line == LINE_NOT_IN_SET ? 0 : scan->contention->summaries[line].finding;

	if (finding)
		state->contended[slot]++;
	if (finding && finding <= FINDINGS_WITH_HISTORY)
		state->findings[finding - 1][slot]++;
}

static void collect(void *context, void *private)
{
	struct contention_history *history = ((struct history_scan *)context)->history;
	const struct history_state *state = private;

	for (size_t slot = 0; slot < HISTORY_SLOTS; slot++) {
		history->all[slot] += state->all[slot];
		history->contended[slot] += state->contended[slot];
		for (size_t i = 0; i < history->finding_count; i++)
			history->findings[i][slot] += state->findings[i][slot];
	}
}

const struct contention_history *history_build(struct contention *contention, size_t finding_count,
					       struct arena *arena)
{
	struct contention_history *history = ARENA_NEW(arena, struct contention_history, 1);
	const struct recording_totals *totals = &contention->totals;

	if (totals->first_ns >= totals->last_ns)
		return history;
	struct history_scan scan = { contention, history,
				     (totals->last_ns - totals->first_ns) / HISTORY_SLOTS + 1 };

	history->first_ns = totals->first_ns;
	history->last_ns = totals->last_ns;
	history->finding_count = MIN(finding_count, FINDINGS_WITH_HISTORY);
	history->findings = arena_alloc(arena, history->finding_count, sizeof(*history->findings));
	contention_scan(contention, &(struct line_scan){ "Placing in time",
							 sizeof(struct history_state), count_sample,
							 collect, &scan, .other_lines_too = true });
	return history;
}
