// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/overview/census.h"

#include "util/base/scoped.h"
#include "util/sample/scan.h"

static struct census census_empty(size_t events)
{
	return (struct census){ xcalloc(events, sizeof(uint64_t)), .first_ns = TIME_UNKNOWN };
}

static bool count_batch(void *context, unsigned worker, const struct mem_sample *samples,
			size_t count, struct error *err UNUSED)
{
	struct census *shared = (struct census *)context + worker, own = *shared;

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		own.samples[sample->event]++;
		own.first_ns = MIN(own.first_ns, sample->time_ns);
		if (sample->time_ns != TIME_UNKNOWN)
			own.last_ns = MAX(own.last_ns, sample->time_ns);
	}
	*shared = own;
	return true;
}

static void absorb(struct census *census, struct census *part, size_t events)
{
	for (size_t event = 0; event < events; event++)
		census->samples[event] += part->samples[event];
	census->first_ns = MIN(census->first_ns, part->first_ns);
	census->last_ns = MAX(census->last_ns, part->last_ns);
	census_fini(part);
}

bool census_take(struct census *census, struct recording *recording, struct error *err)
{
	size_t events = recording->events.list.count, workers = recording->workers.count;
	SCOPED_FREE struct census *parts = xcalloc(workers, sizeof(*parts));
	const struct scan scan = { .stage = "Counting", .consume = count_batch, .context = parts };

	for (size_t i = 0; i < workers; i++)
		parts[i] = census_empty(events);
	bool scanned = scan_parallel(recording, &scan, err);

	*census = census_empty(events);
	for (size_t i = 0; i < workers; i++)
		absorb(census, &parts[i], events);
	return scanned;
}

void census_fini(struct census *census)
{
	free(census->samples);
	census->samples = NULL;
}
