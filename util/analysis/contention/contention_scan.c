// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/contention.h"

#include "util/analysis/contention/access_scan.h"
#include "util/base/scoped.h"

struct running_line_scan {
	const struct contention *contention;
	const struct line_scan *scan;
};

static void visit_batch(void *context, void *state, const struct mem_sample *samples, size_t count)
{
	const struct running_line_scan *running = context;
	const struct contention *contention = running->contention;

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		struct line_key key = line_key_of(sample, contention->line_size);
		size_t line = sample->addr ? line_set_find(&contention->positions, &key) :
					     LINE_NOT_IN_SET;

		if (line != LINE_NOT_IN_SET || running->scan->other_lines_too)
			running->scan->visit(running->scan->context, state, line, sample);
	}
}

static void collect(void *context, void *state)
{
	const struct line_scan *scan = ((struct running_line_scan *)context)->scan;

	scan->collect(scan->context, state);
}

void contention_scan(struct contention *contention, const struct line_scan *scan)
{
	SCOPED(address_sieve) sieve = { 0 };
	struct running_line_scan running = { contention, scan };
	struct access_scan accesses = {
		.stage = scan->stage,
		.sieve = scan->other_lines_too ? NULL : &sieve,
		.state_size = scan->state_size,
		.consume = visit_batch,
		.collect = collect,
		.context = &running,
	};
	struct error err;

	line_set_make_sieve(&contention->positions, contention->line_size, &sieve);
	if (!access_scan_run(contention->recording, &accesses, &err))
		notes_warn(contention->recording->notes, "Some details are incomplete: %s.",
			   err.text);
}
