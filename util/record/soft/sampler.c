// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/sampler.h"

#include "util/record/soft/attribution.h"
#include "util/record/soft/sample_output.h"
#include "util/record/soft/watcher.h"

struct sampler {
	struct sampler_settings settings;
	struct resolver resolver;
	struct sample_output output;
	struct watcher watcher;
};

static void take_tick(struct sampler *sampler, struct run *run, const struct sample_record *tick)
{
	struct snapshot snapshot;
	struct accesses accesses;

	accesses.count = 0;
	if (snapshot_of(&snapshot, sampler->settings.set, tick))
		resolver_find(&sampler->resolver, &snapshot, ARRIVAL_UNKNOWN, &accesses);
	const struct access *charged = attribution_charge(&accesses);

	sample_output_add(&sampler->output, run, ROLE_MEASURED, tick, charged);
	if (sampler->settings.watchpoints)
		watcher_note_tick(&sampler->watcher, tick, charged, &accesses);
	for (size_t i = 0; i < accesses.count; i++)
		if (attribution_is_evidence(&accesses, &accesses.items[i], charged))
			sample_output_add(&sampler->output, run, ROLE_NEARBY, tick,
					  &accesses.items[i]);
}

/* Hits are read ahead of the other records, and wait for their turn. */
static void write_hits_until(struct sampler *sampler, struct run *run, uint64_t time_ns)
{
	struct sample_record hit;
	struct access access;

	while (watcher_next_hit(&sampler->watcher, time_ns, &hit, &access))
		sample_output_add(&sampler->output, run, ROLE_WATCHPOINT, &hit, &access);
}

static bool observe(void *self, struct run *run, const struct observed_record *observed,
		    struct error *err UNUSED)
{
	struct sampler *sampler = self;
	struct sample_record tick;

	write_hits_until(sampler, run, observed->origin.time_ns);
	if (observed->record.type != PERF_RECORD_SAMPLE)
		resolver_follow(&sampler->resolver, &observed->record);
	else if (observed->event == sampler->settings.timer_event &&
		 sample_record_parse(&tick, observed->attr, &observed->record))
		take_tick(sampler, run, &tick);
	return true;
}

static bool watch(void *self, struct run *run UNUSED, uint64_t now_ns, uint64_t *next_ns,
		  struct error *err UNUSED)
{
	struct sampler *sampler = self;

	*next_ns = watcher_advance(&sampler->watcher, now_ns);
	return true;
}

static bool finish(void *self, struct run *run, struct notes *notes UNUSED,
		   struct error *err UNUSED)
{
	struct sampler *sampler = self;

	write_hits_until(sampler, run, UINT64_MAX);
	soft_summary_write(run_writer(run), &sampler->watcher.summary);
	return true;
}

static void sampler_free(void *self)
{
	struct sampler *sampler = self;

	watcher_fini(&sampler->watcher);
	sample_output_fini(&sampler->output);
	resolver_fini(&sampler->resolver);
	free(sampler);
}

struct run_hook sampler_hook(const struct sampler_settings *settings)
{
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));

	sampler->settings = *settings;
	sampler->resolver.set = settings->set;
	sampler->output.settings = &sampler->settings;
	sampler->watcher.resolver = &sampler->resolver;
	sampler->watcher.summary.watchpoints =
		settings->watchpoints ? WATCHPOINTS_ON : WATCHPOINTS_OFF;
	return (struct run_hook){ .self = sampler,
				  .observe = observe,
				  .tick = settings->watchpoints ? watch : NULL,
				  .finish = finish,
				  .free = sampler_free };
}
