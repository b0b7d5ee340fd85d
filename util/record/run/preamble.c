// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/preamble.h"

#include "util/base/scoped.h"
#include "util/perfdata/write/encode_side_band.h"
#include "util/record/describe/host_features.h"
#include "util/record/describe/kernel_image.h"
#include "util/record/describe/processes.h"
#include "util/record/run/calibrate.h"
#include "util/record/run/event_control.h"
#include "util/record/sysfs.h"

static uint64_t highest_id(const struct events *opened)
{
	uint64_t highest = 0;

	ARRAY_FOR_EACH(event, &opened->list)
		ARRAY_FOR_EACH(id, &event->ids)
			highest = MAX(highest, *id);
	return highest;
}

/*
 * The LOST and THROTTLE records of a consumed event still reach the file, and perf gives up on an
 * id that it does not know. So the tracking event answers for those ids.
 */
static void add_file_event(struct events *listed, const struct run *run, size_t position)
{
	const struct planned_event *planned = run->plan->events.items;
	const struct event *opened = run->events.opened.list.items;
	size_t count = run->plan->events.count;
	struct perf_event_attr attr = planned[position].attr;
	SCOPED_ARRAY ARRAY(uint64_t) ids = { 0 };

	if (planned[position].use == EVENT_DERIVED)
		ARRAY_PUSH(&ids, run->first_derived_id + position);
	for (size_t i = count; i--;)
		if (i == position || (position == count - 1 && planned[i].use == EVENT_CONSUMED))
			ARRAY_FOR_EACH(id, &opened[i].ids)
				ARRAY_PUSH(&ids, *id);
	attr.read_format = PERF_FORMAT_ID;
	events_add(listed, &attr, planned[position].name, ids.items, ids.count);
}

bool preamble_create_file(struct run *run, struct error *err)
{
	const struct record_request *request = run->plan->request;
	struct writer_options options = { request_output(request), request->zstd_level };
	SCOPED(events) listed = { 0 };

	run->first_derived_id = highest_id(&run->events.opened) + 1;
	for (size_t i = 0; i < run->plan->events.count; i++)
		if (run->plan->events.items[i].use != EVENT_CONSUMED)
			add_file_event(&listed, run, i);
	/* A FIFO does not open until it has a reader. */
	signals_expose(&run->signals);
	run->writer = writer_new(&options, &listed, err);
	signals_shield(&run->signals);
	if (run->writer)
		intake_init(&run->intake, run, &run->events, run->writer);
	return run->writer != NULL;
}

/* The kernel may update the page at any time, and counts each update in its lock. */
static struct perf_event_mmap_page read_control_page(const struct perf_event_mmap_page *page)
{
	struct perf_event_mmap_page copy;
	uint32_t before;

	do {
		before = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
		memcpy(&copy, page, sizeof(copy));
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (before & 1 || before != __atomic_load_n(&page->lock, __ATOMIC_RELAXED));
	return copy;
}

/* Tells a decoder which trace stream each id belongs to. */
static void add_id_index(struct buffer *out, const struct event_set *set, size_t position)
{
	const struct cpu_ring *ring = &set->rings.items[position];
	uint64_t id;

	for (size_t event = 0; event < set->plan->source_event_count; event++) {
		for (size_t thread = 0; thread < set->targets->sampled_count; thread++) {
			const struct kernel_event *opened =
				*event_set_slot(set, ring, event, thread);

			if (!opened || !kernel_event_id(opened, &id))
				continue;
			const uint64_t words[] = { 1, id, position, ring->cpu,
						   set->targets->threads.items[thread] };
			size_t begin = encode_begin(out, RECORD_ID_INDEX, 0);

			buffer_add(out, words, sizeof(words));
			encode_end(out, begin, NULL, NULL);
		}
	}
}

static const struct cpu_ring *first_traced_ring(const struct event_set *set)
{
	ARRAY_FOR_EACH(ring, &set->rings)
		if (ring->aux.bytes)
			return ring;
	return NULL;
}

static bool describe_trace(struct run *run, struct notes *notes, struct error *err)
{
	const struct cpu_ring *ring = first_traced_ring(&run->events);
	SCOPED(buffer) records = { 0 };

	if (!ring)
		return true;
	struct perf_event_mmap_page page = read_control_page(ring->aux.control);

	if (page.cap_user_time_zero)
		encode_time_conv(&records, &page);
	else
		notes_warn(notes,
			   "The kernel does not say how to convert the trace's timestamps, so "
			   "samples may be given to the wrong threads and mappings.");
	for (size_t i = 0; i < run->events.rings.count; i++)
		add_id_index(&records, &run->events, i);
	run->plan->recorder->describe_trace(run->plan, &page, &records);
	return writer_add_records(run->writer, records.bytes, records.size, err);
}

static bool samples_kernel(const struct plan *plan)
{
	ARRAY_FOR_EACH(event, &plan->events)
		if (event->use == EVENT_RECORDED && !event->attr.exclude_kernel &&
		    event->keep.scope != SCOPE_USER)
			return true;
	return false;
}

static bool describe_existing(struct run *run, struct notes *notes, struct error *err)
{
	const struct event *tracking = ARRAY_LAST(&run->events.opened.list);
	SCOPED(id_set) everything = { 0 };
	SCOPED(buffer) records = { 0 };
	bool cpu_wide = request_is_cpu_wide(run->plan->request);

	if (samples_kernel(run->plan))
		kernel_image_describe(&records, tracking, &run->intake.binaries, notes);
	if (cpu_wide)
		directory_numbers(&everything, "/proc", "");
	ARRAY_FOR_EACH(pid, cpu_wide ? &everything.ids : &run->targets.processes.ids)
		process_describe(&records, tracking, *pid);
	intake_add_records(&run->intake, &records);
	return intake_flush(&run->intake, err);
}

static bool start_hooks(struct run *run, struct notes *notes, struct error *err)
{
	const struct plan *plan = run->plan;

	if (plan->hooks.count && plan_trace_event(plan) &&
	    !calibrate_clock_offset(&run->clock_offset_ns))
		notes_warn(notes, "The recording's clock could not be read, so what is recorded "
				  "beside the trace may be out of step with it.");
	ARRAY_FOR_EACH(hook, &plan->hooks)
		if (hook->start && !hook->start(hook->self, run, err))
			return false;
	return true;
}

/* Tracking starts before /proc is read, so that no change falls between the two. */
bool preamble_write(struct run *run, struct notes *notes, struct error *err)
{
	host_features_describe(run->writer, run->plan);
	if (!start_hooks(run, notes, err) || !describe_trace(run, notes, err))
		return false;
	event_control_start_tracking(&run->events);
	return describe_existing(run, notes, err);
}
