// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/sampler.h"

#include "util/record/soft/resolve/attribution.h"
#include "util/record/soft/resolve/joins.h"
#include "util/record/soft/sample_output.h"
#include "util/record/soft/watch/watcher.h"

struct sampler {
	struct sampler_settings settings;
	struct resolver resolver;
	struct sample_output output;
	struct watcher watcher;
	struct joins joins;
};

/* For a tick at a branch target: the access just before it, in case that has run. Or NULL. */
static const struct access *find_suspect(struct sampler *sampler, const struct snapshot *snapshot,
					 struct accesses *in_sequence)
{
	resolver_find(&sampler->resolver, snapshot, ARRIVAL_IN_SEQUENCE, in_sequence);
	const struct access *charged = attribution_charge(in_sequence);

	return charged && charged->distance == -1 && !charged->in_frame ? charged : NULL;
}

static void write_tick(struct sampler *sampler, struct run *run, const struct sample_record *tick,
		       const struct accesses *accesses)
{
	const struct access *charged = attribution_charge(accesses);

	sample_output_add(&sampler->output, run, ROLE_MEASURED, tick, charged);
	for (size_t i = 0; i < accesses->count; i++)
		if (attribution_is_evidence(accesses, &accesses->items[i], charged))
			sample_output_add(&sampler->output, run, ROLE_NEARBY, tick,
					  &accesses->items[i]);
}

static void take_tick(struct sampler *sampler, struct run *run, const struct sample_record *tick)
{
	struct accesses certain = { 0 }, in_sequence;
	struct snapshot snapshot;

	if (snapshot_of(&snapshot, sampler->settings.set, tick))
		resolver_find(&sampler->resolver, &snapshot, ARRIVAL_UNKNOWN, &certain);
	const struct access *suspect =
		certain.join ? find_suspect(sampler, &snapshot, &in_sequence) : NULL;
	bool believed = joins_believe(&sampler->joins, tick, certain.join, suspect);

	if (!suspect)
		watcher_presume(&sampler->watcher, tick, &certain);
	write_tick(sampler, run, tick, suspect && believed ? &in_sequence : &certain);
	watcher_note_tick(&sampler->watcher, tick, suspect ? &in_sequence : &certain);
}

/* Hits are read ahead of the other records, and wait for their turn. */
static void write_hits_until(struct sampler *sampler, struct run *run, uint64_t time_ns)
{
	struct sample_record hit;
	struct access access;

	while (watcher_next_hit(&sampler->watcher, time_ns, &hit, &access)) {
		sample_output_add(&sampler->output, run, ROLE_WATCHPOINT, &hit, &access);
		joins_note_hit(&sampler->joins, &hit, &access);
	}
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

static bool watch(void *self, struct run *run, uint64_t now_ns, uint64_t *next_ns,
		  struct error *err UNUSED)
{
	struct sampler *sampler = self;
	uint64_t wait_ns = watcher_advance(&sampler->watcher, now_ns + run_clock_offset_ns(run));

	if (wait_ns)
		*next_ns = run_now_ns() + wait_ns;
	return true;
}

static bool finish(void *self, struct run *run, struct notes *notes, struct error *err UNUSED)
{
	struct sampler *sampler = self;

	watcher_finish(&sampler->watcher, notes);
	write_hits_until(sampler, run, UINT64_MAX);
	soft_summary_write(run_writer(run), &sampler->watcher.summary);
	return true;
}

static void sampler_free(void *self)
{
	struct sampler *sampler = self;

	joins_fini(&sampler->joins);
	watcher_fini(&sampler->watcher);
	sample_output_fini(&sampler->output);
	resolver_fini(&sampler->resolver);
	free(sampler);
}

struct run_hook sampler_hook(const struct sampler_settings *settings, struct burst_driver driver)
{
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));

	sampler->settings = *settings;
	sampler->resolver.set = settings->set;
	sampler->output.settings = &sampler->settings;
	sampler->output.resolver = &sampler->resolver;
	sampler->output.unwinds_chains = settings->unwinds_chains;
	sampler->watcher.resolver = &sampler->resolver;
	sampler->watcher.driver = driver;
	sampler->watcher.summary.watchpoints =
		settings->watchpoints ? WATCHPOINTS_ON : WATCHPOINTS_OFF;
	return (struct run_hook){ .self = sampler,
				  .observe = observe,
				  .tick = settings->watchpoints ? watch : NULL,
				  .finish = finish,
				  .free = sampler_free };
}
