// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/access_scan.h"

#include "util/base/scoped.h"

struct running_scan {
	const struct access_scan *scan;
	const bool *counted; /* for each event; NULL if all that can have samples are */
	void *states[WORKERS_MAX];
};

static size_t preselect(void *context, struct mem_sample *samples, size_t count)
{
	const struct running_scan *running = context;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		if (!running->counted[samples[i].event])
			continue;
		if (kept++ != i)
			samples[kept - 1] = samples[i];
	}
	return kept;
}

static bool consume(void *context, unsigned worker, const struct mem_sample *samples, size_t count,
		    struct error *err UNUSED)
{
	struct running_scan *running = context;

	if (!running->states[worker])
		running->states[worker] = xcalloc(1, running->scan->state_size);
	running->scan->consume(running->scan->context, running->states[worker], samples, count);
	return true;
}

bool access_scan_run(struct recording *recording, const struct access_scan *scan, struct error *err)
{
	SCOPED_FREE bool *counted = xcalloc(recording->events.list.count, sizeof(*counted));
	struct running_scan running = { .scan = scan };

	for (size_t event = 0; event < recording->events.list.count; event++) {
		bool has_samples = event >= recording->file.events.list.count ||
				   recording->index.sample_runs.count;

		counted[event] = recording_counts_event(recording, event);
		if (has_samples && !counted[event])
			running.counted = counted;
	}
	struct scan samples = { scan->stage, running.counted ? preselect : NULL, consume, &running,
				scan->sieve };
	bool done = scan_parallel(recording, &samples, err);

	for (int worker = 0; worker < WORKERS_MAX; worker++) {
		if (running.states[worker] && scan->collect)
			scan->collect(scan->context, running.states[worker]);
		free(running.states[worker]);
	}
	return done;
}
