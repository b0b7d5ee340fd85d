// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/sampler.h"

#include "util/base/clock.h"
#include "util/record/soft/duty_cycle.h"
#include "util/record/soft/resolve/attribution.h"
#include "util/record/soft/resolve/joins.h"
#include "util/record/soft/sample_output.h"
#include "util/record/soft/watch/watcher.h"

enum {
	MAX_OWN_COST_NS = 20000, /* more is from the time before the program got busy */
	IDLE_TICK_NS = 100000000, /* between looks at whether the first stretch is over */
};

struct sampler {
	struct sampler_settings
		settings; /* its period is the time that the current tick stands for */
	struct duty_cycle cycle;
	uint64_t watcher_due_ns;
	uint64_t cpu_at_start_ns;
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

	sampler->settings.period_ns = duty_cycle_weigh(&sampler->cycle, tick->time_ns);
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

static void begin_sampling(void *self, struct run *run UNUSED)
{
	((struct sampler *)self)->cpu_at_start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* With every CPU busy, the recorder's own time is taken from the program too. */
static uint64_t cost_of_tick_ns(const struct sampler *sampler, struct run *run)
{
	const struct sampler_settings *settings = &sampler->settings;
	uint64_t own_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - sampler->cpu_at_start_ns;

	return MIN(own_ns / sampler->cycle.ticks, MAX_OWN_COST_NS) +
	       settings->tick_cost_ns(settings->source, run, settings->timer_event);
}

/* Bursts wait for a window, but one that is under way is ended on time. */
static bool keep_time(void *self, struct run *run, uint64_t raw_ns, uint64_t *next_ns,
		      struct error *err UNUSED)
{
	struct sampler *sampler = self;
	struct duty_cycle *cycle = &sampler->cycle;
	int64_t offset_ns = run_clock_offset_ns(run);

	if (duty_cycle_wants_cost(cycle, raw_ns + offset_ns))
		duty_cycle_settle(cycle, cost_of_tick_ns(sampler, run));
	uint64_t wait_ns = duty_cycle_advance(cycle, run_now_ns() + offset_ns);

	*next_ns = run_now_ns() + (wait_ns ? wait_ns : IDLE_TICK_NS);
	run_pause_sampling(run, cycle->in_gap);
	if (raw_ns >= sampler->watcher_due_ns &&
	    (!cycle->in_gap || sampler->watcher.watches.count)) {
		wait_ns = watcher_advance(&sampler->watcher, raw_ns + offset_ns);
		sampler->watcher_due_ns = wait_ns ? run_now_ns() + wait_ns : UINT64_MAX;
	}
	if (!cycle->in_gap || sampler->watcher.watches.count)
		*next_ns = MIN(*next_ns, sampler->watcher_due_ns);
	return true;
}

static void end_part(void *self, struct run *run)
{
	soft_summary_write(run_writer(run), &((struct sampler *)self)->watcher.summary);
}

static bool finish(void *self, struct run *run, struct notes *notes, struct error *err UNUSED)
{
	struct sampler *sampler = self;

	watcher_finish(&sampler->watcher, notes);
	write_hits_until(sampler, run, UINT64_MAX);
	end_part(sampler, run);
	if (sampler->cycle.duty > 0 && sampler->cycle.duty < 1)
		notes_remark(
			notes,
			"To keep within an overhead of %g%%, later samples were taken in windows that cover %.0f%% of the time; --overhead sets that.",
			100 * sampler->cycle.budget, 100 * sampler->cycle.duty);
	return true;
}

static void sampler_free(void *self)
{
	struct sampler *sampler = self;

	duty_cycle_fini(&sampler->cycle);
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
	sampler->cycle = (struct duty_cycle){ settings->period_ns, settings->budget };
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
				  .begin_sampling = begin_sampling,
				  .tick = keep_time,
				  .end_part = end_part,
				  .finish = finish,
				  .free = sampler_free };
}
