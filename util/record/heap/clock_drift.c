// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/clock_drift.h"

void clock_drift_note(struct clock_drift *drift, uint64_t time_ns, int64_t offset_ns)
{
	ARRAY_PUSH(&drift->offsets, (struct clock_offset){ time_ns, offset_ns });
}

static int64_t offset_at(const struct clock_drift *drift, uint64_t time_ns)
{
	const struct clock_offset *before = drift->offsets.items;
	const struct clock_offset *after = ARRAY_LAST(&drift->offsets);

	if (time_ns <= before->time_ns || time_ns >= after->time_ns)
		return time_ns <= before->time_ns ? before->offset_ns : after->offset_ns;
	while (after - before > 1) {
		const struct clock_offset *middle = before + (after - before) / 2;

		*(middle->time_ns <= time_ns ? &before : &after) = middle;
	}
	double part = (double)(time_ns - before->time_ns) / (after->time_ns - before->time_ns);

	return before->offset_ns + (int64_t)(part * (after->offset_ns - before->offset_ns));
}

/* Both extremes stand for "never". */
static void convert(const struct clock_drift *drift, uint64_t *time_ns)
{
	if (*time_ns && *time_ns != BLOCK_NEVER_FREED)
		*time_ns += offset_at(drift, *time_ns);
}

void clock_drift_apply(const struct clock_drift *drift, struct block_table *table)
{
	if (!drift->offsets.count)
		return;
	convert(drift, &table->cut_off_ns);
	ARRAY_FOR_EACH(image, &table->images) {
		convert(drift, &image->from_ns);
		convert(drift, &image->inherits_until_ns);
	}
	ARRAY_FOR_EACH(block, &table->blocks) {
		convert(drift, &block->from_ns);
		convert(drift, &block->until_ns);
		block->until_ns = MAX(block->until_ns, block->from_ns);
	}
}

void clock_drift_fini(struct clock_drift *drift)
{
	ARRAY_FREE(&drift->offsets);
}
