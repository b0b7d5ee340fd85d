// SPDX-License-Identifier: GPL-2.0-only
#include "util/heap/slab.h"

#include "util/base/scoped.h"
#include "util/heap/ledger.h"
#include "util/machine/tracepoints.h"
#include "util/sample/scan.h"

const struct slab_tracepoint slab_tracepoints[] = {
	{ "kmem:kmalloc", .allocates = true },
	{ "kmem:kmalloc_node", .allocates = true, .optional = true },
	{ "kmem:kmem_cache_alloc", .allocates = true },
	{ "kmem:kmem_cache_alloc_node", .allocates = true, .optional = true },
	{ "kmem:kfree" },
	{ "kmem:kmem_cache_free" },
	{ NULL },
};

struct slab_event {
	bool usable, allocates;
	struct tracepoint_field pointer, size, call_site;
};

struct slab_reader {
	const struct recording *recording;
	struct slab_event *events; /* for each of the recording's */
	struct ledger ledger;
};

static struct slab_event describe_event(const struct tracepoint *tracepoint)
{
	const struct slab_tracepoint *known = slab_tracepoints;
	struct slab_event event = { 0 };

	while (known->name && strcmp(known->name, tracepoint_name(tracepoint)) != 0)
		known++;
	event.allocates = known->allocates;
	event.usable = known->name && tracepoint_field_find(tracepoint, "ptr", &event.pointer) &&
		       (!known->allocates ||
			(tracepoint_field_find(tracepoint, "bytes_req", &event.size) &&
			 tracepoint_field_find(tracepoint, "call_site", &event.call_site)));
	return event;
}

/* False if none of them allocates. */
static bool describe_events(struct slab_event *events, struct recording *recording)
{
	struct tracepoints *tracepoints = tracepoints_new(&recording->file, recording->notes);
	bool allocates = false, frees = false;

	for (size_t i = 0; i < recording->events.list.count; i++) {
		const struct tracepoint *tracepoint =
			tracepoints_find(tracepoints, &recording->events.list.items[i]);

		if (tracepoint)
			events[i] = describe_event(tracepoint);
		allocates |= events[i].usable && events[i].allocates;
		frees |= events[i].usable && !events[i].allocates;
	}
	tracepoints_free(tracepoints);
	if (allocates && (!frees || recording->machine.loss.lost_records))
		notes_warn(recording->notes,
			   "Some kmem events were lost or not recorded, so a slab "
			   "object may be given to an earlier owner.");
	return allocates;
}

/* The call site, and what follows it in the kernel's part of @chain. */
static size_t stack_from(uint64_t call_site, struct cursor chain, uint64_t *returns)
{
	size_t depth = 1;

	returns[0] = call_site;
	while (chain.left && cursor_u64(&chain) != call_site)
		;
	while (chain.left && depth < BLOCK_MAX_STACK_DEPTH &&
	       (returns[depth] = cursor_u64(&chain)) < PERF_CONTEXT_MAX)
		depth++;
	return depth;
}

static void allocate(struct ledger *ledger, const struct slab_event *event,
		     const struct sample_record *fields, struct heap_block block)
{
	uint64_t call_site, returns[BLOCK_MAX_STACK_DEPTH];

	if (!tracepoint_field_read(&event->size, fields->raw, &block.size) ||
	    !tracepoint_field_read(&event->call_site, fields->raw, &call_site))
		return;
	block.site = block_store_site(&ledger->store, BLOCK_SLAB, returns,
				      stack_from(call_site, fields->callchain, returns));
	ledger_allocate(ledger, block);
}

static size_t keep_slab_events(void *context, struct mem_sample *samples, size_t count)
{
	const struct slab_reader *reader = context;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (reader->events[samples[i].event].usable)
			samples[kept++] = samples[i];
	return kept;
}

static bool take_events(void *context, unsigned worker UNUSED, const struct mem_sample *samples,
			size_t count, struct error *err UNUSED)
{
	struct slab_reader *reader = context;

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		const struct slab_event *event = &reader->events[sample->event];
		struct heap_block block = { .from_ns = sample->time_ns };
		struct sample_record fields;

		if (!recording_parse_sample(reader->recording, sample, &fields) ||
		    !tracepoint_field_read(&event->pointer, fields.raw, &block.start) ||
		    !block.start)
			continue;
		if (event->allocates)
			allocate(&reader->ledger, event, &fields, block);
		else
			ledger_free(&reader->ledger, 0, block.start, block.from_ns);
	}
	return true;
}

bool slab_read(struct block_table *table, struct recording *recording, struct error *err)
{
	SCOPED_FREE struct slab_event *events =
		xcalloc(recording->events.list.count, sizeof(*events));
	struct slab_reader reader = { recording, events };
	struct scan scan = { "Reading slab events", keep_slab_events, take_events, &reader };
	struct sample_filter filter = recording->filter;

	if (!describe_events(events, recording))
		return true;
	ledger_begin_image(&reader.ledger, (struct block_image){ 0 });
	/* The user's filters do not apply: any thread may have allocated what the chosen ones use.
	 */
	recording->filter = (struct sample_filter){ 0 };
	bool done = scan_ordered(recording, &scan, err);

	recording->filter = filter;
	if (done)
		ledger_close(&reader.ledger, table);
	ledger_fini(&reader.ledger);
	return done;
}
