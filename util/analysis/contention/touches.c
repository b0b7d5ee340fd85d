// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/touches.h"

#include "util/analysis/contention/access_scan.h"
#include "util/base/scoped.h"

enum {
	TOUCHES_PER_PASS = 4 << 20
};

/* The tally says how many touches each line has, so all workers fill one array in place. */
struct pass {
	uint32_t line_size;
	size_t first_line;
	struct line_set lines;
	ARRAY(size_t) starts; /* one more than there are lines */
	atomic_size_t *filled;
	struct touch *touches;
	touches_visitor *visit;
	void *context;
};

static void pass_fini(struct pass *pass)
{
	line_set_fini(&pass->lines);
	ARRAY_FREE(&pass->starts);
	free((void *)pass->filled);
	free(pass->touches);
}

static void plan_pass(struct pass *pass, const struct tally_line *const *lines, size_t line_count)
{
	size_t total = 0;

	for (size_t i = pass->first_line; i < line_count && total < TOUCHES_PER_PASS; i++) {
		line_set_add(&pass->lines, &lines[i]->key);
		ARRAY_PUSH(&pass->starts, total);
		for (size_t row = 0; row < lines[i]->row_count; row++)
			total += lines[i]->rows[row].count;
	}
	pass->filled = xcalloc(pass->starts.count, sizeof(*pass->filled));
	pass->touches = xcalloc(total, sizeof(*pass->touches));
	ARRAY_PUSH(&pass->starts, total);
}

static void record_batch(void *context, void *kinds, const struct mem_sample *samples, size_t count)
{
	struct pass *pass = context;

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		size_t line = line_set_find(
			&pass->lines, (struct line_key[]){ line_key_of(sample, pass->line_size) });
		struct access_kind kind = kind_cache_get(kinds, sample);

		if (line == LINE_NOT_IN_SET || !tally_takes(sample, kind))
			continue;
		uint8_t role = sample->misc & SAMPLE_MISC_PRESUMED ? TOUCH_PRESUMED : sample->role;
		size_t at = pass->starts.items[line] + pass->filled[line]++;

		/* More than were tallied can come only from a file that is being changed. */
		if (at < pass->starts.items[line + 1])
			pass->touches[at] = (struct touch){ sample->time_ns, sample->tid,
							    MAX(sample->cpu, -1) % INT16_MAX, role,
							    kind.writes };
	}
}

static int compare_touches(const void *left, const void *right)
{
	const struct touch *a = left, *b = right;

	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns) :
					  memcmp(a, b, sizeof(*a));
}

static bool visit_line(void *context, unsigned worker UNUSED, size_t line, struct error *err UNUSED)
{
	const struct pass *pass = context;
	struct touch *touches = pass->touches + pass->starts.items[line];
	size_t count = pass->starts.items[line + 1] - pass->starts.items[line];

	qsort(touches, count, sizeof(*touches), compare_touches);
	pass->visit(pass->context, pass->first_line + line, touches, count);
	return true;
}

bool touches_visit(struct recording *recording, uint32_t line_size,
		   const struct tally_line *const *lines, size_t line_count, touches_visitor *visit,
		   void *context, struct error *err)
{
	static const char stage[] = "Comparing times";

	for (size_t done = 0; done < line_count;) {
		SCOPED(pass) pass = { .line_size = line_size,
				      .first_line = done,
				      .visit = visit,
				      .context = context };
		SCOPED(address_sieve) sieve = { 0 };
		struct access_scan scan = { .stage = stage,
					    .sieve = &sieve,
					    .state_size = sizeof(struct kind_cache),
					    .consume = record_batch,
					    .context = &pass };

		plan_pass(&pass, lines, line_count);
		line_set_make_sieve(&pass.lines, line_size, &sieve);
		if (!access_scan_run(recording, &scan, err) ||
		    !workers_run(&recording->workers, stage, pass.lines.lines.count, visit_line,
				 &pass, err))
			return false;
		done += pass.lines.lines.count;
	}
	return true;
}

size_t touches_merge_sightings(const struct touch *touches, size_t count, struct touch *out)
{
	size_t kept = 0;

	for (const struct touch *touch = touches; touch < touches + count; touch++) {
		if (!touch_is_sighting(touch))
			continue;
		if (kept && out[kept - 1].time_ns == touch->time_ns &&
		    out[kept - 1].tid == touch->tid)
			out[kept - 1].writes |= touch->writes;
		else
			out[kept++] = *touch;
	}
	return kept;
}
