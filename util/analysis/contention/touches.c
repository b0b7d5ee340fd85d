// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/touches.h"

#include <string.h>

#include "util/base/scoped.h"
#include "util/base/sort.h"
#include "util/base/workers.h"

enum {
	RADIX_BITS = 6,
	MAX_SCATTERED = 1 << 17,
	MAX_TIMED_SAMPLES = 1 << 21,
	SLICE_PERIODS =
		1024, /* at least; several times the widest window in which pairs are sought */
};

struct time_slices time_slices_for(uint64_t samples, uint64_t first_ns, uint64_t period_ns)
{
	struct time_slices slices = { .first_ns = first_ns, .kept = UINT64_MAX };

	if (samples <= MAX_TIMED_SAMPLES || !period_ns)
		return slices;
	while (slices.shift < 63 && (UINT64_C(1) << slices.shift) / SLICE_PERIODS < period_ns)
		slices.shift++;
	slices.kept = UINT64_MAX / samples * MAX_TIMED_SAMPLES;
	return slices;
}

void touches_merge(struct touches *touches, struct touches *more)
{
	if (!touches->all.count) {
		touches_fini(touches);
		*touches = *more;
		*more = (struct touches){ 0 };
	} else if (more->all.count) {
		ARRAY_RESERVE(&touches->all, touches->all.count + more->all.count);
		memcpy(touches->all.items + touches->all.count, more->all.items,
		       more->all.count * sizeof(struct touch));
		touches->all.count += more->all.count;
	}
	touches_fini(more);
}

/* Orders the touches of @count lines from @first on by groups of 2^@shift lines, in place. */
static void partition(const struct touches *touches, size_t first, size_t count, unsigned shift)
{
	const size_t *starts = touches->starts + first;
	size_t groups = ((count - 1) >> shift) + 1, filled[1 << RADIX_BITS];
	struct touch *all = touches->all.items;

	for (size_t group = 0; group < groups; group++)
		filled[group] = starts[group << shift];
	for (size_t group = 0; group < groups; group++) {
		size_t lines = MIN(count - (group << shift), (size_t)1 << shift);

		while (filled[group] < starts[(group << shift) + lines]) {
			struct touch moving = all[filled[group]];
			size_t home = (moving.line - first) >> shift, place = filled[home]++;

			if (home == group)
				continue;
			all[filled[group]] = all[place];
			all[place] = moving;
		}
	}
}

/* In one step, through a copy that stays in the cache. */
static void scatter(const struct touches *touches, size_t first, size_t count)
{
	const size_t *starts = touches->starts + first;
	size_t size = starts[count] - starts[0];
	SCOPED_FREE struct touch *copy = xreallocarray(NULL, size, sizeof(*copy));
	SCOPED_FREE size_t *filled = xreallocarray(NULL, count, sizeof(*filled));

	memcpy(copy, touches->all.items + starts[0], size * sizeof(*copy));
	memcpy(filled, starts, count * sizeof(*filled));
	for (size_t i = 0; i < size; i++)
		touches->all.items[filled[copy[i].line - first]++] = copy[i];
}

static void group_lines(const struct touches *touches, size_t first, size_t count, unsigned shift)
{
	if (touches->starts[first + count] - touches->starts[first] <= MAX_SCATTERED) {
		scatter(touches, first, count);
		return;
	}
	partition(touches, first, count, shift);
	for (size_t done = 0; shift && done < count; done += (size_t)1 << shift)
		group_lines(touches, first + done, MIN(count - done, (size_t)1 << shift),
			    shift - RADIX_BITS);
}

struct touch_grouping {
	const struct touches *touches;
	size_t line_count;
	unsigned shift; /* of the first digit */
};

static bool group_below_first_digit(void *context, unsigned worker UNUSED, size_t digit,
				    struct error *err UNUSED)
{
	const struct touch_grouping *grouping = context;
	size_t first = digit << grouping->shift;

	group_lines(grouping->touches, first,
		    MIN(grouping->line_count - first, (size_t)1 << grouping->shift),
		    grouping->shift - RADIX_BITS);
	return true;
}

/* A digit of the line's number at a time: a swap among many lines would miss every cache. */
void touches_group(struct touches *touches, size_t line_count, unsigned threads)
{
	unsigned shift = 0;
	struct error unused;

	touches->starts = xcalloc(line_count + 1, sizeof(*touches->starts));
	ARRAY_FOR_EACH(touch, &touches->all)
		touches->starts[touch->line + 1]++;
	for (size_t line = 0; line < line_count; line++)
		touches->starts[line + 1] += touches->starts[line];
	while (line_count > (size_t)1 << (shift + RADIX_BITS))
		shift += RADIX_BITS;
	if (line_count)
		partition(touches, 0, line_count, shift);
	if (shift && touches->all.count)
		workers_run(&(struct workers){ threads }, NULL, ((line_count - 1) >> shift) + 1,
			    group_below_first_digit,
			    &(struct touch_grouping){ touches, line_count, shift }, &unused);
}

struct touch_list touches_of_line(const struct touches *touches, size_t line)
{
	size_t count = touches->starts[line + 1] - touches->starts[line];

	return (struct touch_list){ count ? touches->all.items + touches->starts[line] : NULL,
				    count };
}

void touches_keep(struct touches *touches, const size_t *kept, size_t line_count)
{
	size_t count = 0;

	for (size_t line = 0; line < line_count; line++) {
		struct touch_list list = touches_of_line(touches, line);

		list.count = MIN(list.count, kept[line]);
		if (list.count)
			memmove(touches->all.items + count, list.items,
				list.count * sizeof(struct touch));
		touches->starts[line] = count;
		count += list.count;
	}
	touches->starts[line_count] = touches->all.count = touches->all.capacity = count;
	touches->all.items = xreallocarray(touches->all.items, MAX(count, 1), sizeof(struct touch));
}

static int compare_simultaneous(const void *left, const void *right)
{
	const struct touch *a = left, *b = right;

	if (a->tid != b->tid)
		return COMPARE(a->tid, b->tid);
	if (a->cpu != b->cpu)
		return COMPARE(a->cpu, b->cpu);
	return a->role != b->role ? COMPARE(a->role, b->role) : memcmp(a, b, sizeof(*a));
}

void touch_list_sort(struct touch_list list)
{
	sort_by_key_then(list.items, list.count, sizeof(*list.items), compare_simultaneous);
}

void touches_fini(struct touches *touches)
{
	ARRAY_FREE(&touches->all);
	free(touches->starts);
	touches->starts = NULL;
}
