// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/heap_plan.h"

#include "util/base/clock.h"
#include "util/base/scoped.h"
#include "util/heap/heap_section.h"
#include "util/record/heap/clock_drift.h"
#include "util/record/heap/collector.h"
#include "util/record/heap/preload.h"

enum {
	CLOCK_CHECK_NS = NS_PER_SECOND,
	LONG_WAIT_NS = NS_PER_SECOND / 10,
};

struct heap_run {
	struct preload preload;
	struct collector collector;
	struct clock_drift drift;
};

static bool prepare(void *self, struct run *run, struct error *err)
{
	struct heap_run *heap = self;

	if (!inbox_open(&heap->collector.inbox, err) || !preload_init(&heap->preload, err))
		return false;
	SCOPED_FREE char *libraries = preload_list(&heap->preload);
	/* AddressSanitizer would refuse to start behind the tracker, which passes every call on. */
	SCOPED_FREE char *asan = xasprintf("verify_asan_link_order=0:%s",
					   getenv("ASAN_OPTIONS") ? getenv("ASAN_OPTIONS") : "");

	run_set_environment(run, "LD_PRELOAD", libraries);
	run_set_environment(run, "ASAN_OPTIONS", asan);
	run_set_environment(run, CHANNEL_VARIABLE, heap->collector.inbox.address);
	return true;
}

static bool start(void *self, struct run *run UNUSED, struct error *err)
{
	return collector_start(&((struct heap_run *)self)->collector, err);
}

static bool tick(void *self, struct run *run, uint64_t now_ns, uint64_t *next_ns,
		 struct error *err UNUSED)
{
	clock_drift_note(&((struct heap_run *)self)->drift, now_ns, run_clock_offset_ns(run));
	*next_ns = now_ns + CLOCK_CHECK_NS;
	return true;
}

static void add_notes(const struct heap_run *heap, const struct block_table *table,
		      const char *program, struct notes *notes)
{
	const struct channel *channel = heap->collector.inbox.channel;

	if (channel->met_sanitizer)
		notes_warn(notes,
			   "--heap left a program alone because a sanitizer owns its allocator. "
			   "Build it without -fsanitize to get allocation sites.");
	if (channel->met_own_malloc)
		notes_warn(notes,
			   "--heap saw no blocks of a program that has its own malloc(), from an "
			   "allocator or a sanitizer that is linked in. Link that dynamically, or "
			   "leave it out, to get allocation sites.");
	if (channel->met_musl)
		notes_warn(notes,
			   "--heap cannot unwind a program that is built on musl: its blocks "
			   "have no callers, and those of strdup() and the like have no site.");
	if (!table->images.count && !channel->met_sanitizer)
		notes_warn(notes,
			   "--heap tracked nothing: %s did not load the tracker, as a statically "
			   "linked or setuid program does not. Link it dynamically to get "
			   "allocation sites.",
			   program);
	if (channel->waited_ns > LONG_WAIT_NS)
		notes_warn(notes, "The program allocated faster than --heap could follow, and was "
				  "slowed down. Record without it to measure shares of time.");
	block_table_explain_gaps(table, "heap blocks", notes);
}

static void write_table(struct heap_run *heap, struct run *run, struct block_table *table)
{
	SCOPED(buffer) body = { 0 };

	clock_drift_note(&heap->drift, run_now_ns(), run_clock_offset_ns(run));
	clock_drift_apply(&heap->drift, table);
	heap_section_encode(&body, table);
	writer_set_extension(run_writer(run), EXTENSION_HEAP, HEAP_SECTION_VERSION, &body);
}

static void end_part(void *self, struct run *run)
{
	struct heap_run *heap = self;
	SCOPED(block_table) table = { 0 };
	uint64_t latest_ns = run_latest_ns(run);
	struct error ignored;

	collector_end_part(&heap->collector, &table,
			   latest_ns ? latest_ns - run_clock_offset_ns(run) : 0);
	/* The program should not wait for the file. If this fails, so does begin_part. */
	collector_start(&heap->collector, &ignored);
	write_table(heap, run, &table);
}

static bool finish(void *self, struct run *run, struct notes *notes, struct error *err UNUSED)
{
	struct heap_run *heap = self;
	SCOPED(block_table) table = { 0 };

	collector_finish(&heap->collector, &table);
	write_table(heap, run, &table);
	add_notes(heap, &table, run_plan(run)->request->command[0], notes);
	return true;
}

static void release(void *self)
{
	struct heap_run *heap = self;

	collector_fini(&heap->collector);
	preload_fini(&heap->preload);
	clock_drift_fini(&heap->drift);
	free(heap);
}

bool heap_plan_add(struct plan *plan, struct error *err)
{
	if (!plan->request->command) {
		error_usage(err,
			    "--heap needs a command to start: it cannot enter a running process");
		return error_remedy(err, "memprof record --heap -- COMMAND");
	}
	plan_add_hook(plan, (struct run_hook){ .self = xcalloc(1, sizeof(struct heap_run)),
					       .prepare = prepare,
					       .start = start,
					       .tick = tick,
					       .end_part = end_part,
					       .begin_part = start,
					       .finish = finish,
					       .free = release });
	return true;
}
