// SPDX-License-Identifier: GPL-2.0-only
/* The single accesses to some lines, with their times: what sharing is judged from. */
#pragma once

#include "util/base/array.h"
#include "util/sample/access_class.h"
#include "util/sample/mem_sample.h"

enum {
	TOUCH_PRESUMED = ROLE_COUNT, /* a role: it counts as time, but is no evidence */
	MAX_TOUCHED_BYTES = 512, /* the largest line, doubled */
};

struct touch {
	uint64_t time_ns;
	uint32_t line; /* the number that the caller gave it */
	int32_t tid; /* -1 if unknown */
	int16_t cpu; /* -1 if unknown */
	int16_t offset; /* negative if the access begins in the line before */
	uint8_t size; /* from @offset; 0 until it is known */
	uint8_t weight; /* in periods: a long recording samples in windows, and each sample then
			   stands for more */
	uint8_t role; /* enum sample_role, or TOUCH_PRESUMED */
	/* With no bit left undefined, since touches are compared as bytes. */
	bool writes : 1, snooped : 1;
	uint8_t unused : 6;
};

struct touch_list {
	struct touch *items;
	size_t count;
};

/* Zeroed is empty. */
struct touches {
	ARRAY(struct touch) all;
	size_t *starts; /* of each line's, once they are grouped */
};

/*
 * Memory is bounded by keeping the touches of some slices of time only, which are spread evenly
 * over the run. Pairs within a slice are all there, so the ratios between counts of pairs hold.
 */
struct time_slices {
	unsigned shift; /* from a time to its slice's number */
	uint64_t first_ns;
	uint64_t kept; /* the part of the slices, in units of 2^-64 */
};

struct time_slices time_slices_for(uint64_t samples, uint64_t first_ns, uint64_t period_ns);

static inline bool time_slices_keep(const struct time_slices *slices, uint64_t time_ns)
{
	return ((time_ns - slices->first_ns) >> slices->shift) * 0x9e3779b97f4a7c15 <= slices->kept;
}

/* @timer_ns is 0 unless a timer took the sample. */
static inline struct touch touch_of(const struct mem_sample *sample, uint32_t line, int offset,
				    struct access_kind kind, uint64_t timer_ns)
{
	uint64_t periods = timer_ns ? sample->period / timer_ns : 1;

	return (struct touch){
		.time_ns = sample->time_ns,
		.line = line,
		.tid = sample->tid,
		.cpu = (int16_t)(MAX(sample->cpu, -1) % INT16_MAX),
		.offset = (int16_t)offset,
		.size = MIN(sample->size, UINT8_MAX),
		.weight = MIN(MAX(periods, 1), UINT8_MAX),
		.role = sample->misc & SAMPLE_MISC_PRESUMED ? TOUCH_PRESUMED : sample->role,
		.writes = kind.writes,
		.snooped = kind.snooped,
	};
}

/* Only accesses from two CPUs and two threads can happen at once. The unknown differs from all. */
static inline bool touches_may_coincide(const struct touch *a, const struct touch *b)
{
	return (a->cpu != b->cpu || (a->cpu < 0 && a->tid != b->tid)) &&
	       (a->tid != b->tid || a->tid < 0);
}

/* Whether it stands for time, or for events: evidence does not. */
static inline bool touch_is_sample(const struct touch *touch)
{
	return touch->role == ROLE_MEASURED || touch->role == TOUCH_PRESUMED;
}

/* Takes over the touches of @more. */
void touches_merge(struct touches *touches, struct touches *more);

/* Call it once, after the last touch is added. All line numbers are below @line_count. */
void touches_group(struct touches *touches, size_t line_count, unsigned threads);

/* In no useful order. Threads may work on different lines' at once. */
struct touch_list touches_of_line(const struct touches *touches, size_t line);

/* Keeps at most the first @kept[line] touches of each line, and frees the others' memory. */
void touches_keep(struct touches *touches, const size_t *kept, size_t line_count);

/* By time; the same order for any order before. Touches of one timer sample end up together. */
void touch_list_sort(struct touch_list list);

void touches_fini(struct touches *touches);
