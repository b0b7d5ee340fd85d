// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/rings.h"

#include "util/base/scoped.h"
#include "util/perfdata/extensions/overhead.h"
#include "util/perfdata/write/encode_side_band.h"
#include "util/record/nmi_meter.h"
#include "util/record/recorder.h"
#include "util/record/run/calibrate.h"
#include "util/record/run/ring_keeper.h"

/*
 * The kernel stamps a record before it puts it in its ring, and a virtual CPU can be held up in
 * between. So records that are this recent may still be overtaken.
 */
static const uint64_t late_arrival_ns = 10000000;

struct rings {
	struct event_set set;
	struct ring_keeper keeper;
	struct run *run;
	struct cpu_ring *draining;
	struct nmi_meter nmi;
	uint64_t reported_losses, dropped; /* for lack of room, and by the hardware */
	uint64_t trace_interrupts;
	uint64_t interrupt_ns; /* the cost of one, once it has been calibrated */
	bool stopped; /* or paused */
};

static bool open_events(void *self, struct run *run, struct error *err UNUSED)
{
	struct rings *rings = self;

	rings->run = run;
	if (!event_set_open(&rings->set, run))
		return false;
	ring_keeper_start(&rings->keeper, &rings->set);
	return true;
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

static bool describe_trace(const struct event_set *set, struct run *run, struct error *err)
{
	const struct cpu_ring *ring = first_traced_ring(set);
	SCOPED(buffer) records = { 0 };

	if (!ring)
		return true;
	struct perf_event_mmap_page page = read_control_page(ring->aux.control);

	if (page.cap_user_time_zero)
		encode_time_conv(&records, &page);
	else
		notes_warn(run_notes(run),
			   "The kernel does not say how to convert the trace's timestamps, so "
			   "samples may be given to the wrong threads and mappings.");
	for (size_t i = 0; i < set->rings.count; i++)
		add_id_index(&records, set, i);
	set->plan->recorder->describe_trace(set->plan, &page, &records);
	return writer_add_records(run_writer(run), records.bytes, records.size, err);
}

static bool start(void *self, struct run *run, struct error *err)
{
	struct rings *rings = self;

	nmi_meter_init(&rings->nmi, rings->set.plan);
	if (!describe_trace(&rings->set, run, err))
		return false;
	event_set_start_tracking(&rings->set);
	return true;
}

static void begin_sampling(void *self, struct run *run UNUSED)
{
	event_set_start_sampling(&((struct rings *)self)->set);
}

static void pause_sampling(void *self, bool paused)
{
	struct rings *rings = self;

	event_set_pause(&rings->set, paused);
	rings->stopped = paused;
}

static bool begin_part(void *self, struct run *run, struct error *err)
{
	return describe_trace(&((struct rings *)self)->set, run, err);
}

static void list_descriptors(void *self, struct poll_list *list)
{
	struct event_set *set = &((struct rings *)self)->set;

	ARRAY_FOR_EACH(ring, &set->rings)
		ARRAY_PUSH(&list->fds, (struct pollfd){ event_set_ring_fd(set, ring), POLLIN });
}

/* A descriptor hangs up when its thread, and all that inherited from it, have ended. */
static void wake(void *self, struct run *run, const struct pollfd *own)
{
	struct event_set *set = &((struct rings *)self)->set;
	bool live = false;

	ARRAY_FOR_EACH(ring, &set->rings) {
		if (own++->revents & ~POLLIN)
			ring->live_thread++;
		live |= event_set_ring_fd(set, ring) >= 0;
	}
	if (!live)
		run_note_targets_ended(run);
}

static void count_trace_interrupt(struct rings *rings, struct cursor in)
{
	struct cpu_ring *ring = rings->draining;

	cursor_take(&in, 2, sizeof(uint64_t));
	uint64_t flags = cursor_u64(&in);

	rings->trace_interrupts++;
	ring->usage.collisions += !!(flags & PERF_AUX_FLAG_COLLISION);
	if (!(flags & PERF_AUX_FLAG_TRUNCATED))
		return;
	ring->usage.truncations++;
	/* The kernel defers disabling the event, so that may come after a first resumption. */
	ring->resumptions_due = 2;
}

static void count_mishap(struct rings *rings, struct record record)
{
	switch (record.type) {
	case PERF_RECORD_LOST:
		cursor_u64(&record.body);
		rings->reported_losses += cursor_u64(&record.body);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		rings->dropped += cursor_u64(&record.body);
		break;
	case PERF_RECORD_THROTTLE:
		run_overhead(rings->run)->throttles++;
		break;
	case PERF_RECORD_AUX:
		count_trace_interrupt(rings, record.body);
		break;
	default:
		break;
	}
}

static bool count_nmi_time(struct rings *rings, const struct record *record)
{
	if (!rings->nmi.event || record->type != PERF_RECORD_SAMPLE)
		return false;
	const struct events *events = run_events(rings->run);
	const struct event *handler =
		&events->list.items[rings->nmi.event - rings->set.plan->events.items];
	struct sample_record sample;

	if (events_find_record(events, record) != handler ||
	    !sample_record_parse(&sample, &handler->attr, record))
		return false;
	nmi_meter_add(&rings->nmi, &sample);
	return true;
}

static void take_record(void *context, const void *bytes, size_t size)
{
	struct rings *rings = context;
	struct cursor in = cursor_of(bytes, size, false);
	struct record record;

	if (!record_next(&in, &record) || count_nmi_time(rings, &record))
		return;
	count_mishap(rings, record);
	run_add_record(rings->run, bytes, size);
}

static bool drain_trace(struct rings *rings, struct cpu_ring *ring, struct error *err)
{
	struct aux_piece piece = { .stream = ring - rings->set.rings.items,
				   .tid = -1,
				   .cpu = ring->cpu };
	size_t size = ring->aux.bytes ? aux_area_peek(&ring->aux, &piece) : 0;

	if (!size)
		return true;
	/* Intel PT leaves out the top bits of its timestamps; a decoder takes them from here. */
	piece.reference = aux_area_ticks(&ring->aux, run_latest_ns(rings->run));
	const struct trace_filter *filter = &rings->set.plan->trace_filter;
	struct aux_piece kept = piece;

	if (filter->apply)
		filter->apply(filter->self, &kept);
	size = kept.sizes[0] + kept.sizes[1];
	if (size && !writer_add_aux(run_writer(rings->run), &kept, err))
		return false;
	aux_area_release(&ring->aux, &piece);
	ring->usage.bytes += size;
	return true;
}

static bool drain(void *self, struct run *run UNUSED, uint64_t *horizon_ns, struct error *err)
{
	struct rings *rings = self;

	*horizon_ns -= late_arrival_ns;
	ARRAY_FOR_EACH(ring, &rings->set.rings) {
		rings->draining = ring;
		ring_keeper_drain(&rings->keeper, ring - rings->set.rings.items, take_record,
				  rings);
		if (!drain_trace(rings, ring, err))
			return false;
		if (ring->resumptions_due && !rings->stopped) {
			ring->resumptions_due--;
			event_set_resume_trace(&rings->set, ring);
		}
	}
	return true;
}

static void stop(void *self, struct run *run UNUSED)
{
	struct rings *rings = self;

	event_set_stop(&rings->set);
	rings->stopped = true;
}

static const struct perf_event_attr *sampling_attr(const struct plan *plan)
{
	ARRAY_FOR_EACH(event, &plan->events)
		if (event->use != EVENT_DERIVED && !event->auxiliary)
			return &event->attr;
	return &plan->events.items->attr;
}

/* A page fault is sampled on its way through the kernel, at a cost that a timer does not show. */
static bool samples_by_interrupt(const struct perf_event_attr *attr)
{
	return attr->type != PERF_TYPE_SOFTWARE || attr->config == PERF_COUNT_SW_CPU_CLOCK ||
	       attr->config == PERF_COUNT_SW_TASK_CLOCK;
}

static void account_for_kernel_time(struct rings *rings, struct overhead *overhead)
{
	overhead->kernel_ns = rings->nmi.total_ns;
	overhead->method = COST_MEASURED;
	if (rings->nmi.total_ns)
		return;
	uint64_t interrupts = overhead->samples + overhead->lost + rings->trace_interrupts;
	const struct perf_event_attr *attr = sampling_attr(rings->set.plan);

	if (interrupts && !rings->interrupt_ns && samples_by_interrupt(attr))
		rings->interrupt_ns = calibrate_sample_cost(attr);
	overhead->kernel_ns = interrupts * rings->interrupt_ns;
	overhead->method = rings->interrupt_ns ? COST_ESTIMATED : COST_UNKNOWN;
}

static void account_for_events(struct rings *rings, struct overhead *overhead)
{
	struct event_set_totals totals = event_set_read_totals(&rings->set);

	overhead->watched_ns = totals.running_ns;
	/* A LOST record is written only with the next record that fits, so the last have none. */
	overhead->lost = rings->dropped + MAX(rings->reported_losses, totals.lost);
	overhead->aux.count = 0;
	ARRAY_FOR_EACH(ring, &rings->set.rings)
		if (ring->aux.bytes)
			ARRAY_PUSH(&overhead->aux, ring->usage);
}

static void end_part(void *self, struct run *run)
{
	account_for_events(self, run_overhead(run));
	account_for_kernel_time(self, run_overhead(run));
}

static bool finish(void *self, struct run *run, struct notes *notes UNUSED,
		   struct error *err UNUSED)
{
	struct rings *rings = self;

	account_for_events(rings, run_overhead(run));
	ring_keeper_fini(&rings->keeper);
	/* Calibrating takes a ring of its own, for which the mlock limit may have no other room. */
	event_set_close(&rings->set);
	account_for_kernel_time(rings, run_overhead(run));
	return true;
}

static void rings_free(void *self)
{
	struct rings *rings = self;

	ring_keeper_fini(&rings->keeper);
	event_set_close(&rings->set);
	free(rings);
}

struct run_hook rings_hook(struct plan *plan, struct refusal *refusal)
{
	struct rings *rings = xcalloc(1, sizeof(*rings));

	rings->set = (struct event_set){ .plan = plan, .refusal = refusal };
	return (struct run_hook){ .self = rings,
				  .open = open_events,
				  .start = start,
				  .begin_sampling = begin_sampling,
				  .list_descriptors = list_descriptors,
				  .wake = wake,
				  .drain = drain,
				  .pause = pause_sampling,
				  .end_part = end_part,
				  .begin_part = begin_part,
				  .stop = stop,
				  .finish = finish,
				  .free = rings_free };
}
